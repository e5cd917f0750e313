package archive

import (
	"errors"
	"slices"
	"strings"
)

var errSameName = errors.New("an earlier file has the same name")

// A file is one of a folder's or archive's files. It is a copy of what an index
// holds, so a change lasts only if it is stored.
type file struct {
	id      fileID
	name    string // clean, below the folder or archive
	content content
	record
}

// A fileID counts an index's files from 1. Zero is no file.
type fileID int32

// A record is a file with no pointers, since the garbage collector would follow
// millions of them at every collection.
type record struct {
	nameEnd      int    // in index.names
	offset, size int64  // of spooled content
	contentAt    int32  // in index.contents
	partner      fileID // the file before it in its family, until pairAll makes it its answer
	label
	state     state
	role      role
	hasAnswer bool
	isLast    bool // of its family
}

func (f *file) isArchive() bool { return f.isPacked && formatByName(f.name) != plain }

// A state is what listing has settled about a file.
type state uint8

const (
	pending state = iota
	sent
	refused // its content says why
	clutter
	excluded
)

// A role is what pairing has settled about a file.
type role uint8

const (
	unknownRole role = iota // its content will tell
	testRole
	spareRole // an answer to a test that has a better one
	answerRole
)

// An index groups files into families: those whose names have the same key.
type index struct {
	suffix    string
	preferOwn bool     // lets the name that [AnswerName] gives win even over .ans
	records   []record // by fileID
	names     strings.Builder
	contents  []content      // none, the spool, and then one for each file that lies elsewhere
	families  map[key]fileID // the last file of each
}

func (w *walk) newIndex(suffix string) *index {
	return &index{suffix: suffix, records: make([]record, 1), contents: []content{nil, spooled{spool: &w.spool}}, families: map[key]fileID{}}
}

func (ix *index) name(id fileID) string {
	return ix.names.String()[ix.records[id-1].nameEnd:ix.records[id].nameEnd]
}

func (ix *index) file(id fileID) *file {
	r := ix.records[id]
	f := &file{id, ix.name(id), ix.contents[r.contentAt], r}
	if kept, ok := f.content.(spooled); ok {
		f.content = spooled{kept.spool, r.offset, r.size}
	}
	return f
}

func (ix *index) store(files ...*file) {
	for _, f := range files {
		if kept, ok := f.content.(spooled); ok {
			f.contentAt, f.offset, f.size = 1, kept.offset, kept.size
		} else if f.content != ix.contents[f.contentAt] {
			f.contentAt, ix.contents = int32(len(ix.contents)), append(ix.contents, f.content)
		}
		ix.records[f.id] = f.record
	}
}

// add enters a file. With an error, the file belongs to no family.
func (ix *index) add(name string, c content) (*file, error) {
	l, k := labelOf(name, ix.suffix)
	// Both double when they are full. Append alone would copy them five times over.
	if ix.names.Grow(len(name)); len(ix.records) == cap(ix.records) {
		ix.records = slices.Grow(ix.records, len(ix.records))
	}
	ix.names.WriteString(name)
	f := &file{id: fileID(len(ix.records)), name: name, content: c, nameEnd: ix.names.Len(), label: l, partner: ix.families[k]}
	ix.records = append(ix.records, record{})
	if ix.store(f); !isSafe(name) {
		return f, errUnsafeName
	}
	for id, size := f.partner, 1; id != 0; id, size = ix.records[id].partner, size+1 {
		if ix.name(id) == name {
			return f, errSameName
		} else if size == maxFamily {
			return f, errLargeFamily
		}
	}
	ix.families[k], ix.records[f.partner].isLast, f.isLast = f.id, false, true
	ix.store(f)
	return f, nil
}

// find returns the file with a name, or nil.
func (ix *index) find(name string) *file {
	_, k := labelOf(name, ix.suffix)
	for id := ix.families[k]; id != 0; id = ix.records[id].partner {
		if ix.name(id) == name {
			return ix.file(id)
		}
	}
	return nil
}
