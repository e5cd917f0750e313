package status

import (
	"cmp"
	"slices"
	"time"

	"puzzleq/jobs"
)

// A phase is what a batch is doing, as opposed to how it was sent.
type phase string

const (
	silent    phase = "silent"
	running   phase = "running"
	sending   phase = "sending"
	queued    phase = "queued"
	finished  phase = "finished"
	cancelled phase = "cancelled"
	ended     phase = "ended" // gone from the broker
)

// rank orders batches by how much an operator wants to see them.
func (p phase) rank() int {
	return slices.Index([]phase{silent, running, sending, queued, finished, cancelled, ended}, p)
}

// A batchRow is a batch as the tables and the page show it.
type batchRow struct {
	jobs.BatchStatus
	Phase phase
	Share float64 // of all the workers' slots
	Color int     // in the bar of shares; neighbours differ
	now   time.Time
}

func newBatchRow(batch jobs.BatchStatus, now time.Time, slots int) batchRow {
	row := batchRow{BatchStatus: batch, Share: share(batch.Busy, slots), now: now}
	switch done := batch.Done == batch.Total; {
	case batch.State == jobs.BatchCancelled:
		row.Phase = cancelled
	case batch.Silent:
		row.Phase = silent
	case done && batch.AllSent:
		row.Phase = finished
	case batch.Busy > 0 || batch.Rate > 0:
		row.Phase = running
	case done:
		row.Phase = sending
	default:
		row.Phase = queued
	}
	return row
}

// batchRows lists the unfinished batches, the oldest first, and then the
// others, the newest first.
func (v View) batchRows() []batchRow {
	const colors = 6
	slots := v.Totals().Slots
	rows := make([]batchRow, 0, len(v.Batches)+len(v.ended))
	for _, batch := range v.Batches {
		rows = append(rows, newBatchRow(batch, v.Time, slots))
	}
	slices.SortStableFunc(rows, func(a, b batchRow) int {
		if a.Over() && b.Over() {
			return b.Started.Compare(a.Started)
		}
		return a.Phase.rank() - b.Phase.rank()
	})
	for i := range rows {
		rows[i].Color = i % colors
	}
	for _, batch := range v.ended {
		batch.Busy, batch.Rate, batch.SecondsLeft = 0, 0, 0
		rows = append(rows, batchRow{BatchStatus: batch, Phase: ended, now: v.Time})
	}
	return rows
}

// Over reports whether nothing of the batch is left to solve.
func (b batchRow) Over() bool { return b.Phase.rank() >= finished.rank() }

// Explanation says what the phase means.
func (b batchRow) Explanation() string {
	switch b.Phase {
	case silent:
		return "its submitter is silent; workers delete the batch unless it returns"
	case running:
		return "workers are solving it"
	case sending:
		return "all that was sent is done, and more may come"
	case queued:
		return "no worker is solving it at the moment"
	case finished:
		if b.State == jobs.BatchWaiting {
			return "its submitter is collecting the last results"
		}
		return "its results are ready to collect"
	case cancelled:
		return "the results that it had are kept"
	default:
		return "it was collected, deleted or has expired; these are its last figures"
	}
}

// Name is the label, or else the id.
func (b batchRow) Name() string { return cmp.Or(b.Label, string(b.ID)) }

// Progress is the share that is done.
func (b batchRow) Progress() float64 { return share(b.Done, b.Total) }

// Count has a plus while more puzzles may come.
func (b batchRow) Count() string {
	count := number(b.Done) + " of " + number(b.Total)
	if !b.AllSent {
		count += "+"
	}
	return count
}

// Speed is the rate, if there is one.
func (b batchRow) Speed() string {
	if b.Rate == 0 {
		return none
	}
	return perSecond(b.Rate)
}

// Left is the time left, with a plus while more puzzles may come.
func (b batchRow) Left() string {
	switch {
	case b.SecondsLeft == 0:
		return none
	case b.AllSent:
		return seconds(b.SecondsLeft)
	default:
		return seconds(max(b.SecondsLeft, 1)) + "+"
	}
}

// Age is the time since it started, which an older submitter does not record.
func (b batchRow) Age() string {
	if b.Started.IsZero() {
		return none
	}
	return duration(b.now.Sub(b.Started))
}

// A puzzleRow is a running puzzle, with the name of its batch.
type puzzleRow struct {
	jobs.RunningPuzzle
	BatchName string
}

func (v View) puzzleRows() []puzzleRow {
	labels := make(map[jobs.BatchID]string, len(v.Batches))
	for _, batch := range v.Batches {
		labels[batch.ID] = batch.Label
	}
	rows := make([]puzzleRow, len(v.Running))
	for i, puzzle := range v.Running {
		rows[i] = puzzleRow{puzzle, cmp.Or(labels[puzzle.Batch], string(puzzle.Batch))}
	}
	return rows
}

// A workerRow is a worker, with the puzzle that it has run longest.
type workerRow struct {
	jobs.WorkerStatus
	Longest jobs.RunningPuzzle
}

// workerRows lists first the workers that have a Note.
func (v View) workerRows() []workerRow {
	longest := map[string]jobs.RunningPuzzle{}
	for _, puzzle := range slices.Backward(v.Running) {
		longest[puzzle.Worker] = puzzle
	}
	rows := make([]workerRow, len(v.Workers))
	for i, worker := range v.Workers {
		rows[i] = workerRow{worker, longest[worker.Name]}
	}
	slices.SortStableFunc(rows, func(a, b workerRow) int { return cmp.Compare(b.Note(), a.Note()) })
	return rows
}

// Note says why the worker takes no work, or is empty.
func (w workerRow) Note() string {
	if w.Stopping {
		return cmp.Or(w.Problem, "stopping")
	}
	return w.Problem
}
