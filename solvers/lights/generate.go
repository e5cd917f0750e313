package lights

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"puzzleq/solvers"
)

const (
	maxChosenSide = 16
	maxFile       = solvers.DefaultMaxInput
)

// Generate makes random presses on a dark board, so each solvable board of a
// size is as likely as any other.
func (Kind) Generate(rng *rand.Rand, size solvers.Shape) ([]byte, error) {
	rows, columns := size.Rows, size.Columns
	if rows == 0 {
		rows = 1 + rng.IntN(maxChosenSide)
	}
	if columns == 0 {
		columns = 1 + rng.IntN(maxChosenSide)
	}
	if rows < 0 || columns < 0 {
		return nil, fmt.Errorf("a board has at least 1 row and 1 column, not %d x %d", rows, columns)
	}
	if header := fmt.Sprintln(rows, columns); rows > (int(maxFile)-len(header))/2/columns {
		return nil, fmt.Errorf("a board of %d x %d lights would not fit in a file of %s", rows, columns, maxFile)
	}

	presses := newGrid(shapeOf(rows, columns))
	for i := range presses.words {
		presses.words[i] = rng.Uint64() & presses.mask(i/presses.height)
	}
	lights := newGrid(presses.shape)
	lights.press(presses)
	return boardText(rows, columns, lights.has), nil
}

// boardText writes a board as the contest does.
func boardText(rows, columns int, isOn func(cell) bool) []byte {
	text := slices.Grow(fmt.Appendln(nil, rows, columns), 2*rows*columns)
	for row := range rows {
		for column := range columns {
			digit := byte('0')
			if isOn(cell{row, column}) {
				digit = '1'
			}
			text = append(text, digit, ' ')
		}
		text[len(text)-1] = '\n'
	}
	return text
}
