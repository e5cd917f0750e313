package lights

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"puzzleq/solvers"
)

// Parse reads a board's size and then its rows.
func (k Kind) Parse(text []byte, opts solvers.Options) (solvers.Puzzle, error) {
	return k.ParseContext(context.Background(), text, opts)
}

// ParseContext implements [solvers.ContextParser].
func (Kind) ParseContext(ctx context.Context, text []byte, opts solvers.Options) (solvers.Puzzle, error) {
	r := reader{lines: solvers.NewLinesContext(ctx, text), strict: opts.Strict}
	p, err := r.readBoard()
	if stopped := r.lines.Err(); stopped != nil {
		return nil, stopped
	} else if err != nil {
		return nil, cmp.Or(missingSize(text), err)
	}
	p.fewest = opts.Fewest
	return p, nil
}

func (r *reader) readBoard() (*puzzle, error) {
	rows, columns, err := r.readSize()
	if err != nil {
		return nil, err
	}
	p := &puzzle{lights: newGrid(shapeOf(rows, columns))}
	for top, band := range p.lights.bandsToFill {
		for row := range band.height {
			if size := readUniformRow(r.lines.Rest(), &band, row, r.strict); size > 0 {
				r.lines.Skip(size)
				continue
			}
			line, ok := r.next()
			if !ok {
				return nil, line.Errorf(0, "expected row %d of %d, found the end of the file", top+row+1, rows)
			}
			if err := r.readRow(line, &band, row); err != nil {
				return nil, err
			}
		}
	}
	if line, ok := r.next(); ok {
		if isBlank(line.Text) {
			return nil, emptyLine(line)
		}
		return nil, line.Unexpected(skip(line.Text, 0, isSpace), "the end of the file after "+solvers.Counted(rows, "row"))
	}
	return p, nil
}

type reader struct {
	lines  solvers.Lines
	strict bool
}

// next returns the next line. It skips blank ones, unless they are to be refused.
func (r *reader) next() (solvers.Line, bool) {
	for {
		if line, ok := r.lines.Next(); !ok || r.strict || !isBlank(line.Text) {
			return line, ok
		}
	}
}

func emptyLine(line solvers.Line) error { return line.Errorf(0, "--strict refuses an empty line") }

func (r *reader) readSize() (rows, columns int, err error) {
	line, ok := r.next()
	if ok && isBlank(line.Text) {
		return 0, 0, emptyLine(line)
	}
	m, n, misfit := scanPair(line.Text)
	if misfit >= 0 {
		return 0, 0, line.Unexpected(misfit, "just the numbers of rows and columns")
	}
	for _, side := range [...]number{m, n} {
		if side.value < 1 || side.value > maxSide {
			return 0, 0, line.Errorf(side.start, "a board has 1 to %d rows and columns", maxSide)
		}
	}
	// Each light takes a byte, so the grid is never much larger than its text.
	if left := r.lines.Remaining(); m.value*n.value > left {
		return 0, 0, line.Errorf(m.start, "%d x %d lights do not fit in the %s after this line; the size is wrong or the file is cut short",
			m.value, n.value, solvers.Counted(left, "byte"))
	}
	if r.strict {
		plain := fmt.Appendf(nil, "%d %d", m.value, n.value)
		if !bytes.Equal(line.Text, plain) {
			at := 0
			for at < len(plain) && line.Text[at] == plain[at] {
				at++
			}
			return 0, 0, line.Errorf(at, "--strict wants the size written as %q", plain)
		}
	}
	return m.value, n.value, nil
}

func (r *reader) readRow(line solvers.Line, band *grid, row int) error {
	if isBlank(line.Text) {
		return emptyLine(line)
	}
	if err := readAnyRow(line, band, row); err != nil {
		return err
	}
	if r.strict {
		return requireSingleSpaces(line)
	}
	return nil
}

// readAnyRow reads a row in any accepted form, or says what is wrong with it.
func readAnyRow(line solvers.Line, band *grid, row int) error {
	text := line.Text
	at := skip(text, 0, isSpace)
	for k := range band.strips() {
		var word uint64
		for i := range band.stripWidth(k) {
			if at == len(text) || text[at]-'0' > 1 {
				return missingLight(line, at, k*wordBits+i, band.width)
			}
			word |= uint64(text[at]-'0') << i
			if at++; at < len(text) && !isDigit(text[at]) {
				at = skipGap(text, at)
			}
		}
		band.words[k*band.height+row] = word
	}
	if at = skip(text, at, isSeparator); at < len(text) {
		return line.Unexpected(at, "the end of the row after "+solvers.Counted(band.width, "light"))
	}
	return nil
}

func missingLight(line solvers.Line, at, found, columns int) error {
	switch {
	case isBlank(line.Text[at:]):
		return line.Errorf(at, "expected %d lights in the row, found %d; the size is rows, then columns", columns, found)
	case isDelimiter(line.Text[at]):
		return line.Errorf(at, "expected 0 or 1, found an empty cell")
	}
	return line.Unexpected(at, "0 or 1")
}

// requireSingleSpaces refuses a readable row that is not in the contest's form.
func requireSingleSpaces(line solvers.Line) error {
	start := len(line.Text) - len(bytes.TrimLeft(line.Text, " "))
	for i, c := range bytes.Trim(line.Text, " ") {
		if i%2 == 0 && !isDigit(c) || i%2 == 1 && c != ' ' {
			return line.Errorf(start+i, "--strict wants one space between lights and nothing else, found %q", string(c))
		}
	}
	return nil
}
