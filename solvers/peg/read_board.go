package peg

import (
	"bytes"
	"errors"
	"math/bits"

	"puzzleq/solvers"
)

const noHoleHint = "write # for no hole"

// A parsedBoard is as much of a board as has been read.
type parsedBoard struct {
	outline
	holes int
	pegs  holeSet
	line  int // the number of its first

	// Column c is at offset margin + c*step of each line.
	margin, step int
	openCorners  bool // spaces stand for its missing corners
}

// errNotRectangular is a board whose rows differ in indent or length, or have
// spaces inside. It may still be read, by [reader.spacedBoard].
var errNotRectangular = errors.New("not a rectangle of symbols")

// board reads the board that starts on the current line.
func (r *reader) board(b *parsedBoard) error {
	start := *r
	err := r.rectangularBoard(b)
	if errors.Is(err, errNotRectangular) {
		*r = start
		err = r.spacedBoard(b)
	}
	switch {
	case err != nil:
		return err
	case r.strict && !b.isContest():
		return r.line.Errorf(0, "the board ends after %d of its %d rows; %s", b.height, contestOutline.height, contestRule)
	case b.holes == 0:
		return start.line.Errorf(0, "the board has no holes")
	}
	return nil
}

func (r *reader) rectangularBoard(b *parsedBoard) error {
	*b = parsedBoard{line: r.line.Number, margin: r.start, step: 1}
	indent, width := r.indent(), len(r.text())
	for !r.blank() {
		if !r.strict && (len(r.text()) != width || r.start+len(indent) > 0 && !bytes.Equal(r.indent(), indent)) {
			return errNotRectangular
		}
		if err := r.row(b); err != nil {
			return err
		}
		r.advance()
		if b.isContest() && (r.strict || r.seesContestBoard()) {
			break
		}
	}
	return nil
}

func (r *reader) row(b *parsedBoard) error {
	if b.height == maxSide {
		return tooManyRows(&r.trimmedLine)
	}
	text := r.text()
	if read := b.addRow(text); read < len(text) {
		if isSpace(text[read]) && !r.strict {
			return errNotRectangular
		}
		return cellError(r.line, r.start+read, read)
	}
	if r.strict {
		return r.requireContestRow(b)
	}
	return nil
}

func (b *parsedBoard) isContest() bool {
	return b.height == contestOutline.height && b.outline == contestOutline
}

// seesContestBoard looks ahead. Two contest boards have too many holes to be
// one board, so they need no empty line to tell them apart.
func (r *reader) seesContestBoard() bool {
	if r.blank() {
		return false
	}
	ahead := *r
	var b parsedBoard
	for b.height < contestOutline.height && len(ahead.text()) == int(contestOutline.width) && ahead.row(&b) == nil {
		ahead.advance()
	}
	return b.isContest()
}

// A symbol is the meaning of a character: its low bits say whether it is a
// hole and whether it is a peg.
type symbol uint8

const (
	notASymbol symbol = 0b000
	noHole     symbol = 0b100
	emptyHole  symbol = 0b101
	fullHole   symbol = 0b111
)

var symbols = [256]symbol{'#': noHole, '.': emptyHole, 'o': fullHole, 'O': fullHole}

// addRow adds a row of symbols and returns its length, or returns the column of
// the first cell that is no symbol or is past a limit.
func (b *parsedBoard) addRow(cells []byte) int {
	var row uint16
	holes, pegs := b.holes, b.pegs
	for column, char := range cells {
		meaning := symbols[char]
		row |= uint16(meaning&1) << (column & (maxSide - 1))
		pegs |= holeSet(meaning>>1&1) << (holes & (maxHoles - 1))
		if holes += int(meaning & 1); meaning == notASymbol || column == maxSide || holes > maxHoles {
			return column
		}
	}
	b.rows[b.height], b.width, b.holes, b.pegs = row, int8(len(cells)), holes, pegs
	b.height++
	return len(cells)
}

// cellError explains a column that addRow refused, at its offset in the line.
func cellError(line solvers.Line, offset, column int) error {
	switch char := line.Text[offset]; {
	case isSpace(char):
		return line.Errorf(offset, "a space inside a row; %s, or . for an empty one", noHoleHint)
	case symbols[char] == notASymbol:
		return line.Unexpected(offset, "o, . or #")
	case column >= maxSide:
		return line.Errorf(offset, "a board has at most %d columns", maxSide)
	}
	return line.Errorf(offset, "a board has at most %d holes", maxHoles)
}

func tooManyRows(row *trimmedLine) error {
	return row.line.Errorf(row.start, "a board has at most %d rows", maxSide)
}

const contestRule = "--strict requires the contest's shape"

// requireContestRow checks the row just added for --strict.
func (r *reader) requireContestRow(b *parsedBoard) error {
	want := &contestOutline
	switch differ := b.rows[b.height-1] ^ want.rows[b.height-1]; {
	case b.width != want.width:
		return r.line.Errorf(r.start+int(min(b.width, want.width)), "this row has %s, not %d; %s",
			solvers.Counted(int(b.width), "column"), want.width, contestRule)
	case differ != 0:
		return r.line.Errorf(r.start+bits.TrailingZeros16(differ), "the shape differs here; %s", contestRule)
	case b.pegs.count() > contestPegs:
		return r.line.Errorf(bytes.LastIndexAny(r.line.Text, "oO"), "--strict allows at most %d pegs on a board", contestPegs)
	}
	if capital := bytes.IndexByte(r.line.Text, 'O'); capital >= 0 {
		return r.line.Errorf(capital, "--strict refuses O for o")
	}
	return r.refusePadding()
}
