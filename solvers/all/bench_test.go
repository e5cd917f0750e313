package all

import (
	"math/rand/v2"
	"testing"

	"puzzleq/solvers"
)

// contestPuzzles takes the kinds in turn, with the sizes that a contest sets.
func contestPuzzles(tb testing.TB, kinds solvers.Kinds, count int) [][]byte {
	tb.Helper()
	rng := rand.New(rand.NewPCG(1, 0))
	inputs := make([][]byte, count)
	for i := range inputs {
		var err error
		if inputs[i], err = kinds[i%len(kinds)].Generate(rng, solvers.Shape{Boards: 1 + rng.IntN(5)}); err != nil {
			tb.Fatal(err)
		}
	}
	return inputs
}

// BenchmarkContestPuzzles takes small files from bytes to outcome. They are too
// many for the processor to learn their branches.
func BenchmarkContestPuzzles(b *testing.B) {
	kinds := Kinds()
	bench := func(name string, of solvers.Kinds) {
		b.Run(name, func(b *testing.B) {
			inputs := contestPuzzles(b, of, 30_000)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if out := kinds.Run(b.Context(), solvers.Request{Input: inputs[i%len(inputs)]}); out.Status != solvers.Solved {
					b.Fatalf("%s: %s", out.Status, out.Reason)
				}
			}
		})
	}
	bench("mix", kinds)
	for _, kind := range kinds {
		bench(string(kind.Name()), solvers.Kinds{kind})
	}
}
