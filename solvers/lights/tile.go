package lights

import (
	"context"
	"errors"
	"iter"
	"slices"

	"puzzleq/solvers"
)

var errRankTooHigh = errors.New("a parity class has too many messages")

// A tile is the corner of a board up to the first row and the first column
// that no quiet pattern presses. Every quiet pattern is symmetric about such a
// line, so the rest of it repeats the tile, and a large board has few terms as a rule.
// Mirror images are an even distance apart, and so in the same class.
type tile struct {
	first []uint64 // the set of quiet patterns that press each cell of column 0
	width int
}

func (s *solver) newTile() tile {
	var t tile
	// Each column of a quiet pattern is the first column of another, so a row
	// that none presses in the first column is pressed nowhere.
	for row := range s.presses.height {
		var patterns uint64
		for k, start := range s.quiet {
			patterns |= start.bit(row) << k
		}
		if patterns == 0 {
			break
		}
		t.first = append(t.first, patterns)
	}
	for range t.columns() {
		t.width++
	}
	return t
}

// columns yields, for each column, the set of quiet patterns that press each of
// its cells. It chases all the patterns at once.
func (t tile) columns() iter.Seq2[int, []uint64] {
	return func(yield func(int, []uint64) bool) {
		height := len(t.first)
		// These have a zero at either end, for the borders.
		previous, current := make([]uint64, height+2), make([]uint64, height+2)
		copy(current[1:], t.first)
		for column := 0; slices.Max(current) != 0 && yield(column, current[1:height+1]); column++ {
			for i := 1; i <= height; i++ {
				previous[i] ^= current[i-1] ^ current[i] ^ current[i+1]
			}
			previous, current = current, previous
		}
	}
}

// bytes bounds the memory that [tile.split] takes.
func (t tile) bytes() solvers.Bytes {
	return solvers.Bytes(len(t.first)+1) * solvers.Bytes(t.width+1) * (4 + termBytes)
}

// gains returns, for each row and column of the tile, the presses that are
// added by toggling that cell and its mirror images. The unpressed lines
// fall in an extra row and column.
func (t tile) gains(presses grid) [][]int32 {
	height := len(t.first)
	gains := slices.Collect(slices.Chunk(make([]int32, (height+1)*(t.width+1)), t.width+1))
	var buffer [wordBits]uint32
	for k := range presses.strips() {
		columns := buffer[:presses.stripWidth(k)]
		for i := range columns {
			columns[i] = mirrored(k*wordBits+i, t.width)
		}
		for row, word := range presses.strip(k) {
			gain := gains[mirrored(row, height)]
			for _, column := range columns {
				gain[column] += 1 - 2*int32(word&1)
				word >>= 1
			}
		}
	}
	return gains
}

// split returns the classes in which message 0 stands for a given solution.
// Classes 0 and 3 are of one colour. It fails if ctx ends.
func (t tile) split(ctx context.Context, solution grid) (classes [4]parityClass, err error) {
	for i := range classes {
		classes[i].terms = make([]term, 0, (len(t.first)+1)/2*((t.width+1)/2))
	}
	gains := t.gains(solution)
	for column, cells := range t.columns() {
		for row, patterns := range cells {
			class := &classes[row%2*2+column%2]
			if class.add(patterns, gains[row][column]); class.rank() > maxRank {
				return classes, errRankTooHigh
			}
		}
		if column%wordBits == 0 && ctx.Err() != nil {
			return classes, ctx.Err()
		}
	}
	return classes, nil
}
