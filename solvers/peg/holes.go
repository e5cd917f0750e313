package peg

import (
	"iter"
	"math/bits"
)

// A holeSet is a set of a shape's holes, which are numbered from 0. Unless it
// is part of a [position], they are numbered in reading order.
type holeSet uint64

func only(hole int) holeSet { return 1 << (hole & (maxHoles - 1)) }

func (s holeSet) has(hole int) bool { return s&only(hole) != 0 }
func (s holeSet) count() int        { return bits.OnesCount64(uint64(s)) }
func (s holeSet) first() int        { return bits.TrailingZeros64(uint64(s)) }

func (s holeSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := s; rest != 0 && yield(rest.first()); {
			rest &= rest - 1
		}
	}
}

// hash spreads sets evenly over 31 bits.
func (s holeSet) hash() int {
	const goldenRatio = 0x9e3779b97f4a7c15
	return int((s ^ s>>29) * goldenRatio >> 33)
}

// A position is one set of holes written twice: numbered row by row, and
// column by column. Neighbours in a row are then adjacent bits of one word and
// neighbours in a column of the other, whatever the shape.
type position struct {
	byRow, byColumn holeSet
}

func (p position) toggle(q position) position {
	return position{p.byRow ^ q.byRow, p.byColumn ^ q.byColumn}
}
