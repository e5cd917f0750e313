package lights

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"puzzleq/solvers"
)

const wordBits = 64

// A cell is a light's row and column, from 0.
type cell struct{ row, column int }

func (at cell) String() string { return fmt.Sprintf("%d,%d", at.row+1, at.column+1) }

// A shape is the size of a board as it is stored. A tall board is stored
// transposed, so that words are well filled and the equations, one for each
// stored row, are few. Only a [cell] and a band use the board's own rows and
// columns; everywhere else they are the stored ones.
type shape struct {
	height, width int
	transposed    bool
}

func shapeOf(rows, columns int) shape {
	if rows > max(columns, wordBits) {
		return shape{height: columns, width: rows, transposed: true}
	}
	return shape{height: rows, width: columns}
}

func (s shape) size() (rows, columns int) {
	if s.transposed {
		return s.width, s.height
	}
	return s.height, s.width
}

func (s shape) strips() int { return (s.width + wordBits - 1) / wordBits }

// stripWidth counts the cells of each row that lie in strip k.
func (s shape) stripWidth(k int) int { return min(wordBits, s.width-k*wordBits) }

// mask has a bit for each of those cells.
func (s shape) mask(k int) uint64 { return 1<<uint(s.stripWidth(k)) - 1 }

// bytes is the memory that one grid takes.
func (s shape) bytes() solvers.Bytes { return solvers.Bytes(8 * s.height * s.strips()) }

// A grid is a set of cells. It is cut across its rows into strips 64 cells
// wide, each with one word for every row.
type grid struct {
	shape
	words []uint64
}

func newGrid(s shape) grid { return grid{s, make([]uint64, s.height*s.strips())} }

func (g *grid) clone() grid { return grid{g.shape, slices.Clone(g.words)} }

func (g *grid) strip(k int) []uint64 { return g.words[k*g.height:][:g.height] }

func (g *grid) locate(at cell) (word *uint64, bit uint64) {
	row, column := at.row, uint(at.column)
	if g.transposed {
		row, column = at.column, uint(at.row)
	}
	return &g.words[int(column/wordBits)*g.height+row], 1 << (column % wordBits)
}

func (g *grid) has(at cell) bool {
	word, bit := g.locate(at)
	return *word&bit != 0
}

func (g *grid) toggle(at cell) {
	word, bit := g.locate(at)
	*word ^= bit
}

func (g *grid) count() int {
	n := 0
	for _, word := range g.words {
		n += bits.OnesCount64(word)
	}
	return n
}

// press toggles the lights that the presses toggle.
func (g *grid) press(presses grid) {
	for k := range g.strips() {
		lights, mask := g.strip(k), g.mask(k)
		for row, word := range presses.strip(k) {
			lights[row] ^= (word ^ word<<1 ^ word>>1) & mask
			if row > 0 {
				lights[row-1] ^= word
			}
			if row+1 < g.height {
				lights[row+1] ^= word
			}
			if k > 0 {
				g.strip(k - 1)[row] ^= word << (wordBits - 1)
			}
			if k+1 < g.strips() {
				g.strip(k + 1)[row] ^= word >> (wordBits - 1)
			}
		}
	}
}

// cells yields the set in row-major order.
func (g *grid) cells() iter.Seq[cell] {
	return func(yield func(cell) bool) {
		for top, band := range g.bands {
			for row := range band.height {
				for k := range band.strips() {
					for word := band.strip(k)[row]; word != 0; word &= word - 1 {
						if !yield(cell{top + row, k*wordBits + bits.TrailingZeros64(word)}) {
							return
						}
					}
				}
			}
		}
	}
}
