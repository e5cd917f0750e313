package battleship

import (
	"math/bits"

	"puzzleq/solvers"
)

const (
	slotSize    = 16 // bytes
	fewestSlots = 256
	growth      = 4
)

// deadEnds remembers states that have no layout. It is a cache, in which a new
// state evicts an old one. A slot holds the whole state, so a hit is
// certain. The zero value remembers nothing.
type deadEnds struct {
	fleet    shipCounts // the most ships of each length that a state has
	slots    []squares
	added    int
	maxSlots int
}

func newDeadEnds(fleet shipCounts, memory solvers.Bytes) deadEnds {
	// The largest table shares the memory with the smaller ones before it.
	largest := min(memory, solvers.GiB) / growth * (growth - 1)
	return deadEnds{fleet: fleet, maxSlots: int(largest / slotSize)}
}

func (d *deadEnds) has(open squares, ships *shipCounts) bool {
	if len(d.slots) == 0 {
		return false
	}
	key := d.key(open, ships)
	return *d.slot(key) == key
}

func (d *deadEnds) add(open squares, ships *shipCounts) {
	if d.maxSlots == 0 {
		return
	}
	if d.added++; 2*d.added > len(d.slots) && len(d.slots) < d.maxSlots {
		d.grow()
	}
	key := d.key(open, ships)
	*d.slot(key) = key
}

// key packs a state into one set. The ships are a mixed-radix number in the 18
// bits past the bay: 25 ships of 10 lengths have at most 3^5 * 4^5 subsets.
func (d *deadEnds) key(open squares, ships *shipCounts) squares {
	var subset uint64
	for length := 1; length <= maxLength; length++ {
		subset = subset*uint64(d.fleet[length]+1) + uint64(ships[length])
	}
	return open.or(squares{lo: subset}.movedTo(squareAt(side, 0)))
}

// slot hashes by multiplying, and scales the hash to the table's size.
func (d *deadEnds) slot(key squares) *squares {
	const multiplier, otherMultiplier = 0x9e3779b97f4a7c15, 0xd1b54a32d192ed03
	hi, lo := bits.Mul64(key.lo^multiplier, key.hi^otherMultiplier)
	index, _ := bits.Mul64((hi^lo)*multiplier, uint64(len(d.slots)))
	return &d.slots[index]
}

// grow moves up to the next of the sizes maxSlots, maxSlots/growth and so on.
func (d *deadEnds) grow() {
	size := d.maxSlots
	for size/growth > max(len(d.slots), fewestSlots) {
		size /= growth
	}
	old := d.slots
	d.slots = make([]squares, size)
	for _, key := range old {
		if !key.empty() {
			*d.slot(key) = key
		}
	}
}
