package worker

import (
	"cmp"
	"slices"

	"puzzleq/jobs/internal/scheduler"
	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
)

// Report describes the worker now, in brief.
func (w *Worker) Report() store.Report {
	report := store.Report{
		Name: w.name, Version: w.Version, Stopping: w.taking.Err() != nil,
		Busy: w.scheduler.Busy(), Concurrency: w.Slots, Puzzles: w.Executor.Finished(),
		Paused: *w.paused.Load(),
	}
	if problem := w.Problem(); problem != nil {
		report.Problem = problem.Error()
	}
	return report
}

func (w *Worker) answerRollCall(call store.RollCall) store.Report {
	if call.Refused != nil && call.Batch.Valid() {
		w.noteRecord(call.Batch, *call.Refused)
		w.sweeper.Refused(w.storing, call.Batch, *call.Refused)
	}
	report := w.Report()
	if call.Brief {
		return report
	}
	report.Running = w.longestRunning(call.Batch)

	w.mu.Lock()
	defer w.mu.Unlock()
	settled := map[store.Address]int{}
	for _, l := range w.leases {
		settled[store.Address{Lane: l.Lane, Batch: l.Batch}] += int(l.settled.Load())
	}
	for address, count := range settled {
		if address.Count = count; count > 0 {
			report.Settled = append(report.Settled, address)
		}
	}
	for id, b := range w.batches.served {
		if load := w.scheduler.Load(b.flow); load.Running > 0 || load.Rate > 0.01 {
			report.Batches = append(report.Batches, store.BatchReport{Batch: id, Busy: load.Running, Rate: load.Rate})
		}
	}
	return report
}

// longestRunning lists a few of the queue's running puzzles, or all of a batch's.
func (w *Worker) longestRunning(only store.BatchID) (puzzles []store.RunningPuzzle) {
	const few, nameSize = 5, 200
	running := w.scheduler.Running()
	slices.SortFunc(running, func(a, b scheduler.Running) int { return cmp.Compare(b.Age, a.Age) })
	for _, r := range running {
		l, queued := r.Work.(*lease)
		if queued && (only == l.Batch || only == "" && len(puzzles) < few) {
			puzzles = append(puzzles, store.RunningPuzzle{Batch: l.Batch, Name: wire.Clip(l.pack.Items[r.Index].Name, nameSize), Seconds: r.Age.Seconds()})
		}
	}
	return puzzles
}
