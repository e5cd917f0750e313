package lights

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"runtime"
	"slices"
	"strings"
	"testing"

	"puzzleq/solvers"
)

const (
	contestBoard    = "4 4\n 0 0 0 1\n0 0 1 1\n0 0 1 1\n0 1 1 1\n"
	unsolvableBoard = "5 5\n1 0 0 0 0\n0 0 0 0 0\n0 0 0 0 0\n0 0 0 0 0\n0 0 0 0 0\n"
)

func TestContestExampleGivesTheContestsPresses(t *testing.T) {
	out := solvers.Kinds{Kind{}}.Run(t.Context(), solvers.Request{Input: []byte(contestBoard)})
	if want := "2 4\n4 3\n"; out.Status != solvers.Solved || string(out.Output) != want {
		t.Errorf("got %s %q, want %q", out.Status, out.Output, want)
	}
}

// shortestByState makes every set of presses on a dark board. Both lights and
// presses are bit sets in row-major order.
func shortestByState(rows, columns int) map[uint]int {
	effects := make([]uint, 1<<(rows*columns))
	shortest := map[uint]int{0: 0}
	for presses := uint(1); presses < uint(len(effects)); presses++ {
		if lowest := presses & -presses; lowest != presses {
			effects[presses] = effects[lowest] ^ effects[presses^lowest]
		} else {
			b, cell := darkBoard(rows, columns), bits.TrailingZeros(presses)
			b.press(cell/columns, cell%columns)
			for i, light := range slices.Concat(b...) {
				effects[presses] |= uint(light) << i
			}
		}
		if known, ok := shortest[effects[presses]]; !ok || bits.OnesCount(presses) < known {
			shortest[effects[presses]] = bits.OnesCount(presses)
		}
	}
	return shortest
}

func TestEveryStateUpTo4x4AgreesWithBruteForce(t *testing.T) {
	for size := range 16 {
		rows, columns := size/4+1, size%4+1
		shortest := shortestByState(rows, columns)
		for state := range uint(1) << (rows * columns) {
			b := boardOf(rows, columns, func(row, column int) byte { return byte(state >> (row*columns + column) & 1) })
			if want, solvable := shortest[state]; !solvable {
				requireProof(t, b)
			} else if got := b.verify(t, mustSolve(t, b, solvers.Options{})); got != want {
				t.Fatalf("%d presses, want %d, for\n%s", got, want, b.text())
			}
		}
	}
}

// requireProof fails unless the board is called unsolvable with a sound proof.
func requireProof(t *testing.T, b plainBoard) {
	t.Helper()
	p := mustParse(t, b.text(), solvers.Options{})
	_, err := p.Solve(t.Context(), solvers.DefaultMemory)
	if _, ok := errors.AsType[*solvers.UnsolvableError](err); !ok {
		t.Fatalf("got %v, want no solution, for\n%.600s", err, b.text())
	}
	// The message may be cut short, so take the whole set from a solver.
	s := newSolver(p.lights.shape)
	if again := s.findStart(p.lights); again == nil || again.Error() != err.Error() {
		t.Fatalf("got %v and then %v", err, again)
	}
	set := slices.Collect(s.presses.cells())
	b.verifyProof(t, set)
	named := strings.Trim(fmt.Sprint(set[:min(len(set), listedLights)]), "[]")
	if !strings.Contains(err.Error(), fmt.Sprintf(" %d lights (%s", len(set), named)) {
		t.Fatalf("%q does not name the set %v", err, set)
	}
}

