package battleship

import (
	"fmt"
	"iter"
	"math/bits"
)

// The bay has side x side squares. Each row is followed by one unused bit, so
// that a step sideways off the bay does not land on another row.
const (
	side   = 10
	stride = side + 1
)

// A square is a place in the bay, numbered in reading order.
type square uint

func squareAt(row, column int) square { return square(row*stride + column) }

// String gives "row,column", counted from 1.
func (p square) String() string { return fmt.Sprintf("%d,%d", p/stride+1, p%stride+1) }

// squares is a set of squares.
type squares struct{ lo, hi uint64 }

// bay holds every square.
var bay = where(func(row, column int) bool { return row < side && column < side })

// where selects from the bay, its unused column and one row below it.
func where(holds func(row, column int) bool) (s squares) {
	for row := range stride {
		for column := range stride {
			if holds(row, column) {
				s = s.or(only(squareAt(row, column)))
			}
		}
	}
	return s
}

func only(p square) squares { return squares{1 << p, 1 << (p - 64)} }

func (s squares) or(t squares) squares      { return squares{s.lo | t.lo, s.hi | t.hi} }
func (s squares) and(t squares) squares     { return squares{s.lo & t.lo, s.hi & t.hi} }
func (s squares) without(t squares) squares { return squares{s.lo &^ t.lo, s.hi &^ t.hi} }

func (s squares) empty() bool           { return s.lo|s.hi == 0 }
func (s squares) has(p square) bool     { return s.meets(only(p)) }
func (s squares) meets(t squares) bool  { return !s.and(t).empty() }
func (s squares) within(t squares) bool { return s.without(t).empty() }
func (s squares) count() int            { return bits.OnesCount64(s.lo) + bits.OnesCount64(s.hi) }

// first returns the earliest square of a set that is not empty.
func (s squares) first() square {
	if s.lo != 0 {
		return square(bits.TrailingZeros64(s.lo))
	}
	return square(64 + bits.TrailingZeros64(s.hi))
}

// all yields the squares in reading order.
func (s squares) all() iter.Seq[square] {
	return func(yield func(square) bool) {
		for i, word := range [...]uint64{s.lo, s.hi} {
			for ; word != 0; word &= word - 1 {
				if !yield(square(64*i + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// The four moves shift every square by one. They may leave the bay.
func (s squares) right() squares { return squares{s.lo << 1, s.hi<<1 | s.lo>>63} }
func (s squares) left() squares  { return squares{s.lo>>1 | s.hi<<63, s.hi >> 1} }
func (s squares) down() squares  { return squares{s.lo << stride, s.hi<<stride | s.lo>>(64-stride)} }
func (s squares) up() squares    { return squares{s.lo>>stride | s.hi<<(64-stride), s.hi >> stride} }

// movedTo shifts a set so that square 0 lands on p.
func (s squares) movedTo(p square) squares {
	return squares{s.lo << p, s.hi<<p | s.lo>>(64-p) | s.lo<<(p-64)}
}

func (s squares) leftAndRight() squares { return s.left().or(s.right()) }
func (s squares) upAndDown() squares    { return s.up().or(s.down()) }

// diagonals returns the squares that touch a square of s at a corner.
func (s squares) diagonals() squares { return s.leftAndRight().upAndDown() }

// withNeighbours returns s with every square that touches it.
func (s squares) withNeighbours() squares {
	wide := s.or(s.leftAndRight())
	return wide.or(wide.upAndDown())
}

// corners returns the grid points at the corners of the squares. A point has
// the number of the square below it and to its right.
func (s squares) corners() squares {
	top := s.or(s.right())
	return top.or(top.down())
}
