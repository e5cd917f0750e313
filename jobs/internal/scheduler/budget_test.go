package scheduler

import (
	"context"
	"testing"
	"time"

	"puzzleq/solvers"
)

func TestPuzzlesThatRaiseTheirMemoryTakeTurns(t *testing.T) {
	simulate(t, func(s *Scheduler) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
		defer cancel()
		pool := s.all[0].Memory.budget.workSize
		w := newSleepers(2, time.Second)
		// Each holds half of the pool when it asks for all.
		w.onSolve = func(slot *Slot) {
			for _, need := range []solvers.Bytes{pool / 2, 2 * pool} {
				if granted, err := slot.Memory.Raise(ctx, need); err != nil || granted != min(need, pool) {
					t.Errorf("asking for %s of %s gave %s, %v", need, pool, granted, err)
				}
				time.Sleep(time.Second)
			}
		}
		s.Add(NewFlow(), NewTask(w, 0, 2))
		time.Sleep(4 * time.Second) // one ends after 3 seconds, and the other after 5
		first := s.Busy()
		if time.Sleep(2 * time.Second); first != 1 || s.Busy() != 0 {
			t.Errorf("%d puzzles ran after 4 seconds, and %d after 6", first, s.Busy())
		}
	})
}
