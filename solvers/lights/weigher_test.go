package lights

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// randomClass has terms whose gains are at most maxGain either way.
func randomClass(rng *rand.Rand, rank, terms int, maxGain int32) *parityClass {
	c := new(parityClass)
	for k := range rank {
		c.add(1<<k, 0)
	}
	for range terms {
		c.add(rng.Uint64N(1<<rank), rng.Int32N(maxGain)-rng.Int32N(maxGain))
	}
	return c
}

func TestWeigherAgreesWithSummingTheTerms(t *testing.T) {
	rng, widths := seeded(15), map[int]bool{}
	for _, rank := range []int{0, 1, 2, 3, 7, 12, 31, maxRank} {
		for maxGain := int32(2); maxGain < 1<<27; maxGain += 1 + maxGain/3 {
			c := randomClass(rng, rank, 50, maxGain)
			w := newWeigher(c)
			widths[w.width()] = true
			first := message(1<<rank - w.blockLength()) // the last block
			for _, cutoff := range []int{0, c.maxWeight / 2, c.maxWeight + 1} {
				var got, want []entry
				w.weighBlock(first, cutoff, func(e entry) { got = append(got, e) })
				for i := range message(w.blockLength()) {
					if weight := c.weight(first | i); weight < cutoff {
						want = append(want, newEntry(first|i, weight))
					}
				}
				if !slices.Equal(got, want) {
					t.Fatalf("rank %d, weights to %d: the messages under %d differ", rank, c.maxWeight, cutoff)
				}
			}
		}
	}
	if len(widths) != 3 {
		t.Errorf("tried only fields of %v bits", widths)
	}
}

func TestShortlistBoundsEveryMessage(t *testing.T) {
	rng := seeded(16)
	for _, terms := range []int{0, 3, 200} {
		for _, maxGain := range []int32{2, 5000} {
			for _, size := range []int{4, 100, 1 << 10} {
				c := randomClass(rng, 10, terms, maxGain)
				l, err := c.shortlist(t.Context(), size)
				if err != nil || len(l.entries) > size || !slices.IsSorted(l.entries) {
					t.Fatalf("got %v, %v", l.entries, err)
				}
				for m := range message(1 << 10) {
					weight := c.weight(m)
					_, listed := slices.BinarySearch(l.entries, newEntry(m, weight))
					if listed && weight > l.cutoff || !listed && weight < l.cutoff || l.bounds.lowerBound(m) > weight {
						t.Fatalf("weight %d, floor %d, cutoff %d, listed %t", weight, l.bounds.lowerBound(m), l.cutoff, listed)
					}
				}
			}
		}
	}
}
