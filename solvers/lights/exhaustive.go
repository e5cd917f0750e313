package lights

import (
	"context"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"puzzleq/solvers"
)

// batchBits is the number of quiet patterns in a [batch].
const batchBits = 8

// allBatches sets no limit on an exhaustive search.
const allBatches = math.MaxUint64

// A batch counts the presses of up to 256 solutions at once: one solution plus
// each sum of the first quiet patterns of the basis.
//
// A cell's mask is the set of those patterns that press it. The sum of the
// patterns in a set c toggles the cells with mask t if c and t share an odd
// number of bits, and that adds gain[t] presses: those of the cells that are
// not pressed, less those that are. So with W the Walsh-Hadamard transform of
// gain, the sum adds (W[0] - W[c]) / 2 presses, and one transform covers every c.
type batch struct {
	patterns int
	masks    [][wordBits]uint8     // for each bit of each word of a grid
	cells    [1 << batchBits]int64 // how many have each mask
	gain     [1 << batchBits]int64
}

// exhaustiveBytes bounds the memory of a solver with its batch.
func exhaustiveBytes(s shape) solvers.Bytes { return solverBytes(s) + 8*s.bytes() }

// searchExhaustively is [solver.minimize] by trying every solution, a batch at
// a time. A Gray code steps through the sums of the other quiet patterns. After
// maxBatches it returns the best solution so far.
func (s *solver) searchExhaustively(ctx context.Context, memory solvers.Bytes, lights grid, enough int, maxBatches uint64) (int, error) {
	if need := exhaustiveBytes(lights.shape); need > memory {
		return 0, s.startBounds(lights).unfinished(need)
	}
	if s.batch == nil {
		if s.batch = s.newBatch(ctx); s.batch == nil {
			return 0, s.startBounds(lights).unfinished(0)
		}
	}
	others, trial := s.quiet[s.batch.patterns:], s.rest
	copy(trial, s.start)
	best := math.MaxInt
	for step := uint64(1); ; step++ {
		s.chase(lights, trial)
		if count, set := s.batch.shortest(s.presses); count < best {
			best = count
			copy(s.start, trial)
			s.addQuiet(set)
		}
		next := bits.TrailingZeros64(step)
		if next == len(others) || best <= enough || step == maxBatches {
			return best, nil
		}
		if ctx.Err() != nil {
			return 0, s.startBounds(lights).unfinished(0)
		}
		trial.add(others[next])
	}
}

// newBatch returns nil if ctx ends.
func (s *solver) newBatch(ctx context.Context) *batch {
	b := &batch{patterns: min(len(s.quiet), batchBits), masks: make([][wordBits]uint8, len(s.presses.words))}
	for pattern, start := range s.quiet[:b.patterns] {
		s.chaseDark(start)
		for i, word := range s.presses.words {
			for at := 0; word != 0; at, word = at+8, word>>8 {
				eight := b.masks[i][at:]
				binary.LittleEndian.PutUint64(eight, binary.LittleEndian.Uint64(eight)|bitsToBytes(uint8(word))<<pattern)
			}
		}
		if ctx.Err() != nil {
			return nil
		}
	}
	for i := range b.masks {
		for _, mask := range &b.masks[i] {
			b.cells[mask]++ // padding has mask 0, which no sum toggles
		}
	}
	return b
}

// bitsToBytes moves bit k to the bottom of byte k.
func bitsToBytes(b uint8) uint64 {
	const ones = 0x0101010101010101
	diagonal := uint64(b) * ones & 0x8040201008040201
	return (diagonal + 0x7f*ones) >> 7 & ones
}

// shortest returns the set of patterns whose sum leaves the fewest presses, and
// the number that it leaves.
func (b *batch) shortest(presses grid) (count int, set uint64) {
	gain := b.gain[:1<<(b.patterns+b.patterns%2)] // a power of 4, padded with zeros
	copy(gain, b.cells[:])
	for i, word := range presses.words {
		count += bits.OnesCount64(word)
		for masks := &b.masks[i]; word != 0; word &= word - 1 {
			b.gain[masks[bits.TrailingZeros64(word)]] -= 2
		}
	}
	walshHadamard(gain)
	most := slices.Max(gain)
	return count + int(gain[0]-most)/2, uint64(slices.Index(gain, most))
}
