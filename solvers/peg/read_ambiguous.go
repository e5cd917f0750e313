package peg

import (
	"context"
	"math/bits"

	"puzzleq/solvers"
)

// refuseOtherPuzzle refuses a lone board with no count that is drawn in two
// symbols, as lights and ships often are. It has no move, so it is hardly
// meant as peg solitaire.
func refuseOtherPuzzle(b *parsedBoard) error {
	var lacks string
	switch {
	case b.pegs.count() == b.holes:
		lacks = "empty hole (.)"
	case b.pegs == 0 && !b.isContest():
		lacks = "peg (o)"
	default:
		return nil
	}
	return solvers.Line{Number: b.line}.Errorf(0, "this grid has no count and no %s, so it may be Lights Out and not peg solitaire; "+
		"write lights as a size and rows of 0 and 1, or pass --kind peg", lacks)
}

// refuseCutOff refuses a file whose last board is only the top of an earlier
// one. The text starts at the first board.
func refuseCutOff(ctx context.Context, text []byte, last parsedBoard, count int) error {
	midRow := text[len(text)-1] != '\n'
	number := 0
	return reread(ctx, text, func(earlier *parsedBoard) error {
		if number++; !last.isTopOf(earlier, midRow) {
			return nil
		}
		return solvers.Line{Number: last.line + int(last.height)}.Errorf(0,
			"board %d is only the top of board %d's shape, so the file seems cut off; if it is whole, put the smaller board first",
			count, number)
	})
}

// isTopOf reports whether b is what is left of whole's shape when its text is
// cut after a row or, if midRow is set, inside one.
func (b *parsedBoard) isTopOf(whole *parsedBoard, midRow bool) bool {
	shift := 0 // the top of a board with open corners can be narrower than the board
	switch {
	case b.height > whole.height || b.outline == whole.outline:
		return false
	case whole.openCorners:
		shift = (b.margin - whole.margin) / whole.step
	case b.width != whole.width && (!midRow || b.height > 1):
		return false
	}
	if shift < 0 || shift+int(b.width) > int(whole.width) {
		return false
	}
	for i, row := range b.rows[:b.height] {
		want := whole.rows[i]
		if midRow && i == int(b.height)-1 {
			columns := bits.Len16(row)
			if !b.openCorners {
				columns = int(b.width)
			}
			want &= 1<<(shift+columns) - 1
		}
		if row<<shift != want {
			return false
		}
	}
	return true
}
