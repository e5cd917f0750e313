package lights

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"puzzleq/solvers"
)

// An entry is a message with its weight. Entries sort by weight.
type entry uint64

func newEntry(m message, weight int) entry { return entry(weight)<<maxRank | entry(m) }

func (e entry) message() message { return message(e) }
func (e entry) weight() int      { return int(e >> maxRank) }

// A shortlist holds the lightest messages of a class.
type shortlist struct {
	entries []entry // lightest first
	cutoff  int     // no entry is heavier, and no other message is lighter
	bounds  boundTable
}

// shortlistSize returns the most entries that a class's shortlist has in a
// round of the search. The first size is fitted to measurements: a longer list
// costs more to make, and saves calls of [parityClass.weight].
func (c *parityClass) shortlistSize(round int) int {
	const mostAtFirst = 1 << 21
	first := math.Exp2(float64(c.rank())*5/8) * max(4, math.Sqrt(float64(len(c.terms)))/8)
	return int(min(int64(min(first, mostAtFirst))<<(2*round), 1<<c.rank()))
}

// shortlistBytes bounds the memory that [parityClass.shortlist] takes.
func (c *parityClass) shortlistBytes(size int) solvers.Bytes {
	const entryBytes, slotsPerEntry = 8, 2
	return (entryBytes+slotsPerEntry)*solvers.Bytes(size) + c.weigherBytes()
}

// shortlist weighs every message and keeps at most size. It fails if ctx ends.
func (c *parityClass) shortlist(ctx context.Context, size int) (shortlist, error) {
	l := shortlist{entries: make([]entry, 0, size), cutoff: c.maxWeight + 1}
	w := newWeigher(c)
	for first := uint64(0); first < 1<<c.rank(); first += w.blockLength() {
		if err := ctx.Err(); err != nil {
			return l, err
		}
		w.weighBlock(message(first), l.cutoff, l.add)
	}
	slices.Sort(l.entries)
	l.bounds = newBoundTable(&l, min(bits.Len(uint(size)), c.rank()))
	return l, nil
}

// add keeps an entry that is lighter than the cutoff. If the list is full, it
// first drops about the heavier half, and lowers the cutoff to match.
func (l *shortlist) add(e entry) {
	if len(l.entries) == cap(l.entries) && e.weight() < l.cutoff {
		var sample [31]entry
		for i := range sample {
			sample[i] = l.entries[len(l.entries)/len(sample)*i]
		}
		slices.Sort(sample[:])
		median := sample[len(sample)/2]
		l.cutoff = median.weight()
		l.entries = slices.DeleteFunc(l.entries, func(e entry) bool { return e >= median })
	}
	if e.weight() < l.cutoff {
		l.entries = append(l.entries, e)
	}
}

// weightAt bounds from below the weight of all messages but the lightest i.
func (l *shortlist) weightAt(i int) int {
	if i < len(l.entries) {
		return l.entries[i].weight()
	}
	return l.cutoff
}

// A boundTable bounds the weight of any message from below, in one look-up.
// Messages with the same low bits share a slot, which is a byte so that the
// table stays in the processor's cache.
type boundTable struct {
	slots  []uint8 // how far the lightest is below cutoff, in units, rounded up
	cutoff int
	unit   int
}

func newBoundTable(l *shortlist, slotBits int) boundTable {
	t := boundTable{make([]uint8, 1<<slotBits), l.cutoff, (l.cutoff-l.weightAt(0))/math.MaxUint8 + 1}
	for _, e := range slices.Backward(l.entries) {
		t.slots[int(e.message())&(len(t.slots)-1)] = uint8((t.cutoff - e.weight() + t.unit - 1) / t.unit)
	}
	return t
}

func (t *boundTable) lowerBound(m message) int {
	return t.cutoff - t.unit*int(t.slots[int(m)&(len(t.slots)-1)])
}
