package peg

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"puzzleq/solvers"
)

// In the least memory the table forgets most positions and the beam is narrow.
func TestLongSearchesAgreeWithOracleInAnyMemory(t *testing.T) {
	t.Parallel()
	rng := seeded(5)
	for long := 0; long < 8; {
		g := []grid{english, diamond, rectangle(3, 12), french}[long%4].scattered(rng, 17)
		s := parse(t, g.String()).shape
		play := func(ctx context.Context, memory solvers.Bytes) (left int, err error) {
			search := search{shape: s, ctx: ctx, memory: memory, noMoreMemory: true}
			err = search.solveRegion(g.pegSet(), s.holes)
			return g.pegs() - search.best.length, err
		}
		if _, err := play(&pollCounter{Context: t.Context(), left: 2 * pausesPerRound}, minSearchMemory); err == nil {
			continue
		}
		long++
		roomy, _ := play(t.Context(), solvers.BaseMemory)
		cramped, _ := play(t.Context(), minSearchMemory)
		if want := byOracle(g); roomy != want || cramped != want {
			t.Fatalf("got %d pegs, and %d in the least memory, want %d for\n%s", roomy, cramped, want, g)
		}
	}
}

// A pollCounter is a context that ends once it has been asked so many times.
type pollCounter struct {
	context.Context
	left int
}

func (c *pollCounter) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

// endless is a board whose proof is far beyond any test's patience. Its rooms
// multiply each other's positions, and its best play leaves too many pegs for
// the smaller endings to be listed.
var endless = gridOf("ooo#ooo#ooo#ooo .ooo.ooo.ooo.oo ooo#ooo#ooo#ooo o.o#o.o#o.o#o.o ooo#ooo#ooo#ooo")

// slowScattered keeps every method busy for seconds.
var slowScattered = rectangle(8, 8).with(0x8f0b91853e65d1c8)

// The depth-first search alone does not finish these in so few pauses.
func TestBranchAndCutEndsLongProofsEarly(t *testing.T) {
	t.Parallel()
	for _, g := range []grid{diamond.with(0x17feb8dbfdf), diamond.with(0x1bef57fb76f), wiegleb.with(0x15debf7def5d)} {
		if _, err := parse(t, g.String()).Solve(&pollCounter{Context: t.Context(), left: 2000}, solvers.BaseMemory); err != nil {
			t.Errorf("%v for\n%s", err, g)
		}
	}
}

// One turn of branch and cut costs more than all the narrow beams together.
func TestClassicStartsAreSolvedBeforeBranchAndCutBegins(t *testing.T) {
	for _, c := range classics() {
		for _, g := range c.starts() {
			shape := parse(t, g.String()).shape
			s := search{
				shape: shape, ctx: t.Context(), memory: solvers.BaseMemory, visitsLeft: visitsPerPause,
				start: shape.position(g.pegSet()), region: shape.holes, enough: g.pegs() - c.fewest(g),
			}
			s.visit(s.start, s.open(s.start), lineSet{}, 0)
			s.prover.close()
			if s.best.length != s.enough || s.prover != nil && s.prover.branchAndCut != nil {
				t.Errorf("%d of %d jumps after %d pauses, for\n%s", s.best.length, s.enough, s.prover.pauses, g)
			}
		}
	}
}

func TestStoppedSearchReportsMoreThanTheClassBound(t *testing.T) {
	t.Parallel()
	g := wiegleb.with(0x1f587f789775)
	p := parse(t, g.String())
	_, err := p.Solve(&pollCounter{Context: t.Context(), left: 500}, solvers.BaseMemory)
	unfinished, ok := errors.AsType[*solvers.UnfinishedError](err)
	if !ok {
		t.Fatalf("got %v", err)
	}
	var least, most int
	_, err = fmt.Sscanf(unfinished.Progress, "board 1: %d to %d pegs remain", &least, &most)
	if err != nil || least <= p.shape.classBound(g.pegSet(), p.shape.holes) || least >= most {
		t.Errorf("got %q", unfinished.Progress)
	}
}

func TestStoppedSearchReportsBoundsAndNoAnswer(t *testing.T) {
	t.Parallel()
	for polls := 0; polls < 400; polls += 1 + polls/4 {
		p := parse(t, fileOf(contest, contest.fullBut(1)))
		answer, err := p.Solve(&pollCounter{Context: t.Context(), left: polls}, solvers.BaseMemory)
		unfinished, ok := errors.AsType[*solvers.UnfinishedError](err)
		if answer != nil || !ok || unfinished.Need != 0 || !strings.HasPrefix(unfinished.Progress, "board 2: 1 to ") {
			t.Fatalf("after %d polls got %q, %v", polls, answer, err)
		}
	}
}

