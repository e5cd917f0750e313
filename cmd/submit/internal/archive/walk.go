package archive

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"puzzleq/solvers"
)

// Entries are handed over in batches, since that costs more than a small file does.
const (
	batchEntries = 1024
	batchBytes   = solvers.MiB
	smallFile    = 8 * solvers.KiB // the most that is read of a file ahead of its turn
)

var errGivenAnswer = errors.New("this is an answer; give its input, or the folder that holds both")

// A walk is one reading of a [Source]. It runs on a goroutine of its own, one
// batch ahead of the caller.
type walk struct {
	*Source
	ctx   context.Context
	spool spool
	queue []task // to be loaded

	batches   chan<- []Entry
	batch     []Entry
	batchSize solvers.Bytes
	delivered []Entry // the batch that the caller has, whose memory the next one takes

	singles     map[string]bool   // the names of the files given one by one
	beside      map[string]*index // the possible answers to those, by folder
	answerDir   *index
	unusedGlobs []string // of Options.Include: no test has matched them yet
}

func (w *walk) run() (err error) {
	defer w.spool.close()
	defer w.deliver() // what came before an error still counts
	w.singles, w.beside, w.unusedGlobs = map[string]bool{}, map[string]*index{}, slices.Clone(w.opts.Include)
	if dir := w.opts.AnswerDir; dir != "" {
		if w.answerDir, err = w.listAnswers(dir, nil); err != nil {
			return atPath(dir, err)
		}
		w.answerDir.preferOwn = true // a jury's 1.ans there must not stand in for the program's 1.out
	}
	var roots, answers []root // answers go last, since they may belong to inputs also given
	for _, r := range w.roots {
		if r.form == fileForm || r.form == streamForm {
			w.singles[r.name] = true
		}
		if w.isGivenAnswer(r) {
			answers = append(answers, r)
		} else {
			roots = append(roots, r)
		}
	}
	for _, r := range append(roots, answers...) {
		if err := w.read(r); err != nil {
			return atPath(r.path, err)
		}
	}
	w.flush()
	if w.sendUnusedAnswers(); len(w.unusedGlobs) > 0 {
		return fmt.Errorf("--include %q matches no test; --list without it shows their names", w.unusedGlobs[0])
	}
	return nil
}

// wantsOwnAnswers reports whether answers are read from beside their inputs.
func (w *walk) wantsOwnAnswers() bool { return w.opts.Answers && w.opts.AnswerDir == "" }

// isGivenAnswer reports a path with an answer's name, and no puzzle in it.
func (w *walk) isGivenAnswer(r root) bool {
	l, _ := labelOf(r.name, w.opts.Suffix)
	if !w.opts.Answers || r.form != fileForm || l.side != answerSide {
		return false
	}
	data, _, _ := w.load(&file{content: diskFile(r.path)}, origin{}, w.limits.input)
	_, err := w.opts.Identify(data)
	return err != nil
}

func (w *walk) read(r root) error {
	if r.form == fileForm {
		return w.readFile(r)
	}
	if w.flush(); r.form == streamForm {
		return w.readStream(r)
	}
	c := w.newCollection(r.name)
	if len(w.roots)-len(w.singles) == 1 {
		c.prefix = ""
	}
	if r.form == folderForm {
		return c.readFolder(r.path)
	}
	return c.readArchive(diskFile(r.path), origin{}, r.format)
}

// readFile queues a file that was given by itself, and so is a test unless it is excluded.
func (w *walk) readFile(r root) error {
	t := task{Name: r.name, File: r.path, input: &file{name: r.name, content: diskFile(r.path), role: testRole}}
	t.input.label, _ = labelOf(r.name, "")
	isAnswer := w.isGivenAnswer(r)
	if w.wantsOwnAnswers() {
		ix, name, err := w.indexBeside(r.path)
		if err != nil {
			return err
		}
		if f := ix.find(name); isAnswer && f != nil && f.role >= spareRole {
			return nil
		}
		if t.answer = ix.answerFor(name); t.answer != nil {
			t.AnswerName = path.Base(t.answer.name)
		}
	}
	if w.opts.excludes(r.name) { // it has taken its answer, which is then no orphan
		t = task{Role: Ignored, Name: r.name, File: r.path, Problem: errExcluded}
	} else if isAnswer && t.answer == nil {
		t.input, t.Problem = nil, errGivenAnswer
	}
	w.put(t)
	return w.ctx.Err()
}

func (w *walk) readStream(r root) error {
	// Nothing interrupts a read of standard input, so it is left to end alone.
	read := make(chan content, 1)
	go func() { read <- w.readPipe(r.path) }()
	select {
	case c := <-read:
		w.put(task{Name: r.name, input: &file{content: c, role: testRole}})
	case <-w.ctx.Done():
	}
	return w.ctx.Err()
}

func (w *walk) readPipe(name string) content {
	pipe := w.opts.Stdin
	if name != stdinPath {
		f, err := os.Open(name)
		if err != nil {
			return unreadable{explain(err)}
		}
		defer f.Close()
		pipe = f
	}
	data, err := readAtMost(pipe, w.limits.input)
	if err != nil {
		return unreadable{err}
	}
	return inMemory(data)
}

func (w *walk) send(e *Entry) {
	w.batch = append(w.batch, *e)
	if w.batchSize += solvers.Bytes(len(e.Input) + len(e.Answer)); len(w.batch) > batchEntries || w.batchSize >= batchBytes {
		w.deliver()
	}
}

// deliver hands the batch to the caller, who takes them until the walk ends.
func (w *walk) deliver() {
	w.batches <- w.batch
	clear(w.delivered) // the caller has finished with the batch before
	w.batch, w.delivered, w.batchSize = w.delivered[:0], w.batch, 0
}
