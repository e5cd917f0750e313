package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"puzzleq/solvers"
)

var errNoInput = errors.New("an answer with no input")

// A member is a file as its folder or archive lists it. It has content that can
// be read later, or else a stream of a stated size that lasts for the visit.
type member struct {
	name    string // clean
	link    string // the clean name that it leads to, if it is a link
	content content
	stream  io.Reader
	size    solvers.Bytes
}

type visitor func(member) error

// isFolderEntry tells an archive's entry for a folder by its name as stored.
func isFolderEntry(stored string, size solvers.Bytes) bool {
	return size == 0 && (strings.HasSuffix(stored, "/") || strings.HasSuffix(stored, `\`))
}

// A collection sorts the files of one folder or archive into tests, answers
// and the rest, by the same rules whatever holds them.
type collection struct {
	*walk
	*index
	origin origin
	name   string // of the folder or archive
	prefix string // of the names in entries
	links  links
	// streaming sends each input of a folder, tar or 7z as it is reached.
	// To keep the order, it ends at the first possible test that has to wait.
	streaming bool
}

func (w *walk) newCollection(name string) *collection {
	suffix := w.opts.Suffix
	if !w.wantsOwnAnswers() && strings.EqualFold(suffix, ".txt") {
		suffix = "" // it names the answers elsewhere; here, a .txt may well be a puzzle
	}
	return &collection{walk: w, index: w.newIndex(suffix), name: name, prefix: name + "/", links: links{}, streaming: !w.wantsOwnAnswers()}
}

func (c *collection) readFolder(dir string) error {
	omit, _ := os.Stat(c.opts.AnswerDir)
	if err := (&folderLister{visit: c.visit, omit: omit}).list(dir, ""); err != nil {
		return err
	}
	return c.sendAll()
}

// readArchive takes the format from the content or, failing that, as given.
func (c *collection) readArchive(archive content, from origin, given format) error {
	defer c.spool.truncate(c.spool.size())
	// Only a link needs a second reading, if its target was not kept.
	var targets map[string]*file
	keepTarget := func(m member) error {
		if f := targets[m.name]; f != nil && f.content == nil {
			defer c.store(f)
			return c.keep(f, m)
		}
		return nil
	}
	for _, visit := range []visitor{c.visit, keepTarget} {
		s, err := c.openStream(archive, from)
		if err != nil {
			return err
		}
		defer s.close()
		if err := c.list(s, cmp.Or(s.format, given), visit); err != nil {
			return err
		}
		if targets = c.links.resolve(c.index); len(targets) == 0 {
			break
		}
	}
	return c.sendAll()
}

// list visits the members of an archive.
func (c *collection) list(s *stream, f format, visit visitor) error {
	c.origin = s.origin
	c.origin.depth++
	switch err := cmp.Or(f.checkReadable(), s.origin.budget.spend(archiveOverhead)); {
	case err != nil:
		return err
	case c.origin.depth > maxNesting:
		return errTooDeep
	case c.origin.depth > 1 && s.size > c.limits.answer:
		return &sizeError{size: s.size, limit: c.limits.answer}
	case f == tarFormat && s.compressed: // the stream spends the budget itself
		return listTar(s.Reader, new(*s.origin.budget), visit)
	case f == tarFormat:
		return listTar(s.Reader, s.origin.budget, visit)
	}
	// A zip or 7z is read in any order. From memory, that saves three system
	// calls for each of its files.
	whole, canSeek := s.raw.(io.ReaderAt)
	size := int64(s.size)
	if _, onDisk := s.raw.(*os.File); s.compressed || !canSeek || onDisk && s.size < spoolMemory {
		kept, err := c.spool.add(s)
		if err != nil {
			return err
		}
		whole, size = io.NewSectionReader(kept.spool, kept.offset, kept.size), kept.size
	}
	if f == zipFormat {
		return listZip(io.NewSectionReader(whole, 0, size), c.limits.answer, s.origin.budget, visit)
	}
	return list7z(io.NewSectionReader(whole, 0, size), s.origin.budget, visit)
}

// visit enters a member, and sends or keeps what its stream holds.
func (c *collection) visit(m member) error {
	f, refusal := c.add(m.name, m.content)
	defer c.store(f)
	if err := cmp.Or(c.limits.checkCount(c.index), c.ctx.Err()); err != nil {
		return err
	}
	if m.link != "" && refusal == nil {
		c.links[f.name] = m.link
	}
	switch {
	case isSafe(f.name) && whyClutter(f.name, f.label) != nil:
		f.state = clutter
	case len(c.opts.Exclude) > 0 && c.opts.excludes(c.prefix+f.name):
		f.state = excluded
	case refusal != nil:
		f.state, f.content = refused, unreadable{refusal}
	case m.link != "", f.isAnswer() && !c.wantsOwnAnswers():
	case m.content != nil:
		_, onDisk := m.content.(diskFile)
		if c.streaming = c.streaming && onDisk && (f.isInput() || f.side == answerSide); c.streaming && f.isInput() {
			f.role = testRole
			c.put(c.taskFor(f))
			f.state = sent
		}
	case c.streaming && f.isInput() && m.size <= c.limits.input:
		return c.sendNow(f, m)
	default:
		c.streaming = c.streaming && f.side == answerSide
		return c.keep(f, m)
	}
	return nil
}

func (c *collection) sendNow(f *file, m member) error {
	data, err := readExactly(m.stream, m.size)
	if err != nil {
		return err
	}
	f.role = testRole
	t := c.taskFor(f)
	if t.input != nil && isText(data) && !f.isPacked {
		t.Input = data
	} else if t.input != nil {
		t.input = &file{name: f.name, content: inMemory(data), record: f.record}
	}
	c.takeFromAnswerDir(&t)
	c.finish(&t)
	f.state = sent
	return nil
}

// keep spools a member's stream, unless it is too large to be of use.
func (c *collection) keep(f *file, m member) (err error) {
	limit := c.limits.answer
	if f.isInput() && f.byEnding {
		limit = c.limits.input
	}
	if m.size > limit {
		f.content = unreadable{&sizeError{size: m.size, limit: limit}}
	} else {
		f.content, err = c.spool.add(m.stream)
	}
	return err
}

// sendAll pairs the files, and sends the entries that are still to come.
func (c *collection) sendAll() error {
	c.pairAll()
	for id := fileID(1); int(id) < len(c.records) && c.ctx.Err() == nil; id++ {
		if c.records[id].state == sent {
			continue
		}
		f := c.file(id)
		if f.state == refused && isSafe(f.name) {
			f.name = fmt.Sprintf("%s (file %d)", f.name, id)
		}
		// An input's ending outweighs a partner, if the file holds a puzzle.
		isAnswer := f.isAnswer() && f.role >= spareRole || f.role == answerRole && !f.byEnding
		switch {
		case f.state != pending || !isAnswer:
			c.put(c.taskFor(f))
		case f.role == spareRole && c.wantsOwnAnswers() && c.formatIn(f, c.origin) != plain:
			f.label = label{} // an archive is read, whatever its name
			c.put(c.taskFor(f))
		}
	}
	c.flush()
	return c.ctx.Err()
}

// taskFor decides all that a file's name can.
func (c *collection) taskFor(f *file) task {
	t := task{Name: c.prefix + f.name, File: c.origin.pathOf(f.content), origin: c.origin}
	if c.prefix == "" && c.singles[t.Name] {
		t.Name = c.name + "/" + f.name
	}
	switch {
	case f.state == clutter:
		t.Role, t.Problem = Ignored, whyClutter(f.name, f.label)
	case f.state == excluded:
		t.Role, t.Problem = Ignored, errExcluded
	case f.state == refused, f.isArchive() && c.opts.mayIncludeBelow(t.Name):
		t.input, f.role = f, testRole
	case f.isAnswer():
		t.Role, t.Problem = c.orphan(t.Name, c.wantsOwnAnswers())
	case (f.role == testRole || f.isArchive()) && !c.opts.includes(t.Name):
		t.Role, t.Problem = Ignored, errNotIncluded
	default:
		if t.input = f; f.hasAnswer && c.wantsOwnAnswers() {
			t.answer = c.file(f.partner)
			t.AnswerName = c.prefix + t.answer.name
		}
	}
	return t
}

// orphan says what becomes of an answer that has no input.
func (w *walk) orphan(name string, wanted bool) (Role, error) {
	switch {
	case !w.opts.includes(name):
		return Ignored, errNotIncluded
	case wanted:
		return Orphan, errNoInput
	}
	return Skipped, errNoInput
}
