package peg

import (
	"context"

	"puzzleq/solvers"
)

const (
	bucketSlots    = 4
	segmentBuckets = 1 << 10
	segmentSize    = solvers.Bytes(segmentBuckets * bucketSlots * 8)
	// A table is thrashing once it has been filled so many times over.
	thrashingFactor = 8
)

// A bucket fills from the front. The empty set marks a free slot.
type bucket [bucketSlots]holeSet

type segment [segmentBuckets]bucket

// A visitedSet is a hash table of positions. It may evict one, but has no false
// positives. It is made of segments so that growing leaves no garbage and can
// be interrupted.
type visitedSet struct {
	segments []*segment // a power of two
	added    int
}

func newVisitedSet() visitedSet { return visitedSet{segments: []*segment{new(segment)}} }

func (v *visitedSet) size() solvers.Bytes { return solvers.Bytes(len(v.segments)) * segmentSize }
func (v *visitedSet) slots() int          { return len(v.segments) * segmentBuckets * bucketSlots }
func (v *visitedSet) halfFull() bool      { return v.added >= v.slots()/2 }
func (v *visitedSet) thrashing() bool     { return v.added >= thrashingFactor*v.slots() }

func (v *visitedSet) bucket(pegs holeSet) *bucket {
	hash := uint(pegs.hash())
	return &v.segments[hash/segmentBuckets&uint(len(v.segments)-1)][hash%segmentBuckets]
}

// add reports whether a position is new.
func (v *visitedSet) add(pegs holeSet) bool {
	b := v.bucket(pegs)
	if b[0] == pegs || b[1] == pegs || b[2] == pegs || b[3] == pegs {
		return false
	}
	b.put(pegs)
	v.added++
	return true
}

// put takes a free slot, or else that of the position with the fewest pegs,
// which is the cheapest to search again.
func (b *bucket) put(pegs holeSet) {
	cheapest := 0
	for i, held := range b {
		if held == 0 {
			b[i] = pegs
			return
		}
		if held.count() < b[cheapest].count() {
			cheapest = i
		}
	}
	b[cheapest] = pegs
}

// grow doubles the table. After an error the table is of no further use.
func (v *visitedSet) grow(ctx context.Context) error {
	old := len(v.segments)
	v.segments = append(v.segments, make([]*segment, old)...)
	for i, from := range v.segments[:old] {
		if err := ctx.Err(); err != nil {
			return err
		}
		v.segments[old+i] = new(segment)
		for j, b := range from {
			from[j] = bucket{}
			for _, pegs := range b {
				if pegs != 0 {
					v.bucket(pegs).put(pegs)
				}
			}
		}
	}
	return nil
}
