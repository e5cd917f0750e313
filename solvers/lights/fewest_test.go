package lights

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"

	"puzzleq/solvers"
)

var askFewest = solvers.Options{Fewest: true}

var long = flag.Bool("long", false, "compare the searches up to nullity 28, and solve 79 x 79")

// fewestForLitSquares is OEIS A075464, from side 1.
var fewestForLitSquares = []int{
	1, 4, 5, 4, 15, 28, 33, 40, 25, 44, 55, 72, 105,
	56, 117, 104, 147, 188, 141, 224, 245, 276, 231, 270, 353, 356,
	405, 416, 345, 376, 553, 428, 469, 520, 563, 600, 761, 772, 561,
	696, 891, 940, 953, 772, 1069, 1188, 971, 1096, 1165, 1220, 1317, 1256,
	1487, 1400, 1697, 1616, 1709, 1852, 1485, 1832, 1629, 1742, 2061, 1838, 1867,
	2244, 2015, 2448, 2233, 2484, 2311, 2592, 2705, 2758, 2965, 2992, 3055, 2980,
}

func TestFewestPressesMatchOEISA075464(t *testing.T) {
	for i, want := range fewestForLitSquares {
		b := litBoard(i+1, i+1)
		if got := b.verify(t, mustSolve(t, b, askFewest)); got != want {
			t.Errorf("side %d: %d presses, want %d", i+1, got, want)
		}
	}
}

func TestLitSquareOfSide79TakesTheDocumentedPresses(t *testing.T) {
	if !*long {
		t.Skip("needs -long")
	}
	b := litBoard(79, 79)
	if got := b.verify(t, mustSolve(t, b, askFewest)); got != 2629 {
		t.Errorf("%d presses, want 2629", got)
	}
}

func TestFewestAgreesWithTryingEverySolution(t *testing.T) {
	rng, tried := seeded(6), map[bool]int{}
	for rows := 1; rows <= 72; rows++ {
		for columns := 1; columns <= 17; columns++ {
			nullity := len(newSolver(shapeOf(rows, columns)).quiet)
			if nullity < 5 || nullity > 11 {
				continue
			}
			// Up to 256 solutions, the fewest presses need no asking.
			asked := nullity > 8
			tried[asked]++
			b := solvableBoard(rng, rows, columns)
			if got, want := b.verify(t, mustSolve(t, b, solvers.Options{Fewest: asked})), b.fewest(); got != want {
				t.Errorf("%d x %d: %d presses, want %d", rows, columns, got, want)
			}
		}
	}
	if tried[false] < 10 || tried[true] < 5 {
		t.Errorf("too few shapes were tried: %v", tried)
	}
}

// A countdown is a context that ends once it has been polled some number of times.
type countdown struct {
	context.Context //nolint:containedctx // it is a context
	polls           int
}

func (c *countdown) Err() error {
	if c.polls--; c.polls < 0 {
		return context.Canceled
	}
	return nil
}

func parseBounds(t *testing.T, progress string) (b bounds) {
	t.Helper()
	if _, err := fmt.Sscanf(progress, "the shortest answer has %d to %d presses", &b.lower, &b.upper); err != nil {
		t.Fatalf("%q: %v", progress, err)
	}
	return b
}

func TestSearchStoppedAtAnyPointGivesTrueBounds(t *testing.T) {
	for name, b := range map[string]plainBoard{
		"exhaustive":     solvableBoard(seeded(10), 12, 62),
		"classes":        solvableBoard(seeded(10), 30, 30),
		"both":           litBoard(39, 39),
		"several rounds": tiedBoard(seeded(7), 19, 39, 5),
	} {
		p, fewest := mustParse(t, b.text(), askFewest), b.verify(t, mustSolve(t, b, askFewest))
		var last bounds
		for polls := 0; ; polls += 1 + polls/8 {
			ctx := &countdown{t.Context(), polls}
			answer, err := p.Solve(ctx, solvers.BaseMemory)
			if err == nil {
				if got := b.verify(t, answer); got != fewest {
					t.Errorf("%s: %d presses after %d polls, want %d", name, got, polls, fewest)
				}
				break
			}
			last = parseBounds(t, requireStopped(t, err))
			if answer != nil || last.lower > fewest || last.upper < fewest || ctx.polls < -2 {
				t.Fatalf("%s: after %d polls and %d more, bounds %v around %d", name, polls, -ctx.polls, last, fewest)
			}
		}
		if last.lower < 1 || name != "exhaustive" && last.lower <= minPresses(p.lights) {
			t.Errorf("%s: the search did not raise the lower bound of %v", name, last)
		}
	}
}

