package battleship

import (
	"context"
	"iter"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"puzzleq/solvers"
)

// solveText takes a map from text to text, and reports whether it is solvable.
func solveText(text []byte, fleet solvers.Fleet) bool {
	_, detected := Kind{}.Detect(text)
	p, err := Kind{}.Parse(text, solvers.Options{Fleet: fleet})
	if !detected || err != nil {
		return false
	}
	_, err = p.Solve(context.Background(), solvers.BaseMemory)
	return err == nil
}

// compare times the solver and the plain memoised search on the same maps, and
// fails if they disagree. The baseline only looks for a layout: it is spared
// reading and printing.
func compare(b *testing.B, maps []grid) {
	b.Helper()
	texts, solvable := make([][]byte, len(maps)), make([]bool, len(maps))
	for i, g := range maps {
		texts[i] = []byte(g.String())
		solvable[i] = solveText(texts[i], nil)
	}
	plain := newOracle()
	run := func(name string, solve func(i int) bool) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				for i := range maps {
					if solve(i) != solvable[i] {
						b.Fatalf("the searches disagree on\n%s", maps[i])
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(maps)), "ns/map")
		})
	}
	run("ours", func(i int) bool { return solveText(texts[i], nil) })
	run("plain", func(i int) bool {
		plain.known = map[oracleState]bool{}
		return plain.fits(stateOf(maps[i], classicFleet))
	})
}

func BenchmarkRealLayouts(b *testing.B) {
	rng, maps := seeded(5), make([]grid, 4000)
	for i := range maps {
		maps[i] = gridOf(generate(b, rng, solvers.Shape{Lost: 1 + i%100}))
	}
	compare(b, maps)
}

func BenchmarkHalfWater(b *testing.B) {
	rng, maps := seeded(6), make([]grid, 20_000)
	for i := range maps {
		maps[i] = noise(rng, 50, 0)
	}
	compare(b, maps)
}

// An instance is a puzzle with the steps that the search takes on it. Climbing
// by steps rather than by time finds the same puzzles on any machine.
type instance struct {
	grid  grid
	fleet solvers.Fleet
	steps int64
}

func (s instance) measured() instance {
	s.steps = 0
	p, err := Kind{}.Parse([]byte(s.grid.String()), solvers.Options{Fleet: s.fleet})
	if err != nil {
		return s
	}
	if start, err := p.(*puzzle).reduce(); err == nil {
		var trial search
		trial.run(context.Background(), start, solvers.BaseMemory)
		s.steps = trial.steps
	}
	return s
}

// climb keeps each change that makes a puzzle no easier, and starts afresh when
// it is stuck. It returns the hardest puzzle found with a budget of steps.
func climb(budget int64, start func() instance, change func(instance) instance) (hardest instance) {
	const patience, stepsPerTrial = 1000, 20
	for budget > 0 {
		current := start().measured()
		for stuck := 0; stuck < patience && budget > 0; stuck++ {
			next := change(current).measured()
			budget -= next.steps + stepsPerTrial
			if next.steps > current.steps {
				stuck = 0
			}
			if next.steps >= current.steps {
				current = next
			}
		}
		if current.steps > hardest.steps {
			hardest = current
		}
	}
	return hardest
}

func (s instance) withOtherSquares(rng *rand.Rand) instance {
	for before := s.grid; s.grid == before || rng.IntN(3) == 0; {
		s.grid[rng.IntN(side)][rng.IntN(side)] = "  ..*"[rng.IntN(5)]
	}
	return s
}

// BenchmarkSlowestMap climbs for some seconds, and then times the map it found.
// There are two hills: maps short of room, and maps crowded with marks.
func BenchmarkSlowestMap(b *testing.B) {
	for _, hill := range []struct {
		name         string
		water, marks int
	}{{"water", 55, 0}, {"marks", 25, 14}} {
		b.Run(hill.name, func(b *testing.B) {
			rng := seeded(7)
			start := func() (s instance) {
				for s.steps <= firstBudget { // an easy map gives no slope to climb
					s = instance{grid: noise(rng, hill.water, hill.marks)}.measured()
				}
				return s
			}
			hardest := climb(60_000_000, start, func(s instance) instance { return s.withOtherSquares(rng) })
			b.Logf("%d steps on\n%s", hardest.steps, hardest.grid)
			compare(b, []grid{hardest.grid})
		})
	}
}

// BenchmarkSlowestFleet changes the fleet too as it climbs. It has no baseline:
// the plain search has no bound on room, which such fleets need.
func BenchmarkSlowestFleet(b *testing.B) {
	rng := seeded(8)
	hardest := climb(40_000_000,
		func() instance {
			longest := 2 + rng.IntN(maxLength-1)
			return instance{grid: noise(rng, rng.IntN(5), 0), fleet: randomFleet(rng, 100/(longest+3), longest)}
		},
		func(s instance) instance {
			if rng.IntN(3) > 0 {
				return s.withOtherSquares(rng)
			}
			s.fleet = slices.Clone(s.fleet)
			s.fleet[rng.IntN(len(s.fleet))] += rng.IntN(3) - 1
			s.fleet[rng.IntN(len(s.fleet))] += rng.IntN(3) - 1
			return s
		})
	b.Logf("%d steps for the fleet %s on\n%s", hardest.steps, hardest.fleet, hardest.grid)
	text := []byte(hardest.grid.String())
	for b.Loop() {
		solveText(text, hardest.fleet)
	}
}

// everyFleet yields each fleet whose ships have no more corners than the bay.
// The search refuses any other by counting.
func everyFleet() iter.Seq[solvers.Fleet] {
	return func(yield func(solvers.Fleet) bool) {
		var extend func(fleet solvers.Fleet, longest, corners int) bool
		extend = func(fleet solvers.Fleet, longest, corners int) bool {
			for length := 1; length <= longest && 2*(length+1) <= corners && len(fleet) < solvers.MaxShips; length++ {
				larger := append(slices.Clip(fleet), length)
				if !yield(larger) || !extend(larger, length, corners-2*(length+1)) {
					return false
				}
			}
			return true
		}
		extend(nil, maxLength, bay.corners().count())
	}
}

// BenchmarkEveryFleet decides each fleet there is on an empty bay.
func BenchmarkEveryFleet(b *testing.B) {
	var (
		slowest time.Duration
		fleets  = slices.Collect(everyFleet())
	)
	for b.Loop() {
		for _, fleet := range fleets {
			var s search
			empty, started := subproblem{ships: countShips(fleet), open: bay}, time.Now()
			result := s.run(b.Context(), empty, solvers.BaseMemory)
			slowest = max(slowest, time.Since(started))
			if result == fits && !isLayout(s.layout, empty) {
				b.Fatalf("a wrong layout for the fleet %s", fleet)
			}
		}
	}
	b.ReportMetric(float64(len(fleets)), "fleets")
	b.ReportMetric(float64(slowest), "ns/slowest")
}
