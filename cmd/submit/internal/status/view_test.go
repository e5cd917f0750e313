package status

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"puzzleq/jobs"
)

func TestWantedSlotsFollowTheWorkLeft(t *testing.T) {
	for name, c := range map[string]struct {
		batch jobs.BatchStatus
		want  int
	}{
		"no pace yet":       {jobs.BatchStatus{Total: 40}, 40},
		"many quick":        {jobs.BatchStatus{Total: 100_000, Busy: 2, Rate: 50_000}, 1},
		"a second each":     {jobs.BatchStatus{Total: 700, Done: 100, Busy: 2, Rate: 2}, 10},
		"ten minutes each":  {jobs.BatchStatus{Total: 5, Busy: 2, Rate: 2.0 / 600}, 5},
		"between two packs": {jobs.BatchStatus{Total: 600, Rate: 1}, 10},
		"cancelled":         {jobs.BatchStatus{Total: 40, State: jobs.BatchCancelled}, 0},
	} {
		view := View{Batches: []jobs.BatchStatus{c.batch}}
		if got := view.Totals().WantedSlots; got != c.want {
			t.Errorf("%s: %d slots, want %d", name, got, c.want)
		}
	}
}

func TestThroughputCountsOnlyWhatWasSeen(t *testing.T) {
	var view View
	now := time.Now()
	poll := func(after time.Duration, puzzles ...uint64) {
		var status jobs.Status
		for i, count := range puzzles {
			status.Workers = append(status.Workers, jobs.WorkerStatus{Name: fmt.Sprint(i), Puzzles: count})
		}
		now = now.Add(after)
		view = view.next(status, now)
	}
	poll(0, 1000)
	poll(2*time.Second, 1020, 5000) // one joins with a count of its own
	poll(2*time.Second, 5, 5020)    // one restarts
	if got := view.Rate(); got != 10 {
		t.Errorf("the rate is %v, want 10", got)
	}
	poll(time.Minute, 9000, 9000)
	if mean, known := view.history.mean(now.Add(-time.Minute), now); known {
		t.Errorf("an outage is charted as %+v", mean)
	}
	poll(historySpan)
	if len(view.history) != 0 {
		t.Errorf("the history keeps %+v", view.history)
	}
}

func TestTimeLeftIsSteadyAndEndsWithTheWork(t *testing.T) {
	var view View
	poll := func(rate float64) jobs.BatchStatus {
		view = view.next(jobs.Status{Workers: make([]jobs.WorkerStatus, 1), Batches: []jobs.BatchStatus{{ID: "a", Total: 100, Rate: rate}}}, time.Now())
		return view.Batches[0]
	}
	poll(0)
	poll(2)
	if batch := poll(0); batch.Rate != 1 || batch.SecondsLeft != 100 {
		t.Errorf("after a poll without a slot, the batch is %+v", batch)
	}
	for range 10 {
		poll(0)
	}
	if batch := poll(0); batch.Rate != 0 || batch.SecondsLeft != 0 {
		t.Errorf("long without a slot, the batch is %+v", batch)
	}
}

func TestALargeFleetFitsTheScreenWithItsTroublesFirst(t *testing.T) {
	var view View
	for i := range 1000 {
		view.Batches = append(view.Batches, jobs.BatchStatus{ID: jobs.BatchID(fmt.Sprint("b", i)), Total: 2, AllSent: true})
	}
	for i := range 200 {
		view.Workers = append(view.Workers, jobs.WorkerStatus{Name: fmt.Sprint("w", i), Busy: 1})
		view.Running = append(view.Running, jobs.RunningPuzzle{Batch: "b1"})
	}
	view.Batches[900].Busy, view.Workers[150].Problem = 1, "disk\nfull"
	for _, lines := range []int{20, 24, 60} {
		screen := view.Screen(lines)
		if got := strings.Count(screen, "\n"); got != lines {
			t.Errorf("%d lines for a screen of %d:\n%s", got, lines, screen)
		}
		for _, want := range []string{"BATCH\nb900 ", "NOTE\nw150 ", `w150 says: disk\nfull`, " more\n"} {
			if !strings.Contains(screen, want) {
				t.Errorf("no %q in:\n%s", want, screen)
			}
		}
	}
}

func TestAViewGoesStaleWhileTheBrokerIsSilent(t *testing.T) {
	w := &Watcher{connected: func() bool { return true }, latest: View{Taken: time.Now()}}
	if notice := w.View().Notice(); notice != "" {
		t.Errorf("a fresh view says %q", notice)
	}
	w.latest.Taken = time.Now().Add(-time.Hour)
	if notice := w.View().Notice(); notice != "the broker does not answer; these figures are 1h00m old" {
		t.Errorf("an old view says %q", notice)
	}
}
