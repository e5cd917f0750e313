package scheduler

import (
	"math"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"puzzleq/solvers"
)

// sleepers are puzzles that take a time on synctest's clock.
type sleepers struct {
	each time.Duration
	runs []atomic.Int32
	used atomic.Int64
	idle atomic.Int32

	onSolve func(*Slot)
}

func newSleepers(count int, each time.Duration) *sleepers {
	return &sleepers{each: each, runs: make([]atomic.Int32, count)}
}

func (w *sleepers) Solve(slot *Slot, index int) {
	w.runs[index].Add(1)
	if w.onSolve != nil {
		w.onSolve(slot)
	}
	time.Sleep(w.each)
	w.used.Add(int64(w.each))
}

func (w *sleepers) Idle() { w.idle.Add(1) }

const slots = 16

// simulate runs a test on a fake clock, and lets the running puzzles end after it.
func simulate(t *testing.T, test func(*Scheduler)) {
	t.Helper()
	synctest.Test(t, func(*testing.T) {
		s := New(slots, solvers.GiB, func() {})
		test(s)
		s.Clear()
		time.Sleep(time.Hour)
	})
}

func add(s *Scheduler, f *Flow, count int, each time.Duration) *sleepers {
	w := newSleepers(count, each)
	s.Add(f, NewTask(w, 0, count))
	return w
}

func addAlone(s *Scheduler, w *sleepers) *Task {
	task := NewTask(w, 0, 1)
	task.Alone = true
	s.Add(NewFlow(), task)
	return task
}

func weighted(s *Scheduler, weight int) *Flow {
	f := NewFlow()
	s.Describe(f, weight, 0)
	return f
}

// tick trims for a while as a worker would, and returns the excess.
func tick(s *Scheduler, period time.Duration) (excess []Excess) {
	for range period / Tick {
		time.Sleep(Tick)
		synctest.Wait()
		excess = append(excess, s.Trim(0)...)
	}
	return excess
}

func TestSlotTimeFollowsTheWeightsWhateverThePace(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		weights := []int{MinWeight, NormalWeight, NormalWeight, MaxWeight}
		var works []*sleepers
		for i, each := range []time.Duration{100 * time.Millisecond, 2 * time.Second, 10 * time.Millisecond, 100 * time.Millisecond} {
			works = append(works, add(s, weighted(s, weights[i]), 100_000, each))
		}
		const period = time.Minute
		time.Sleep(period)
		for i, w := range works {
			got, want := float64(w.used.Load())/float64(slots*period), float64(weights[i])/25
			if math.Abs(got/want-1) > 0.1 {
				t.Errorf("flow %d had %.3f of the slots, want %.3f", i, got, want)
			}
		}
	})
}

func TestANewcomerGetsItsShareAndNoMore(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		add(s, NewFlow(), 100_000, 100*time.Millisecond)
		time.Sleep(time.Minute)
		late := NewFlow()
		add(s, late, 100, time.Minute)
		time.Sleep(time.Second)
		if running := s.Load(late).Running; running < slots/2-1 || running > slots/2+1 {
			t.Errorf("it has %d of %d slots", running, slots)
		}
	})
}

func TestEachPuzzleRunsHereOrIsGivenAwayOnce(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		const count, each = 4096, 10 * time.Millisecond
		w := add(s, NewFlow(), count, each)
		excess := tick(s, time.Second)
		if len(excess) != 1 || excess[0].To != count {
			t.Fatalf("the excess is %+v", excess)
		}
		target := int(baseTarget * slots / each)
		if e := excess[0]; e.From > 2*target || e.PartSize < target*9/10 || e.PartSize > target*12/10 {
			t.Errorf("it kept %d puzzles and made parts of %d; the target is %d", e.From, e.PartSize, target)
		}
		for i := range w.runs {
			if kept := i < excess[0].From; (w.runs[i].Load() == 1) != kept {
				t.Fatalf("puzzle %d ran %d times", i, w.runs[i].Load())
			}
		}
		if w.idle.Load() != 1 {
			t.Errorf("Idle was called %d times", w.idle.Load())
		}
	})
}

