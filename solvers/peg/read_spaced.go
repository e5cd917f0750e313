package peg

import (
	"bytes"
	"slices"

	"puzzleq/solvers"
)

// spacedBoard reads a board that is typed with a space between its holes, with
// spaces for its missing corners, or both:
//
//	    o o o
//	o o o . o o o
//	    o o o
//
// A lost or stray character also makes rows uneven, and must not pass for
// another shape. So the rules for corners are narrow; see [spacedRows.checkCorners].
func (r *reader) spacedBoard(b *parsedBoard) error {
	var buffer [maxSide]trimmedLine
	lines := buffer[:0]
	for ; !r.blank() && len(lines) < maxSide; r.advance() {
		lines = append(lines, r.trimmedLine)
	}
	rows := newSpacedRows(lines)
	if err := rows.checkCells(); err != nil {
		return err
	}
	*b = parsedBoard{line: lines[0].line.Number, margin: rows.start, step: rows.step}
	for i := range lines {
		b.openCorners = b.openCorners || !rows.isFull(i)
	}
	if err := rows.checkAlignment(); err != nil {
		return err
	}
	if b.openCorners {
		if err := rows.checkCorners(); err != nil {
			return err
		}
	}
	for i := range lines {
		if err := rows.addTo(b, i); err != nil {
			return err
		}
	}
	if !r.blank() {
		return tooManyRows(&r.trimmedLine)
	}
	return nil
}

// spacedRows are the lines of one board.
type spacedRows struct {
	lines      []trimmedLine
	start, end int // the offsets that all rows lie between
	step       int // from a cell to the next: 2 if a space is between them
}

// validPrefix is as much of a row as can be valid, and one cell more.
func validPrefix(row *trimmedLine) []byte { return row.text()[:min(len(row.text()), 2*maxSide+1)] }

func newSpacedRows(lines []trimmedLine) spacedRows {
	s := spacedRows{lines: lines, start: lines[0].start, step: 1}
	adjacent, spaced := false, false
	for i := range lines {
		s.start, s.end = min(s.start, lines[i].start), max(s.end, lines[i].end)
		text := validPrefix(&lines[i])
		for at := 1; at < len(text); at++ {
			spaced = spaced || isSpace(text[at])
			adjacent = adjacent || symbols[text[at-1]] != notASymbol && symbols[text[at]] != notASymbol
		}
	}
	if spaced && !adjacent {
		s.step = 2
	}
	return s
}

// missing counts the cells that a row lacks on the left and on the right.
func (s *spacedRows) missing(i int) (left, right int) {
	return (s.lines[i].start - s.start) / s.step, (s.end - s.lines[i].end) / s.step
}

func (s *spacedRows) isFull(i int) bool {
	return s.lines[i].start == s.start && s.lines[i].end == s.end
}

func (s *spacedRows) width(i int) int { return (len(s.lines[i].text()) + s.step - 1) / s.step }

// checkCells requires a symbol in each cell, and a space between spaced cells.
func (s *spacedRows) checkCells() error {
	for i := range s.lines {
		row := &s.lines[i]
		for at, char := range validPrefix(row) {
			if isCell := at%s.step == 0; isCell && (symbols[char] == notASymbol || at/s.step == maxSide) || !isCell && !isSpace(char) {
				return cellError(row.line, row.start+at, at/s.step)
			}
		}
	}
	return nil
}

// checkAlignment requires that cells stand in columns, however wide a tab is.
func (s *spacedRows) checkAlignment() error {
	for i := 1; i < len(s.lines); i++ {
		row, above := &s.lines[i], &s.lines[i-1]
		if !bytes.Equal(bytes.TrimRight(row.indent(), " "), bytes.TrimRight(above.indent(), " ")) {
			return s.unevenError(i)
		}
		if (row.start-above.start)%s.step != 0 {
			return row.line.Errorf(row.start, "these holes stand between those of the row above; a board's holes must form columns")
		}
	}
	return nil
}

// checkCorners accepts uneven rows only if they are plainly a rectangle that
// lacks some corners:
//
//   - Spaces are in use: some row is indented, or all are padded to one length.
//   - No row starts or ends with #, the other way to write a missing corner.
//   - Some row has the full width, and the rows only narrow away from it.
//   - Unless they are padded, rows that end early are centred, all alike.
func (s *spacedRows) checkCorners() error {
	first := &s.lines[0]
	padded, indented, hashes, full := true, false, false, -1
	for i := range s.lines {
		row := &s.lines[i]
		padded = padded && len(row.line.Text) == len(first.line.Text)
		indented = indented || row.start != s.start
		hashes = hashes || row.line.Text[row.start] == '#' || row.line.Text[row.end-1] == '#'
		if s.isFull(i) {
			full = i
		}
	}
	if !padded && !indented || hashes || full < 0 {
		return s.unevenError(slices.IndexFunc(s.lines, func(row trimmedLine) bool { return row.start != first.start || row.end != first.end }))
	}
	for i := 1; i < len(s.lines); i++ {
		outer, inner := &s.lines[i], &s.lines[i-1]
		if i <= full {
			outer, inner = inner, outer
		}
		if outer.start < inner.start || outer.end > inner.end {
			return inner.line.Errorf(0, "this row lacks a cell that is not in a corner of the board; %s", noHoleHint)
		}
	}
	if padded {
		return nil
	}
	return s.checkCentred()
}

// checkCentred allows rows to be off centre by half a cell, which they must be
// if their width and the board's differ by an odd number.
func (s *spacedRows) checkCentred() error {
	offCentre, known := 0, false
	for i := range s.lines {
		left, right := s.missing(i)
		if right == 0 {
			continue
		}
		if !known {
			offCentre, known = max(-1, min(right-left, 1)), true
		}
		if row := &s.lines[i]; left == 0 || right-left != offCentre {
			return row.line.Errorf(row.end, "this row ends early, and is not centred on the longest; %s", noHoleHint)
		}
	}
	return nil
}

// unevenError says how a row differs from the one above.
func (s *spacedRows) unevenError(i int) error {
	row, above := &s.lines[i], &s.lines[i-1]
	if !bytes.Equal(row.indent(), above.indent()) {
		return row.line.Errorf(row.start, "this row is not indented like the one above; %s", noHoleHint)
	}
	return row.line.Errorf(min(row.end, above.end), "this row has %s and the one above has %d; %s",
		solvers.Counted(s.width(i), "column"), s.width(i-1), noHoleHint)
}

// addTo adds a row to a board, as if it had # for each missing cell.
func (s *spacedRows) addTo(b *parsedBoard, i int) error {
	row := &s.lines[i]
	left, right := s.missing(i)
	cells := make([]byte, left+s.width(i)+right, maxSide) // checkCorners has found a row of the full width
	for column := range cells {
		cells[column] = '#'
		if offset := s.start + column*s.step; row.start <= offset && offset < row.end {
			cells[column] = row.line.Text[offset]
		}
	}
	if read := b.addRow(cells); read < len(cells) {
		return cellError(row.line, s.start+read*s.step, read)
	}
	return nil
}
