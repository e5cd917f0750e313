package solvers

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
)

// A HardGenerator is a [Kind] that can make tests to catch faulty programs.
type HardGenerator interface {
	// GenerateHard returns test n, from 0, of an endless series: first the edge
	// cases, then puzzles aimed at each usual mistake in turn. Each is solvable
	// and within the contest's limits. Of the shape, only Fleet is read.
	GenerateHard(rng *rand.Rand, n int, shape Shape) ([]byte, error)
}

// HardTests yields a kind's hard tests for a seed, with no two alike. It ends
// only with an error.
func HardTests(kind Kind, seed uint64, shape Shape) iter.Seq2[[]byte, error] {
	const maxRepeats = 1000
	return func(yield func([]byte, error) bool) {
		generator, ok := kind.(HardGenerator)
		if !ok {
			yield(nil, fmt.Errorf("%s has no hard tests", kind.Name()))
			return
		}
		seen := map[[sha256.Size]byte]bool{}
		for n, repeats := 0, 0; repeats < maxRepeats; n++ {
			text, err := generator.GenerateHard(rand.New(rand.NewPCG(seed, uint64(n))), n, shape)
			digest := sha256.Sum256(text)
			if err == nil && seen[digest] {
				repeats++
				continue
			}
			seen[digest], repeats = true, 0
			if !yield(text, err) || err != nil {
				return
			}
		}
		yield(nil, errors.New("no more distinct tests can be found"))
	}
}