func TestStalledSlotsGiveEverythingAwayAndFetchNothing(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		f := NewFlow()
		add(s, f, slots+1, time.Minute)
		if excess := tick(s, time.Second); len(excess) != 1 || excess[0].From != slots {
			t.Errorf("the excess is %+v", excess)
		}
		other := &Demand{Flow: NewFlow(), Backlog: true, PackSize: 1}
		if s.Plan([]*Demand{other}, 0); other.Packs != 0 {
			t.Errorf("it fetches %d packs", other.Packs)
		}
	})
}

func TestFetchingCoversTwoRoundTrips(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		const each = 10 * time.Millisecond
		f := NewFlow()
		add(s, f, 30*slots, each)
		time.Sleep(10 * each) // 200 ms of work is left
		fetched := func(roundTrip time.Duration) int {
			d := &Demand{Flow: f, Backlog: true, PackSize: 10 * slots}
			s.Plan([]*Demand{d}, roundTrip)
			return d.Packs
		}
		if near, far := fetched(time.Millisecond), fetched(150*time.Millisecond); near != 0 || far != 2 {
			t.Errorf("it fetches %d packs near the broker and %d far from it", near, far)
		}
	})
}

func TestAPuzzleThatMustRunAloneDoes(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		others := add(s, NewFlow(), 1000, time.Second)
		busy := 0
		alone := newSleepers(1, time.Second)
		alone.onSolve = func(*Slot) {
			time.Sleep(time.Second)
			busy = s.Busy()
		}
		addAlone(s, alone)
		time.Sleep(100 * time.Second)
		synctest.Wait()
		if busy != 1 || others.idle.Load() != 1 {
			t.Errorf("it ran on %d slots, and the others ended %d times", busy, others.idle.Load())
		}
	})
}

func TestWithdrawingAPuzzleThatWaitsToRunAloneFreesTheSlots(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		add(s, NewFlow(), 1, time.Minute)
		alone := addAlone(s, newSleepers(1, time.Second))
		add(s, NewFlow(), slots, time.Minute)
		before := s.Busy()
		if withdrawn := s.Withdraw(alone); before != 1 || !withdrawn || s.Busy() != slots {
			t.Errorf("%d slots were busy, and after a withdrawal (%t) %d are", before, withdrawn, s.Busy())
		}
	})
}

func TestASenderCannotExceedTheGreatestWeight(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		high := add(s, weighted(s, MaxWeight), 100_000, 100*time.Millisecond)
		higher := add(s, weighted(s, 100*MaxWeight), 100_000, 100*time.Millisecond)
		time.Sleep(10 * time.Second)
		if ratio := float64(higher.used.Load()) / float64(high.used.Load()); ratio > 1.1 {
			t.Errorf("it had %.1f times the slot time", ratio)
		}
	})
}

func TestAFlowThatWaitedForTheNetworkCatchesUp(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		const each = 10 * time.Millisecond
		steady, f := add(s, NewFlow(), 100_000, each), NewFlow()
		add(s, f, 1, each)
		time.Sleep(baseTarget)
		late := add(s, f, 100_000, each)
		time.Sleep(time.Minute)
		// The gap was worth baseTarget on every slot.
		if behind := time.Duration(steady.used.Load() - late.used.Load()); behind > slots*baseTarget/2 {
			t.Errorf("it is %s of slot time behind", behind)
		}
	})
}

func TestANewcomerGainsNothingFromTheTimeBeforeAnIdleSpell(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		const each = 100 * time.Millisecond
		f := NewFlow()
		add(s, f, 600*slots, each)
		time.Sleep(2 * time.Minute)
		add(s, NewFlow(), 100_000, each)
		add(s, f, 100_000, each)
		time.Sleep(10 * time.Second)
		if running := s.Load(f).Running; running < slots/4 {
			t.Errorf("the earlier flow has %d of %d slots", running, slots)
		}
	})
}

func TestThePaceFollowsTheLatestPuzzles(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		const slow = 100 * time.Millisecond
		f := NewFlow()
		add(s, f, 1000*slots, time.Millisecond)
		add(s, f, 1000*slots, slow)
		time.Sleep(10 * time.Second)
		if pace := s.Load(f).Pace; pace < slow/2 || pace > 2*slow {
			t.Errorf("the pace is %s, want about %s", pace, slow)
		}
	})
}