func TestManyEasyBoardsStopWithTheirContext(t *testing.T) {
	p := parse(t, fileOf(slices.Repeat([]grid{contest}, 1000)...))
	if _, err := p.Solve(&pollCounter{Context: t.Context()}, solvers.BaseMemory); err == nil {
		t.Error("Solve ignored its context")
	}
}

func TestTimeoutNamesItsBounds(t *testing.T) {
	t.Parallel()
	out := run(solvers.Request{Input: []byte(endless.String()), Options: solvers.Options{Timeout: 20 * time.Millisecond}})
	if out.Status != solvers.Timeout || out.Output != nil || !strings.Contains(out.Reason, "pegs remain") {
		t.Errorf("got %+v", out)
	}
}

// A heapWatcher is a context that notes the most live memory at some of its polls.
type heapWatcher struct {
	context.Context
	polls int
	peak  solvers.Bytes
}

func liveMemory() solvers.Bytes {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return solvers.Bytes(stats.HeapAlloc + stats.StackInuse)
}

func (w *heapWatcher) Err() error {
	if w.polls++; w.polls%64 == 0 {
		w.peak = max(w.peak, liveMemory())
	}
	return nil
}

func TestSearchAsksForMemoryRatherThanExceedIt(t *testing.T) {
	p, memory := parse(t, slowScattered.String()), minSearchMemory+solvers.MiB
	before, watcher := liveMemory(), &heapWatcher{Context: t.Context()}
	_, err := p.Solve(watcher, memory)
	if used := watcher.peak - before; used > memory || used < memory/4 {
		t.Errorf("used %s of %s", used, memory)
	}
	if unfinished, ok := errors.AsType[*solvers.UnfinishedError](err); !ok || unfinished.Need <= maxTableSize {
		t.Errorf("got %#v, want a request for memory", err)
	}
}

func TestSearchMakesDoWithLessMemoryThanItAskedFor(t *testing.T) {
	t.Parallel()
	p := parse(t, fileOf(contest.with(0b11), contest.fullBut(1)))
	_, err := p.Solve(t.Context(), minSearchMemory+solvers.KiB)
	if unfinished, ok := errors.AsType[*solvers.UnfinishedError](err); !ok || unfinished.Need <= 6*solvers.MiB {
		t.Fatalf("got %v, want a request for memory", err)
	}
	if answer, err := p.Solve(t.Context(), 6*solvers.MiB); string(answer) != "1 1\n2 30\n" {
		t.Errorf("got %q, %v", answer, err)
	}
}

func TestStoppedSearchLeavesNoGoroutine(t *testing.T) {
	const searches = 10
	before := runtime.NumGoroutine()
	for range searches {
		_, err := parse(t, slowScattered.String()).Solve(&pollCounter{Context: t.Context(), left: 2 * pausesPerRound}, solvers.BaseMemory)
		if err == nil {
			t.Fatal("the search finished")
		}
	}
	if after := runtime.NumGoroutine(); after >= before+searches/2 {
		t.Errorf("%d goroutines became %d", before, after)
	}
}

func TestLongAnswerCountsAsMemory(t *testing.T) {
	p := parse(t, fileOf(slices.Repeat([]grid{contest.with(0b11)}, 1000)...))
	_, err := p.Solve(t.Context(), minSearchMemory)
	unfinished, ok := errors.AsType[*solvers.UnfinishedError](err)
	if !ok {
		t.Fatalf("got %v, want a request for memory", err)
	}
	if answer, err := p.Solve(t.Context(), unfinished.Need); string(answer) != strings.Repeat("1 1\n", 1000) {
		t.Errorf("got %.20q, %v", answer, err)
	}
}

func TestVisitedSetKeepsItsPositionsAsItGrows(t *testing.T) {
	rng, v := seeded(6), newVisitedSet()
	positions := make([]holeSet, 200)
	for i := range positions {
		if positions[i] = holeSet(rng.Uint64()); !v.add(positions[i]) {
			t.Fatalf("invented %x", positions[i])
		}
	}
	for range 4 {
		if err := v.grow(t.Context()); err != nil {
			t.Fatal(err)
		}
		if i := slices.IndexFunc(positions, v.add); i >= 0 {
			t.Fatalf("lost %x", positions[i])
		}
	}
}
