package status

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"puzzleq/jobs"
	"puzzleq/solvers"
)

// Totals are a queue's figures, summed.
type Totals struct {
	Workers, Troubled int
	Slots, Busy       int
	Active            int // batches that are neither finished nor cancelled
	Backlog, Problems int // their puzzles that are queued or running, and that did not pass
	WantedSlots       int
}

// Totals sums the view.
func (v View) Totals() (t Totals) {
	t.Workers = len(v.Workers)
	for _, worker := range v.Workers {
		t.Slots += worker.Concurrency
		t.Busy += worker.Busy
		if worker.Problem != "" {
			t.Troubled++
		}
	}
	var wanted float64
	for _, batch := range v.Batches {
		if active(batch) {
			t.Active++
			t.Backlog += batch.Total - batch.Done
			t.Problems += batch.Problems
			wanted += wantedSlots(batch)
		}
	}
	t.WantedSlots = int(math.Ceil(wanted))
	return t
}

func active(batch jobs.BatchStatus) bool {
	return batch.State != jobs.BatchFinished && batch.State != jobs.BatchCancelled
}

// wantedSlots is how many slots would finish a batch in a minute. It counts
// puzzles, not packs, so it does not matter how they were sent or whether a
// worker has split them. Until some finish, each may be slow and wants a slot.
func wantedSlots(batch jobs.BatchStatus) float64 {
	const within = time.Minute
	left := float64(batch.Total - batch.Done)
	if batch.Rate == 0 {
		return left
	}
	secondsEach := float64(max(batch.Busy, 1)) / batch.Rate
	return left * min(secondsEach/within.Seconds(), 1)
}

// Headline says in a few words what the queue is doing.
func (v View) Headline() string {
	switch t := v.Totals(); {
	case t.Backlog > 0:
		return fmt.Sprintf("%s to go in %s", solvers.Counted(t.Backlog, "puzzle"), batches(t.Active))
	case t.Active > 0:
		return batches(t.Active) + " open, nothing queued"
	case t.Workers == 0:
		return "No workers, nothing queued"
	case t.Busy > 0:
		return solvers.Counted(t.Busy, "puzzle") + " running"
	default:
		return "Idle, with " + solvers.Counted(t.Workers, "worker")
	}
}

// Alerts says what keeps the queue from its work.
func (v View) Alerts() (alerts []string) {
	t := v.Totals()
	if t.Workers == 0 && t.Backlog > 0 {
		alerts = append(alerts, fmt.Sprintf("no worker answers, with %s queued; start `worker` with the same NATS_URL and namespace", solvers.Counted(t.Backlog, "puzzle")))
	}
	for _, worker := range v.Workers {
		if worker.Problem != "" {
			alerts = append(alerts, fmt.Sprintf("%s cannot work; %s says: %s", solvers.Counted(t.Troubled, "worker"), worker.Name, worker.Problem))
			break
		}
	}
	for _, batch := range v.Batches {
		if batch.Silent && active(batch) {
			alerts = append(alerts, fmt.Sprintf("the submitter of %s is silent; workers delete its batch unless it returns", cmp.Or(batch.Label, string(batch.ID))))
			break
		}
	}
	if len(v.Paused) > 0 {
		pause := v.Paused[0]
		alerts = append(alerts, fmt.Sprintf("the consumer %s is paused until %s; its puzzles wait for `nats consumer resume`", pause.Consumer, pause.Until.Format(time.RFC3339)))
	}
	for _, store := range v.Stores {
		if store.Full {
			alerts = append(alerts, store.Stream+" is full; free a batch with `submit delete`, or raise the stream's limit")
		}
	}
	return alerts
}