func TestShapesAroundWordEdgesAgreeWithElimination(t *testing.T) {
	rng := seeded(1)
	sides := []int{1, 2, 3, 5, 9, 17, 32, 33, 62, 63, 64, 65, 66, 127, 128, 129, 131, 191}
	var shapes [][2]int
	for _, rows := range sides {
		for _, columns := range sides {
			shapes = append(shapes, [2]int{rows, columns})
		}
	}
	for range 100 {
		shapes = append(shapes, [2]int{1 + rng.IntN(140), 1 + rng.IntN(140)})
	}
	for _, size := range shapes {
		b := randomBoard(rng, size[0], size[1])
		start, quiet := b.eliminate()
		if got := len(newSolver(shapeOf(size[0], size[1])).quiet); got != len(quiet) {
			t.Fatalf("%v: nullity %d, want %d", size, got, len(quiet))
		}
		if start == nil {
			requireProof(t, b)
			b = solvableBoard(rng, size[0], size[1])
		}
		got := b.verify(t, mustSolve(t, b, solvers.Options{}))
		if len(quiet) > 0 && len(quiet) <= 4 && got != b.fewest() {
			t.Fatalf("%v: %d presses, want %d", size, got, b.fewest())
		}
	}
}

func TestLongThinBoardsAreSolved(t *testing.T) {
	rng := seeded(2)
	for _, size := range [][2]int{{1, 100_001}, {100_001, 1}, {3, 10_001}, {10_001, 3}, {1000, 70}, {70, 1000}} {
		b := solvableBoard(rng, size[0], size[1])
		b.verify(t, mustSolve(t, b, solvers.Options{}))
	}
}

func TestNullitiesMatchOEISA159257(t *testing.T) {
	for i, want := range []int{0, 0, 0, 4, 2, 0, 0, 0, 8, 0, 6, 0, 0, 4, 0, 8, 2, 0, 16, 0} {
		if got := len(newSolver(shapeOf(i+1, i+1)).quiet); got != want {
			t.Errorf("side %d: nullity %d, want %d", i+1, got, want)
		}
	}
}

func TestUnsolvableReasonStatesTheProof(t *testing.T) {
	_, err := mustParse(t, []byte("1 2\n1 0\n"), solvers.Options{}).Solve(t.Context(), solvers.BaseMemory)
	want := "no solution: every press changes an even number of these 2 lights (1,1 1,2), and 1 of them is on"
	if err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestSolveAsksForTheMemoryThatItNeeds(t *testing.T) {
	b := solvableBoard(seeded(3), 104, 104) // singular, so that it also searches
	p, memory := mustParse(t, b.text(), solvers.Options{}), solvers.Bytes(0)
	for {
		answer, err := p.Solve(t.Context(), memory)
		if err == nil {
			b.verify(t, answer)
			if size := solvers.Bytes(cap(answer)); size > memory || cap(answer) > len(answer)+lineRoom {
				t.Errorf("an answer of %d bytes took %d, with %d allowed", len(answer), size, memory)
			}
			return
		}
		unfinished, ok := errors.AsType[*solvers.UnfinishedError](err)
		if !ok || unfinished.Need <= memory {
			t.Fatalf("with %d bytes: %#v", memory, err)
		}
		memory = unfinished.Need
	}
}

func ended(t *testing.T) context.Context {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	return ctx
}

func requireStopped(t *testing.T, err error) (progress string) {
	t.Helper()
	unfinished, ok := errors.AsType[*solvers.UnfinishedError](err)
	if !ok || unfinished.Need != 0 {
		t.Fatalf("got %#v, want a stop for the context", err)
	}
	return unfinished.Progress
}

func TestLargeAnswersStopWithTheContext(t *testing.T) {
	b := litBoard(700, 700)
	p := mustParse(t, b.text(), solvers.Options{})
	_, err := p.Solve(ended(t), solvers.BaseMemory)
	requireStopped(t, err)
	requireStopped(t, p.Check(ended(t), solvers.BaseMemory, mustSolve(t, b, solvers.Options{})))
}

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestThinBoardsTakeABitForEachLight(t *testing.T) {
	const length = 1 << 18
	for _, b := range []plainBoard{darkBoard(1, length), darkBoard(length, 1)} {
		text := b.text()
		got := allocated(func() {
			if _, err := mustParse(t, text, solvers.Options{}).Solve(t.Context(), solvers.BaseMemory); err != nil {
				t.Error(err)
			}
		})
		if got > length/2 {
			t.Errorf("%d x %d allocated %d bytes", len(b), len(b[0]), got)
		}
	}
}
