package battleship

import (
	"bytes"

	"puzzleq/solvers"
)

// The characters of a map.
const (
	markChar  = '*'
	waterChar = '.'
	lostChar  = ' '
)

// A scoutMap is a scout's map. A square that is in neither set is lost.
type scoutMap struct {
	marks, water squares
}

func (m scoutMap) lost() squares { return bay.without(m.marks).without(m.water) }

func (m scoutMap) char(p square) byte {
	switch {
	case m.marks.has(p):
		return markChar
	case m.water.has(p):
		return waterChar
	}
	return lostChar
}

// lostText is the text of a wholly lost map. A row and its newline take
// stride bytes, so a square's number is also its offset.
var lostText = bytes.Repeat([]byte("          \n"), side)

// appendTo writes the map, ten characters to a line.
func (m scoutMap) appendTo(text []byte) []byte {
	text = append(text, lostText...)
	rows := text[len(text)-len(lostText):]
	for p := range m.marks.all() {
		rows[p] = markChar
	}
	for p := range m.water.all() {
		rows[p] = waterChar
	}
	return text
}

// readMap reads all the remaining lines as a map, and counts its rows.
// Missing rows are left lost.
func readMap(lines *solvers.Lines, strict bool) (m scoutMap, rows int, err error) {
	for ; rows < side; rows++ {
		line, ok := lines.Next()
		if !ok {
			return m, rows, lines.Err()
		}
		row, err := readRow(line, strict)
		if err != nil {
			return scoutMap{}, rows, err
		}
		m.marks = m.marks.or(row.marks.movedTo(squareAt(rows, 0)))
		m.water = m.water.or(row.water.movedTo(squareAt(rows, 0)))
	}
	return m, rows, readEnd(lines, strict)
}

// A meaning says what a byte stands for, in bits that readRow can sum up
// without a branch: one field of side bits for each thing that it can be.
type meaning uint32

const (
	isMark meaning = 1 << (iota * side)
	isWater
	isLost

	wholeRow = 1<<side - 1
)

var meanings = [256]meaning{markChar: isMark, waterChar: isWater, lostChar: isLost}

// readRow reads a line as the first row of a map.
func readRow(line solvers.Line, strict bool) (scoutMap, error) {
	var row meaning
	for column, char := range line.Text[:min(side, len(line.Text))] {
		if meanings[char] == 0 {
			return scoutMap{}, line.Unexpected(column, "'*', '.' or a space")
		}
		row |= meanings[char] << column
	}
	if strict && len(line.Text) != side {
		return scoutMap{}, line.Errorf(side, "--strict wants rows of exactly %d characters, with a space for each lost square", side)
	}
	if extra, found := firstNonSpace(line, side); found {
		return scoutMap{}, line.Unexpected(extra, "the end of the row after 10 squares (a space is a lost square)")
	}
	return scoutMap{
		marks: squares{lo: uint64(row / isMark & wholeRow)},
		water: squares{lo: uint64(row / isWater & wholeRow)},
	}, nil
}

// readEnd checks that only blank lines follow the map.
func readEnd(lines *solvers.Lines, strict bool) error {
	for line, ok := lines.Next(); ok; line, ok = lines.Next() {
		if extra, found := firstNonSpace(line, 0); found {
			return line.Unexpected(extra, "the end of the map after 10 rows (an empty line is a row of lost squares)")
		}
		if strict {
			return line.Errorf(0, "--strict refuses a blank line after the map")
		}
	}
	return lines.Err()
}

func firstNonSpace(line solvers.Line, from int) (offset int, found bool) {
	for offset = from; offset < len(line.Text); offset++ {
		if line.Text[offset] != ' ' {
			return offset, true
		}
	}
	return 0, false
}
