package lights

import (
	"math/bits"

	"puzzleq/solvers"
)

// A weigher finds the weight of every message of a class.
//
// Put each term's gain at the index of its mask. The Walsh-Hadamard transform
// of that has maxWeight - 2 weight(m) at index m. It may not fit in memory, so
// it is made a block at a time: within a block the high bits of m are fixed,
// and only decide the sign of each term.
type weigher struct {
	class *parityClass
	packing
	gains []int64 // of each term, transformed over the bits that select a field
	block []int64
}

// A packing holds 1, 2 or 4 values in the fields of an int64. The transform
// only adds and subtracts, so it carries them all at once. A message's lowest
// bits select its field, and the next ones its int64 in the block.
type packing struct {
	fieldBits int // log2 of the number of fields
}

// packing returns the narrowest fields that hold any value within
// 2 (maxWeight + 1) of their middle.
func (c *parityClass) packing() packing {
	p := packing{fieldBits: min(2, c.rank())}
	for p.fieldBits > 0 && c.maxWeight+1 >= 1<<(p.width()-2) {
		p.fieldBits--
	}
	return p
}

func (p packing) width() int { return wordBits >> p.fieldBits }

// signs has 1 or -1 in each field: the transform of a 1 in the field of mask.
func (p packing) signs(mask message) (fields int64) {
	for field := range message(1) << p.fieldBits {
		fields += sign(mask, field) << (int(field) * p.width())
	}
	return fields
}

// sign is -1 if m toggles the cells of a term with this mask, or else 1.
func sign(mask, m message) int64 { return 1 - 2*int64(dot(uint64(mask), uint64(m))) }

// blockWords returns a power of 4. Each block costs a pass over the terms, so
// it is made longer than they are.
func (c *parityClass) blockWords() int {
	return 1 << (min(bits.Len(uint(len(c.terms)))+2, c.rank()-c.packing().fieldBits) &^ 1)
}

func (c *parityClass) weigherBytes() solvers.Bytes {
	return 8 * solvers.Bytes(len(c.terms)+c.blockWords())
}

func newWeigher(c *parityClass) *weigher {
	w := &weigher{c, c.packing(), make([]int64, len(c.terms)), make([]int64, c.blockWords())}
	for i, t := range c.terms {
		w.gains[i] = int64(t.gain) * w.signs(t.mask)
	}
	return w
}

// blockLength counts the messages of a block.
func (w *weigher) blockLength() uint64 { return uint64(len(w.block)) << w.fieldBits }

// weighBlock passes to keep each message that is lighter than cutoff, in the
// block that starts with first.
func (w *weigher) weighBlock(first message, cutoff int, keep func(entry)) {
	block, gains, fieldBits := w.block, w.gains, uint(w.fieldBits)
	clear(block)
	for i, t := range w.class.terms {
		block[int(t.mask>>fieldBits)&(len(block)-1)] += sign(t.mask, first) * gains[i]
	}

	// What is added to index 0 is added to all of the transform. Each field
	// becomes topBit + 2 (heaviest - weight), so its top bit says to keep it.
	heaviest, topBit, ones := cutoff-1, int64(1)<<(w.width()-1), w.signs(0)
	block[0] += (topBit + 2*int64(heaviest) - int64(w.class.maxWeight)) * ones
	walshHadamard(block)

	for i := 0; ; i++ {
		if i = indexAny(block, i, topBit*ones); i == len(block) {
			return
		}
		for field := range 1 << fieldBits {
			if value := block[i] >> (field * w.width()); value&topBit != 0 {
				keep(newEntry(first|message(i<<fieldBits|field), heaviest-int(value&(topBit-1)/2)))
			}
		}
	}
}

// indexAny returns the first index from i of a word with any of some bits, or
// the length of words.
func indexAny(words []int64, i int, some int64) int {
	for i < len(words) && words[i]&some == 0 {
		i++
	}
	return i
}
