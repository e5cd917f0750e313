package peg

import (
	"bytes"
	"cmp"
	"context"
	"strconv"

	"puzzleq/solvers"
)

// A trimmedLine is a line, with the bounds of its text without the spaces at
// either end.
type trimmedLine struct {
	line       solvers.Line
	start, end int
}

func (t *trimmedLine) text() []byte   { return t.line.Text[t.start:t.end] }
func (t *trimmedLine) indent() []byte { return t.line.Text[:t.start] }
func (t *trimmedLine) blank() bool    { return t.start == t.end }

// A reader reads a file of boards, with one line of lookahead.
type reader struct {
	trimmedLine
	unread []byte // the file from the current line on
	lines  solvers.Lines
	more   bool // the line is in the file, not past its end
	strict bool
}

func (r *reader) advance() {
	r.unread = r.lines.Rest()
	r.line, r.more = r.lines.Next()
	r.start, r.end = trim(r.line.Text)
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' }
func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// trim returns the bounds of text without the spaces at either end.
func trim(text []byte) (start, end int) {
	end = len(text)
	for end > 0 && isSpace(text[end-1]) {
		end--
	}
	for start < end && isSpace(text[start]) {
		start++
	}
	return start, end
}

// digits counts the digits at the start of text.
func digits(text []byte) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

// atoi converts digits. Unlike strconv alone, it does not copy a huge run of them.
func atoi(digits []byte) (n int, ok bool) {
	const longest = 18
	if len(digits) > longest {
		extra := len(digits) - longest
		if len(bytes.TrimLeft(digits[:extra], "0")) > 0 {
			return 0, false
		}
		digits = digits[extra:]
	}
	n, err := strconv.Atoi(string(digits))
	return n, err == nil
}

// file reads every board into p. Unless the sender has named the kind, it
// refuses what may be another puzzle.
func (r *reader) file(ctx context.Context, p *puzzle, named bool) error {
	r.advance()
	if err := r.skipBlanks(0); err != nil {
		return err
	}
	header := r.line.Number
	count, counted, err := r.count()
	if err != nil {
		return err
	}
	p.boards = make([]board, 0, min(count, maxKeptBoards, len(r.unread)))
	var b parsedBoard
	boards, severalShapes := r.unread, false
	for p.count < count {
		if err := r.skipBlanks(min(p.count, 1)); err != nil {
			return err
		}
		if !r.more {
			return r.line.Errorf(0, "the file ends after %s, but line %d promises %d", solvers.Counted(p.count, "board"), header, count)
		}
		text := r.unread
		if err := r.board(&b); err != nil {
			return err
		}
		p.add(&b, text)
		severalShapes = severalShapes || b.outline != p.boards[0].shape.outline
	}
	err = r.skipBlanks(0)
	switch {
	case r.more && counted:
		return r.line.Errorf(r.start, "the file goes on after the %s that line %d promises", solvers.Counted(count, "board"), header)
	case r.more:
		return r.line.Errorf(r.start, "the file goes on after its board; put the number of boards on the first line")
	case !counted && !named:
		return refuseOtherPuzzle(&b)
	case severalShapes:
		return refuseCutOff(ctx, boards, b, count)
	}
	return err
}

// reread calls visit for each board of a text that has been read without a
// fault before, until that fails or ctx ends.
func reread(ctx context.Context, text []byte, visit func(*parsedBoard) error) error {
	r := reader{lines: solvers.NewLinesContext(ctx, text)}
	var b parsedBoard
	for r.advance(); r.more; {
		if r.blank() {
			r.advance()
			continue
		}
		err := r.board(&b)
		if err = cmp.Or(r.lines.Err(), err); err == nil {
			err = visit(&b)
		}
		if err != nil {
			return err
		}
	}
	return r.lines.Err()
}

// skipBlanks passes empty lines. With --strict there must be exactly want.
func (r *reader) skipBlanks(want int) (err error) {
	for ; r.more && r.blank(); want-- {
		if r.strict && err == nil {
			err = r.refusePadding()
			if want <= 0 {
				err = r.line.Errorf(0, "--strict refuses an extra empty line")
			}
		}
		r.advance()
	}
	if r.strict && r.more && want > 0 {
		return r.line.Errorf(0, "--strict requires an empty line between boards")
	}
	return err
}

func (r *reader) refusePadding() error {
	switch {
	case r.start > 0:
		return r.line.Errorf(0, "--strict refuses an indent")
	case r.end < len(r.line.Text):
		return r.line.Errorf(r.end, "--strict refuses trailing spaces")
	}
	return nil
}

// count reads the number of boards. A file without one holds a single board.
func (r *reader) count() (count int, counted bool, err error) {
	text := r.text()
	if len(text) > 0 && symbols[text[0]] != notASymbol && !r.strict {
		return 1, false, nil
	}
	if n := digits(text); n == 0 || n < len(text) {
		return 0, false, r.line.Unexpected(r.start+n, "the number of boards alone on its line")
	}
	count, ok := atoi(text)
	if !ok {
		return 0, false, r.line.Errorf(r.start, "the number of boards is too large")
	}
	if count == 0 {
		return 0, false, r.line.Errorf(r.start, "the number of boards is 0, so there is nothing to solve; a peg file needs at least 1 board")
	}
	if r.strict {
		if text[0] == '0' || count > contestBoards {
			return 0, false, r.line.Errorf(r.start, "--strict requires 1 to %d boards, with no leading zero", contestBoards)
		}
		err = r.refusePadding()
	}
	r.advance()
	return count, true, err
}
