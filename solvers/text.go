package solvers

import (
	"bytes"
	"context"
	"fmt"
	"unicode/utf8"
)

// pollBytes is how much text is read between checks of a context.
const pollBytes = 256 << 10

// A Line is one line of a text, without its LF or CRLF.
type Line struct {
	Number int // from 1
	Text   []byte
}

// Errorf returns an [*InputError] at a byte offset in the line.
func (l Line) Errorf(offset int, format string, args ...any) error {
	return &InputError{
		Line:   l.Number,
		Column: utf8.RuneCount(l.Text[:min(offset, len(l.Text))]) + 1,
		Cause:  fmt.Sprintf(format, args...),
	}
}

// Unexpected returns an [*InputError] that quotes what stands at a byte offset
// in the line, and says what should, as in "0 or 1".
func (l Line) Unexpected(offset int, want string) error {
	if offset >= len(l.Text) {
		return l.Errorf(offset, "expected %s, found the end of the line", want)
	}
	_, size := utf8.DecodeRune(l.Text[offset:])
	return l.Errorf(offset, "expected %s, found %q%s", want, l.Text[offset:offset+size], hints[l.Text[offset]])
}

// hints explain the bytes that come from how a file was saved.
var hints = map[byte]string{
	'\r': "; lines must end in LF or CRLF",
	0:    "; save the file as UTF-8, or as UTF-16 with a byte order mark",
}

// Lines reads a text line by line. A final newline starts no further line.
type Lines struct {
	rest []byte
	read int

	ctx    context.Context
	pollAt int // ctx is checked once fewer bytes than this remain
	err    error
}

// NewLines starts at the first line of text.
func NewLines(text []byte) Lines { return Lines{rest: text} }

// NewLinesContext is like [NewLines], but a large text seems to end soon after
// ctx does. The caller must then prefer [Lines.Err] to what it has read.
func NewLinesContext(ctx context.Context, text []byte) Lines {
	return Lines{rest: text, ctx: ctx, pollAt: len(text) - pollBytes}
}

// Err returns an [*UnfinishedError] if the context ended the text early.
func (ls *Lines) Err() error { return ls.err }

// Next returns the next line. At the end it returns false and an empty line
// just past the last, the place to report that something is missing.
func (ls *Lines) Next() (Line, bool) {
	if len(ls.rest) < ls.pollAt {
		ls.poll()
	}
	if len(ls.rest) == 0 {
		return Line{Number: ls.read + 1}, false
	}
	text := ls.rest
	ls.rest = nil
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		text, ls.rest = text[:end], text[end+1:]
	}
	if n := len(text); n > 0 && text[n-1] == '\r' {
		text = text[:n-1]
	}
	ls.read++
	return Line{Number: ls.read, Text: text}, true
}

func (ls *Lines) poll() {
	if ls.ctx.Err() != nil {
		ls.rest, ls.err = nil, &UnfinishedError{Progress: fmt.Sprintf("reading stopped after line %d", ls.read)}
	}
	ls.pollAt = len(ls.rest) - pollBytes
}

// Rest returns the text not yet read.
func (ls *Lines) Rest() []byte { return ls.rest }

// Skip passes a line of a known size, its line end included. It saves a reader
// that has scanned the line in [Lines.Rest] a second search for its end.
func (ls *Lines) Skip(size int) {
	ls.rest, ls.read = ls.rest[size:], ls.read+1
	if len(ls.rest) < ls.pollAt {
		ls.poll()
	}
}

// Remaining counts the bytes not yet read. It bounds what a header can promise.
func (ls *Lines) Remaining() int { return len(ls.rest) }

// SkipBlank returns the offset of the first byte that is not a space, a tab or
// a line end, or else the length of text.
func SkipBlank(text []byte) int {
	for offset, char := range text {
		if char != '\n' && char != ' ' && char != '\r' && char != '\t' {
			return offset
		}
	}
	return len(text)
}

// Locate returns the line that holds an offset of text, and the offset in it.
func Locate(text []byte, offset int) (Line, int) {
	start := bytes.LastIndexByte(text[:offset], '\n') + 1
	lines := Lines{rest: text[start:], read: bytes.Count(text[:start], []byte("\n"))}
	line, _ := lines.Next()
	return line, offset - start
}
