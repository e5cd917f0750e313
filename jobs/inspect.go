package jobs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"puzzleq/jobs/internal/client"
	"puzzleq/jobs/internal/store"
)

// Status reads the queue, and listens a moment for its workers. It changes
// nothing. A client remembers finished batches for half a minute, so repeated
// calls cost the broker little.
func (c *Client) Status(ctx context.Context) (Status, error) {
	snap, err := c.client.Snapshot(ctx, "", &c.finished)
	if err != nil {
		return Status{}, err
	}
	status := Status{Time: snap.Time.UTC(), Workers: []WorkerStatus{}, Running: runningIn(snap)}
	for _, report := range snap.Workers {
		status.Workers = append(status.Workers, workerStatus(report))
		if status.Paused == nil { // every worker has the same list
			for _, pause := range report.Paused {
				status.Paused = append(status.Paused, Pause{Consumer: pause.Source.String(), Until: pause.Until.UTC()})
			}
		}
	}
	slices.SortFunc(status.Workers, func(a, b WorkerStatus) int { return cmp.Compare(a.Name, b.Name) })
	for _, usage := range []store.Usage{snap.Jobs, snap.Inputs, snap.Results, snap.Batches} {
		status.Stores = append(status.Stores, StoreStatus(usage))
	}
	status.Lanes, status.Batches = backlogIn(snap)
	return status, nil
}

// Inspect is Status for one batch. It fails with [ErrUnknownBatch].
func (c *Client) Inspect(ctx context.Context, id BatchID) (BatchDetail, error) {
	record, err := c.client.Record(ctx, id)
	if err != nil {
		return BatchDetail{}, err
	}
	snap, err := c.client.Snapshot(ctx, id, nil)
	if err != nil {
		return BatchDetail{}, err
	}
	snap.Records = map[BatchID]store.Record{id: record}
	_, batches := backlogIn(snap)
	detail := BatchDetail{BatchStatus: batches[0], Time: snap.Time.UTC(), Running: runningIn(snap), FirstProblems: []Problem{}}
	problems, err := c.client.FirstProblems(ctx, id, record)
	for _, problem := range problems {
		detail.FirstProblems = append(detail.FirstProblems, Problem(problem))
	}
	return detail, err
}

// Size returns the number of puzzles in a batch, or [ErrUnknownBatch].
func (c *Client) Size(ctx context.Context, id BatchID) (int, error) {
	record, err := c.client.Record(ctx, id)
	return record.Total, err
}

func workerStatus(r store.Report) WorkerStatus {
	return WorkerStatus{
		Name: r.Name, Version: r.Version, Busy: r.Busy, Concurrency: r.Concurrency, Puzzles: r.Puzzles,
		Stopping: r.Stopping, Problem: r.Problem,
	}
}

func runningIn(snap client.Snapshot) []RunningPuzzle {
	running := []RunningPuzzle{}
	for _, report := range snap.Workers {
		for _, p := range report.Running {
			running = append(running, RunningPuzzle{Batch: p.Batch, Name: p.Name, Worker: report.Name, Seconds: p.Seconds})
		}
	}
	slices.SortFunc(running, func(a, b RunningPuzzle) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return running
}

// A backlog counts the packs in the queue, and their unsettled puzzles.
type backlog struct{ packs, puzzles int }

// An effort is the workers' part in one batch.
type effort struct {
	busy    int
	rate    float64
	longest float64 // the seconds of its oldest running puzzle
}

func backlogIn(snap client.Snapshot) (lanes []LaneStatus, batches []BatchStatus) {
	byLane, byBatch := map[Lane]backlog{}, map[BatchID]backlog{}
	add := func(a store.Address, packs, puzzles int) {
		byLane[a.Lane] = backlog{byLane[a.Lane].packs + packs, byLane[a.Lane].puzzles + puzzles}
		byBatch[a.Batch] = backlog{byBatch[a.Batch].packs + packs, byBatch[a.Batch].puzzles + puzzles}
	}
	for address, packs := range snap.Queued {
		add(address, packs, packs*address.Count)
	}
	efforts := map[BatchID]effort{}
	for _, report := range snap.Workers {
		for _, address := range report.Settled {
			add(address, 0, -address.Count)
		}
		for _, b := range report.Batches {
			e := efforts[b.Batch]
			efforts[b.Batch] = effort{e.busy + b.Busy, e.rate + b.Rate, e.longest}
		}
		for _, p := range report.Running {
			e := efforts[p.Batch]
			efforts[p.Batch] = effort{e.busy, e.rate, max(e.longest, p.Seconds)}
		}
	}
	for _, lane := range store.Lanes() {
		lanes = append(lanes, LaneStatus{Lane: lane, Packs: byLane[lane].packs, Puzzles: max(byLane[lane].puzzles, byLane[lane].packs)})
	}
	batches = []BatchStatus{}
	for id := range snap.Records {
		batches = append(batches, batchStatus(snap, id, byBatch[id], efforts[id]))
	}
	slices.SortFunc(batches, func(a, b BatchStatus) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID)) })
	return lanes, batches
}

func batchStatus(snap client.Snapshot, id BatchID, queued backlog, work effort) BatchStatus {
	const silence = 15 * time.Second // a client may write as seldom as every 10
	record := snap.Records[id]
	left := min(max(queued.puzzles, queued.packs), record.Total)
	batch := BatchStatus{
		ID: id, Total: record.Total, Done: record.Total - left, Expires: record.Expires,
		Label: record.Label, Sender: record.Sender, Priority: Priority(record.Priority).orNormal(), Started: record.Started,
		AllSent: record.AllSent || record.State == store.Sealed,
		Silent:  record.State == store.Open && snap.Time.Sub(record.Written) > silence,
	}
	batch.Problems = max(record.Problems, min(snap.Problems[id], batch.Total))
	if queued.packs > 0 || !batch.AllSent {
		batch.Busy, batch.Rate = work.busy, work.rate
	}
	// The pace of the others says nothing of last puzzles that have far outrun it.
	if left <= work.busy && work.longest*work.rate > 2*float64(work.busy) {
		batch.Rate = 0
	}
	if batch.Rate > 0 {
		batch.SecondsLeft = float64(left) / batch.Rate
	}
	switch {
	case record.Cancelled:
		batch.State = BatchCancelled
	case !record.Detached:
		batch.State = BatchWaiting
	case record.State == store.Open:
		batch.State = BatchSending
	case queued.packs > 0:
		batch.State = BatchDetached
	default:
		batch.State = BatchFinished
	}
	return batch
}
