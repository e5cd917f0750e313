package worker

import (
	"context"
	"errors"

	"puzzleq/jobs/internal/executor"
	"puzzleq/jobs/internal/scheduler"
	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
	"puzzleq/solvers"
)

// Solve implements [scheduler.Work].
func (l *lease) Solve(slot *scheduler.Slot, index int) {
	w := l.worker
	if w.OnPack != nil && !l.started.Load() && !l.started.Swap(true) {
		w.OnPack(l.Lane, max(w.Store.Now().Sub(l.Queued), 0), l.Repeated)
	}
	puzzle := executor.Puzzle{Batch: l.Batch, Task: l.pack.Task, Options: &l.pack.Options, Item: &l.pack.Items[index]}
	if l.suspect {
		l.solveSuspect(slot, index, puzzle)
	} else {
		l.solve(slot, index, puzzle)
	}
}

// Idle implements [scheduler.Work].
func (l *lease) Idle() { signal(l.wake) }

func (l *lease) solve(slot *scheduler.Slot, index int, puzzle executor.Puzzle) {
	result := &l.results[index]
	result.Name = puzzle.Item.Name
	var err error
	result.Outcome, err = l.worker.Executor.Run(l.ctx, &slot.Memory, puzzle)
	if err == nil && puzzle.Item.Status == "" && executor.Interrupted(l.ctx, &result.Outcome) {
		err = l.ctx.Err()
	}
	if err == nil && len(result.Output) > smallOutput {
		err = l.holdOutput(result)
	}
	if err != nil && !l.resolveError(index, err) {
		return
	}
	l.worker.Executor.Count(&result.Outcome)
	l.states[index].Store(solved)
}

// resolveError turns an error into the puzzle's result. It reports false if the
// puzzle is left to another worker instead.
func (l *lease) resolveError(index int, err error) bool {
	result := &l.results[index]
	before := result.Outcome
	result.Outcome, result.Ref = solvers.Outcome{Kind: before.Kind, Elapsed: before.Elapsed}, wire.Ref{}
	switch {
	case errors.Is(context.Cause(l.ctx), errStopping), errors.Is(err, errStopping):
		l.states[index].Store(interrupted)
		return false
	case l.ctx.Err() != nil:
		result.Status, result.Reason = solvers.Cancelled, wire.CancelledReason
		if before.Status == solvers.Cancelled {
			result.Reason = before.Reason // it may give the bounds that were reached
		}
	case errors.Is(err, store.ErrTooLarge):
		result.Status, result.Reason = solvers.Invalid, "the answer is "+err.Error()
	case errors.Is(err, store.ErrMissing):
		result.Status, result.Reason = solvers.Failed, err.Error()
	default:
		l.abandon(index, index+1, err)
		return false
	}
	return true
}

// A smallOutput is part of its lease's memory.
const smallOutput = 256

// holdOutput stores an output that is too large for a message, while its slot
// still has the memory for it. For any other, it waits for room to keep it in.
func (l *lease) holdOutput(result *wire.Result) (err error) {
	w := l.worker
	if outputs := w.Store.Outputs; result.Size() > w.Store.MessageLimit() {
		result.Ref, err = outputs.Put(l.ctx, l.Batch, result.Output, store.Upload{
			Moved:   func() {},
			Discard: func(partial wire.BodyID) { _ = outputs.Delete(l.ctx, l.Batch, partial) }, // or else it goes with its batch
		})
		result.Output = nil
		return err
	}
	if size := int64(len(result.Output)); !w.outputs.TryAcquire(size) {
		w.outputWaiters.Add(1)
		defer w.outputWaiters.Add(-1)
		return w.outputs.Acquire(l.ctx, size)
	}
	return nil
}

// dropOutput undoes holdOutput.
func (l *lease) dropOutput(result *wire.Result) {
	if size := len(result.Output); size > smallOutput {
		l.worker.outputs.Release(int64(size))
		result.Output = nil
	}
}