func TestSearchStaysWithinTheMemoryThatItAsksFor(t *testing.T) {
	for name, c := range map[string]struct {
		board    plainBoard
		requests int
	}{
		"a batch, a tile and a round": {solvableBoard(seeded(11), 61, 61), 3},
		"a large tile and a round":    {solvableBoard(seeded(11), 398, 512), 2},
		"a tile and two rounds":       {tiedBoard(seeded(7), 30, 61, 5), 3},
	} {
		p, want := mustParse(t, c.board.text(), askFewest), mustSolve(t, c.board, askFewest)
		for memory, requests := solverBytes(p.lights.shape), 0; ; requests++ {
			var answer []byte
			var err error
			const fixedCost = 64 * solvers.KiB
			if used := solvers.Bytes(allocated(func() { answer, err = p.Solve(t.Context(), memory) })); used > memory+fixedCost+solvers.Bytes(len(answer)) {
				t.Errorf("%s: allocated %s of %s", name, used, memory)
			}
			if err == nil {
				if !bytes.Equal(answer, want) {
					t.Errorf("%s: the answer depends on the memory", name)
				}
				if requests != c.requests {
					t.Errorf("%s: %d requests for memory, want %d", name, requests, c.requests)
				}
				break
			}
			unfinished, ok := errors.AsType[*solvers.UnfinishedError](err)
			if !ok || unfinished.Need <= memory {
				t.Fatalf("%s: with %s: %#v", name, memory, err)
			}
			memory = unfinished.Need
		}
	}
}

func TestCheckTellsTheShortestAnswerFromTheNext(t *testing.T) {
	for _, side := range []int{19, 39, 47} {
		b := solvableBoard(seeded(12), side, side)
		p, shortest := mustParse(t, b.text(), askFewest), mustSolve(t, b, askFewest)
		requireStopped(t, p.Check(ended(t), solvers.BaseMemory, shortest))
		if err := p.Check(t.Context(), solvers.BaseMemory, shortest); err != nil {
			t.Errorf("side %d: %v", side, err)
		}
		listed := b.verify(t, shortest) + 2
		err := p.Check(t.Context(), solvers.BaseMemory, append(shortest, "1 1\n1 1\n"...))
		if want := fmt.Sprintf("%d presses listed, but it can be done in ", listed); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("side %d: got %v, want %s", side, err, want)
		}
	}
}

func TestCheckRefutesALongAnswerBeforeALargeSearch(t *testing.T) {
	for _, side := range []int{79, 123} { // nullities 64 and 80
		b := solvableBoard(seeded(13), side, side)
		err := mustParse(t, b.text(), askFewest).Check(&countdown{t.Context(), 100}, solvers.BaseMemory, mustSolve(t, b, solvers.Options{}))
		if _, ok := errors.AsType[*solvers.WrongError](err); !ok {
			t.Errorf("side %d: got %v, want a shorter answer", side, err)
		}
	}
}

func TestSearchEndsOnceABoundProvesItsBest(t *testing.T) {
	const side = 61 // 2^40 solutions
	few, apart := darkBoard(side, side), darkBoard(side, side)
	for column := 1; column <= 15; column++ {
		few.press(0, column)
	}
	for i := range 100 {
		apart.press(1+3*(i/10), 1+3*(i%10))
	}
	for want, b := range map[int]plainBoard{0: darkBoard(side, side), 15: few, 100: apart} {
		if got := b.verify(t, mustSolve(t, b, askFewest)); got != want {
			t.Errorf("%d presses, want %d", got, want)
		}
	}
}

func TestRecycledSolversGiveTheSameAnswers(t *testing.T) {
	rng := seeded(7)
	b := solvableBoard(rng, 16, 16)
	want := mustSolve(t, b, solvers.Options{})
	for range 20 {
		// Leave solvers behind in each state: stopped, refuted and finished.
		for _, other := range []plainBoard{solvableBoard(rng, 16, 16), randomBoard(rng, 16, 16)} {
			_, _ = mustParse(t, other.text(), askFewest).Solve(ended(t), solvers.BaseMemory)
			if got := mustSolve(t, b, solvers.Options{}); !bytes.Equal(got, want) {
				t.Fatalf("got %q, and before that %q", got, want)
			}
		}
	}
}

func TestARecycledSolverTakesEveryWidth(t *testing.T) {
	rng := seeded(18)
	for _, rows := range []int{1, 5, 11, wordBits} {
		for _, i := range rng.Perm(2 * wordBits) { // each width twice
			b := solvableBoard(rng, rows, 1+i%wordBits)
			b.verify(t, mustSolve(t, b, solvers.Options{}))
		}
	}
}
