package worker

import (
	"context"
	"errors"
	"fmt"

	"puzzleq/jobs/internal/executor"
	"puzzleq/jobs/internal/repeat"
	"puzzleq/jobs/internal/scheduler"
	"puzzleq/jobs/internal/store"
	"puzzleq/solvers"
)

// A pack that is delivered again may have killed its worker, or its worker may
// have been killed. A count cannot tell which, but a child process can: a puzzle
// under which one dies twice, while its parent lives, is to blame.
//
// A count is the backstop for workers with no child process, and for a kill
// that takes child and parent together. Each run of a suspect is recorded before
// it begins. After a quarter of the limit has never ended, the pack is split
// into single puzzles. The last runs of such a puzzle have the worker to
// themselves, so that no neighbour is counted with it.
const (
	childDeaths   = 2
	maxAttempts   = 12 // doubled with child processes
	attemptsAlone = 2
)

// ErrChildDied is how Config.Isolate reports the death of its process.
var ErrChildDied = errors.New("the child process died")

var errRunsElsewhere = errors.New("another worker is still running the pack")

func (w *Worker) attemptLimit() int {
	if w.Isolate != nil {
		return 2 * maxAttempts
	}
	return maxAttempts
}

func (l *lease) single() bool { return len(l.pack.Items) == 1 }

func (l *lease) mustSplit() bool { return !l.single() && l.attempts >= l.worker.attemptLimit()/4 }

func (l *lease) mustRunAlone() bool { return l.attempts >= l.worker.attemptLimit()-attemptsAlone }

// inheritedAttempts is the count for a part of this pack. Any count makes the
// part a suspect.
func (l *lease) inheritedAttempts() int {
	if l.suspect {
		return max(l.attempts, 1)
	}
	return 0
}

// prepareSuspect returns the tasks for what earlier runs of the pack have left.
func (l *lease) prepareSuspect() (tasks []*scheduler.Task, err error) {
	w := l.worker
	progress, err := l.readProgress()
	if err != nil {
		return nil, err
	}
	l.progressMu.Lock()
	l.progress, l.attempts = progress, max(progress.Attempts, l.pack.Attempts)
	for _, span := range progress.Settled {
		if from, to := span.First-l.pack.First, span.End()-l.pack.First; from >= 0 && from < to && to <= len(l.states) {
			l.settle(from, to)
		}
	}
	l.saved = int(l.settled.Load())
	l.progressMu.Unlock()

	switch {
	case !l.has(pending):
		return nil, nil
	case l.mustSplit():
		l.splitIntoSingles()
		return nil, nil
	case l.attempts >= w.attemptLimit():
		return nil, l.giveUp(progress.Revision)
	}
	w.splitting.RLock()
	defer w.splitting.RUnlock()
	if !l.single() {
		l.recordAttempt()
	}
	for from, to := range l.runs(pending) {
		task := scheduler.NewTask(l, from, to)
		task.Alone = l.mustRunAlone()
		tasks = append(tasks, task)
	}
	return tasks, nil
}

func (l *lease) readProgress() (store.Progress, error) {
	w := l.worker
	return w.Store.RetryValue(w.taking, func(ctx context.Context) (store.Progress, error) { return w.Store.Progress(ctx, l.Delivery) })
}

// recordAttempt counts this run. A full store must not stop the work, so the
// run then goes uncounted.
func (l *lease) recordAttempt() {
	w := l.worker
	l.progressMu.Lock()
	defer l.progressMu.Unlock()
	l.progress.Attempts, l.recorded = max(l.progress.Attempts, l.attempts+1), true
	_ = w.Store.Retry(l.ctx, func(ctx context.Context) error {
		if err := l.writeProgress(ctx); store.Classify(err) != store.Full {
			return err
		}
		return nil
	})
}

// splitIntoSingles starts no suspect here until the pack is replaced. Otherwise
// the part that kills workers would interrupt each split, and each redelivery
// would publish another copy of it.
func (l *lease) splitIntoSingles() {
	w := l.worker
	w.splitting.Lock()
	defer w.splitting.Unlock()
	w.requeueBatch(l.asSingles(pending))
	if !l.has(pending) {
		<-l.done
	}
}

// solveSuspect records a single puzzle's attempt only now that it has a slot, so
// that a crash while it waited is not counted against it.
func (l *lease) solveSuspect(slot *scheduler.Slot, index int, puzzle executor.Puzzle) {
	w := l.worker
	if w.Isolate != nil {
		puzzle.Isolated = w.runIsolated
	}
	if l.single() {
		l.recordAttempt()
	}
	if !l.single() || !l.mustRunAlone() {
		l.solve(slot, index, puzzle)
		return
	}
	stillRunning := repeat.Every(l.term/5, l.recordAttempt) // see giveUp
	l.solve(slot, index, puzzle)
	stillRunning.Stop()
	// The next puzzle may kill the worker, so this result is stored first.
	signal(l.wake)
	<-l.done
}

// runIsolated solves a puzzle in a child process. It returns errStopping for a
// puzzle that must be requeued.
func (w *Worker) runIsolated(ctx context.Context, req solvers.Request) (solvers.Outcome, error) {
	for deaths := 1; ; deaths++ {
		outcome, err := w.Isolate(ctx, req)
		switch {
		case err == nil:
			return outcome, nil
		case ctx.Err() != nil:
			return solvers.Outcome{Status: solvers.Cancelled, Reason: "cancelled while it ran"}, nil //nolint:nilerr // the error only says that the child was killed
		case !errors.Is(err, ErrChildDied):
			w.Log.Warn().Err(err).Msg("cannot start a child process; solving a suspect puzzle here")
			return w.Executor.Handler(ctx, req), nil
		case w.taking.Err() != nil:
			return solvers.Outcome{}, errStopping // whatever stops the worker may have killed the child
		case deaths == childDeaths:
			w.Log.Error().Err(err).Msg("giving up on a puzzle that kills its process")
			return solvers.Outcome{Status: solvers.Failed, Reason: fmt.Sprintf("it took down its worker's child process %d times (%v)", deaths, err)}, nil
		}
	}
}

// giveUp fails a puzzle, unless its last run is merely not over: each outage
// can deliver a slow one to another worker. A live run keeps rewriting its record.
func (l *lease) giveUp(revision uint64) error {
	w := l.worker
	w.mu.Lock()
	w.preparing-- // other packs need not wait for this
	w.mu.Unlock()
	repeat.Sleep(w.taking, l.term)
	latest, err := l.readProgress()
	w.mu.Lock()
	w.preparing++
	w.mu.Unlock()

	log := w.Log.With().Str("batch", string(l.Batch)).Str("name", l.pack.Items[0].Name).Logger()
	if err != nil {
		return err
	}
	if latest.Revision != revision {
		log.Info().Msg("leaving a puzzle to the worker that still runs it")
		return errRunsElsewhere
	}
	log.Error().Msg("giving up on a puzzle that kills workers")
	result := &l.results[0]
	result.Name, result.Status = l.pack.Items[0].Name, solvers.Failed
	result.Reason = fmt.Sprintf("it took down its worker %d times, in the last %d of which it ran alone", l.attempts, attemptsAlone)
	w.Executor.Count(&result.Outcome)
	l.states[0].Store(solved)
	return nil
}
