package scheduler

import (
	"slices"
	"testing"
	"time"
)

// packs returns how many packs of one puzzle each flow should fetch.
func packs(s *Scheduler, flows ...*Flow) (counts []int) {
	var demands []*Demand
	for _, f := range flows {
		demands = append(demands, &Demand{Flow: f, Backlog: true, PackSize: 1})
	}
	s.Plan(slices.Clone(demands), 0)
	for _, d := range demands {
		counts = append(counts, d.Packs)
	}
	return counts
}

func TestFetchingGoesToTheLeastServed(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		served, waiting := NewFlow(), NewFlow()
		add(s, served, slots, time.Second)
		time.Sleep(2 * time.Second)
		add(s, NewFlow(), slots-1, time.Minute)
		// One slot is free, and one pack of the waiting flow is a long spell of work.
		s.Describe(waiting, 0, time.Minute)
		if got := packs(s, served, waiting); got[0] != 0 || got[1] != 1 {
			t.Errorf("the served flow fetches %d packs, and the waiting one %d", got[0], got[1])
		}
	})
}

func TestNothingMoreIsFetchedUntilAPuzzleHasEnded(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		f := NewFlow()
		add(s, f, slots+1, time.Minute)
		time.Sleep(time.Millisecond) // so far, its puzzles look quick
		if got := packs(s, f)[0]; got != 0 {
			t.Errorf("it fetches %d packs", got)
		}
	})
}

func TestAnotherWorkersPaceSizesTheFirstFetch(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		unknown, quick := NewFlow(), NewFlow()
		s.Describe(quick, 0, time.Millisecond)
		if few, many := packs(s, unknown)[0], packs(s, quick)[0]; few != slots || many < 10*slots {
			t.Errorf("it fetches %d puzzles of an unknown pace, and %d quick ones", few, many)
		}
	})
}

func TestNothingIsTrimmedWhileAFlowWarmsUp(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		add(s, NewFlow(), 4096, 10*time.Millisecond)
		if early, later := tick(s, warmUp), tick(s, Tick); len(early) != 0 || len(later) != 1 {
			t.Errorf("the excess is %+v, and a tick later %+v", early, later)
		}
	})
}

func TestAPauseOfTheProcessIsNoStall(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		add(s, NewFlow(), slots, time.Minute)
		time.Sleep(10 * time.Second) // with no tick
		paused := s.Stalled(0)
		if tick(s, time.Second); paused || !s.Stalled(0) {
			t.Errorf("stalled is %t after a pause, and %t after ticks", paused, s.Stalled(0))
		}
	})
}

func TestPinnedWorkIsNeverGivenAway(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		add(s, NewPinnedFlow(), 2*slots, time.Minute)
		if excess := append(tick(s, time.Second), s.Clear()...); len(excess) > 0 {
			t.Errorf("the excess is %+v", excess)
		}
	})
}

func TestAPuzzleThatMustRunAloneIsNotTrimmed(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		add(s, NewFlow(), slots, time.Minute)
		addAlone(s, newSleepers(1, time.Second))
		if excess := tick(s, time.Second); len(excess) > 0 {
			t.Errorf("the excess is %+v", excess)
		}
	})
}

func TestAPackOfSlowPuzzlesIsCutIntoBoundedParts(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		f := NewFlow()
		s.Describe(f, 0, time.Minute)
		add(s, f, 4096, time.Minute)
		excess := tick(s, warmUp+Tick)
		if len(excess) != 1 || (excess[0].To-excess[0].From)/excess[0].PartSize > maxParts {
			t.Errorf("the excess is %+v", excess)
		}
	})
}

func TestAShortBatchIsCutFiner(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		const each = 10 * time.Millisecond
		const target = int(baseTarget * slots / each)
		add(s, NewFlow(), 4*target, each)
		if excess := tick(s, time.Second); len(excess) != 1 || excess[0].PartSize > target/2 {
			t.Errorf("the excess is %+v; the target is %d", excess, target)
		}
	})
}

func TestPartsDoNotShrinkWithTheNumberOfBatches(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		const each = 10 * time.Millisecond
		flows := make([]*Flow, 100)
		for i := range flows {
			flows[i] = NewFlow()
			s.Describe(flows[i], 0, each)
		}
		packs(s, flows...)
		if got, least := s.Surplus(flows[0], nil, 1000, 0).PartSize, int(baseTarget*slots/each)/4; got < least {
			t.Errorf("a part has %d puzzles, want %d", got, least)
		}
	})
}
