package lights

import (
	"context"
	"errors"
	"fmt"
	"math/bits"

	"puzzleq/solvers"
)

// bounds enclose the number of presses in a shortest solution.
type bounds struct{ lower, upper int }

// unfinished reports a search that needs more memory or, if need is 0, whose
// context has ended.
func (b bounds) unfinished(need solvers.Bytes) error {
	return &solvers.UnfinishedError{
		Need:     need,
		Progress: fmt.Sprintf("the shortest answer has %d to %d presses", b.lower, b.upper),
	}
}

// minPresses bounds any answer from below: a press puts out five lights at most.
func minPresses(lights grid) int { return (lights.count() + 4) / 5 }

// minimize moves start to a solution with the fewest presses, and counts them.
// It may stop sooner, at a solution with no more presses than enough.
//
// The solutions are a coset of the binary linear code of quiet patterns, so
// this is minimum-distance decoding. Small nullities are searched exhaustively
// (exhaustive.go), and larger ones by parity classes (classsearch.go).
// Past the limits of that, only the exhaustive search is left.
func (s *solver) minimize(ctx context.Context, memory solvers.Bytes, lights grid, enough int) (int, error) {
	// Two dark columns in a row chase to a dark board, so a quiet pattern has at
	// least width/2 presses, and cannot shorten a solution with half as many.
	enough = max(enough, minPresses(lights), lights.width/4)

	nullity, cells := len(s.quiet), uint64(lights.height)*uint64(lights.width)
	if suitsClassSearch(nullity, cells) {
		// A large class search is slow to find its first solution, and any may be
		// enough. So about 1% of its time goes to trying some.
		if batches := uint64(1) << (nullity / 2) / cells / 32; batches > 0 {
			if _, err := s.searchExhaustively(ctx, memory, lights, enough, batches); err != nil {
				return 0, err
			}
		}
		if count, err := s.searchByClasses(ctx, memory, lights, enough); !errors.Is(err, errRankTooHigh) {
			return count, err
		}
	}
	return s.searchExhaustively(ctx, memory, lights, enough, allBatches)
}

// suitsClassSearch reports whether the search by parity classes can take a
// board, and would be quicker than the exhaustive one.
func suitsClassSearch(nullity int, cells uint64) bool {
	const setUpCost = 1 << 16 // of a class search, in cells that a batch reads in that time
	return batchBits < nullity && nullity <= 2*maxRank && cells <= maxCells &&
		cells > setUpCost>>(nullity-batchBits)
}

// startBounds returns the bounds that are known without a search. It sets
// presses to the solution that begins with start.
func (s *solver) startBounds(lights grid) bounds {
	s.chase(lights, s.start)
	return bounds{lower: minPresses(lights), upper: s.presses.count()}
}

// addQuiet adds to start the quiet patterns of the basis that are in a set.
func (s *solver) addQuiet(set uint64) {
	for ; set != 0; set &= set - 1 {
		s.start.add(s.quiet[bits.TrailingZeros64(set)])
	}
}
