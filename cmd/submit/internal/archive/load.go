package archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"puzzleq/solvers"
)

// A task is an entry whose files may yet have to be read. Its Input and Answer
// are nil until they are.
type task struct {
	Entry
	input, answer *file
	origin        origin
}

func (w *walk) put(t task) {
	w.takeFromAnswerDir(&t)
	if w.queue = append(w.queue, t); len(w.queue) == batchEntries {
		w.flush()
	}
}

// flush loads and sends all that is queued.
func (w *walk) flush() {
	tasks := w.queue
	w.queue = nil // an archive among the tasks queues its own
	preload(tasks)
	for i := 0; i < len(tasks) && w.ctx.Err() == nil; i++ {
		w.finish(&tasks[i])
		tasks[i] = task{}
	}
	w.queue = tasks[:0]
	w.deliver()
}

// preload reads the small text files of some tasks, in parallel.
func preload(tasks []task) {
	var readers sync.WaitGroup
	for part := range slices.Chunk(tasks, batchEntries/8) {
		readers.Go(func() {
			for i := range part {
				part[i].Input, part[i].Answer = smallText(part[i].input), smallText(part[i].answer)
			}
		})
	}
	readers.Wait()
}

// smallText returns nil for any file that needs more than a quick read.
func smallText(f *file) []byte {
	if f != nil && !f.isPacked {
		if data := readSmall(f.content); isText(data) {
			return data
		}
	}
	return nil
}

// finish loads what a task still lacks, and sends its entry. For an archive,
// it sends those of its files.
func (w *walk) finish(t *task) {
	if t.input == nil {
		w.send(&t.Entry)
		return
	}
	if t.Input == nil || solvers.Bytes(len(t.Input)) > w.limits.input {
		var inner format
		if t.Input, inner, t.Problem = w.load(t.input, t.origin, w.limits.input); inner != plain {
			if t.Problem = w.newCollection(t.Name).readArchive(t.input.content, t.origin, inner); t.Problem == nil && t.answer == nil {
				return
			}
			t.Problem = cmp.Or(t.Problem, fmt.Errorf("an archive, so %q is the answer to no test", t.AnswerName))
			t.input.role = testRole
		}
	}
	if t.input.role != testRole && !w.isTestByContent(t) {
		return
	}
	if t.answer != nil {
		t.AnswerFile = t.origin.pathOf(t.answer.content)
		if t.Answer == nil && t.Problem == nil {
			t.Answer, t.Problem = w.loadAnswer(t)
		}
	}
	w.unusedGlobs = slices.DeleteFunc(w.unusedGlobs, func(glob string) bool { return matches(glob, t.Name) })
	w.send(&t.Entry)
}

// isTestByContent decides whether a file of doubtful name is a test. If
// not, it sends the file's entry.
func (w *walk) isTestByContent(t *task) bool {
	e := Entry{Role: Skipped, Name: t.Name, File: t.File, Problem: w.whyNoPuzzle(t)}
	if e.Problem == nil {
		t.input.role = testRole
		w.takeFromAnswerDir(t)
	}
	switch {
	case t.input.role >= spareRole:
		return false
	case !w.opts.includes(t.Name):
		e.Role, e.Problem = Ignored, errNotIncluded
	case e.Problem == nil:
		return true
	case t.input.side == answerSide:
		e.Role, e.Problem = w.orphan(t.Name, w.wantsOwnAnswers())
	case endingOf(t.Name) == ".exe": // it was read only in case it held an archive
		e.Role, e.Problem = Ignored, errProgram
	}
	w.send(&e)
	return false
}

// whyNoPuzzle returns nil for a file that is a puzzle, or may be one.
func (w *walk) whyNoPuzzle(t *task) error {
	data := t.Input
	if large, ok := errors.AsType[*sizeError](t.Problem); ok && len(large.head) > 0 && isText(large.head) {
		data = large.head
	} else if _, empty := errors.AsType[noContentError](t.Problem); empty {
		return t.Problem
	} else if t.Problem != nil {
		return nil //nolint:nilerr // an unreadable file may be a puzzle
	}
	kind, err := w.opts.Identify(data)
	// A resemblance is enough, except in a likely answer: "1 3" starts a puzzle too.
	if kind != "" && t.input.side != answerSide && t.input.role < spareRole {
		return nil
	}
	return err
}

func (w *walk) loadAnswer(t *task) ([]byte, error) {
	data, inner, err := w.load(t.answer, t.origin, w.limits.answer)
	if inner != plain {
		return nil, fmt.Errorf("its answer %q is a %s archive", t.AnswerName, inner)
	} else if err != nil {
		return nil, fmt.Errorf("its answer %q: %w", t.AnswerName, err)
	}
	return data, nil
}

// Decompress undoes any compression of a single file, up to a size.
func Decompress(ctx context.Context, data []byte, limit solvers.Bytes) ([]byte, error) {
	if isText(data) {
		return data, nil
	}
	w := &walk{Source: &Source{limits: newLimits(limit)}, ctx: ctx}
	data, inner, err := w.load(&file{content: inMemory(data)}, origin{}, limit)
	if inner != plain {
		return nil, fmt.Errorf("the file is a %s archive; unpack it", inner)
	}
	return data, err
}

// formatIn tells the archive that a file is, if any, by its name and its start.
// A failure to read it is left for whoever needs the content.
func (w *walk) formatIn(f *file, from origin) format {
	_, inner, _ := w.load(f, from, 0)
	return inner
}

// load returns a file's content with any compression undone or, if it is an
// archive, only its format.
func (w *walk) load(f *file, from origin, limit solvers.Bytes) (data []byte, _ format, err error) {
	if f.isArchive() {
		return nil, formatByName(f.name), nil
	}
	s, err := w.openStream(f.content, from)
	if err != nil && s.size > limit {
		return nil, plain, &sizeError{size: s.size, limit: limit}
	} else if err != nil {
		return nil, plain, err
	}
	defer s.close()
	switch {
	case s.format != plain:
		return nil, s.format, nil
	case s.compressed:
		data, err = readAtMost(s, limit)
	case f.isPacked:
		err = fmt.Errorf("not a %s file, or a damaged one", endingOf(f.name))
	case s.size > limit:
		err = &sizeError{s.size, limit, bytes.Clone(s.head)}
	default:
		data, err = readExactly(s, s.size)
	}
	if inner := embeddedFormat(data); inner != plain {
		return nil, inner, nil
	}
	return data, plain, err
}
