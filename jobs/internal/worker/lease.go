package worker

import (
	"context"
	"errors"
	"iter"
	"sync"
	"sync/atomic"
	"time"

	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
)

// A lease is a worker's hold on one pack. The pack is acknowledged, and so
// deleted, only when each of its puzzles has a stored result or is in a stored
// pack of its own. Until then a crash at any point leads to a redelivery.
type lease struct {
	store.Delivery
	worker *Worker
	batch  *batch
	pack   wire.Pack
	term   time.Duration // how long it lasts without a renewal

	ctx  context.Context // ends when the batch does, or the worker's grace
	stop context.CancelCauseFunc

	// results[i] is written before states[i] becomes solved.
	states  []atomic.Uint32
	results []wire.Result
	started atomic.Bool           // OnPack has been called
	settled atomic.Int64          // the puzzles in that state
	failure atomic.Pointer[error] // why a puzzle was abandoned

	wake chan struct{} // it may have nothing pending
	done chan struct{}

	renewed time.Time // guarded by the worker's lock

	suspect  bool // see suspect.go
	attempts int  // recorded runs before this one that never ended

	progressMu sync.Mutex
	progress   store.Progress
	recorded   bool // this run is counted in progress
	saved      int  // how many settled puzzles it lists
}

// A puzzleState is where a puzzle of a lease has got to.
type puzzleState = uint32

const (
	pending     puzzleState = iota // queued here, running, or being requeued
	solved                         // its result is not yet stored
	interrupted                    // stopped with the worker, and not yet requeued
	settled                        // its result is stored, or it is in another pack
	abandoned                      // left to the pack's next delivery
)

// A leaseID tells packs apart, even across the loss of their stream.
type leaseID struct {
	sequence uint64
	queued   int64
}

func idOf(d store.Delivery) leaseID { return leaseID{d.Sequence, d.Queued.UnixNano()} }

// A largePack takes half a second at 1 Mbit/s.
const largePack = 64 << 10

func (w *Worker) newLease(d store.Delivery, pack wire.Pack, now time.Time) *lease {
	l := &lease{
		Delivery: d, worker: w, batch: w.batches.get(d.Batch, now), pack: pack,
		term:   w.terms[d.Lane.Entry()].Lease,
		states: make([]atomic.Uint32, len(pack.Items)), results: make([]wire.Result, len(pack.Items)),
		wake: make(chan struct{}, 1), done: make(chan struct{}),
	}
	// The lease began when the server sent the pack, which on a slow link is long
	// ago. A renewal made later would also wait behind the pack's answers.
	if l.renewed = now; len(d.Msg.Data) >= largePack || w.Store.Congested() {
		_ = d.Renew() // it is repeated well within the lease
	}
	l.ctx, l.stop = context.WithCancelCause(w.solving)
	if end, ok := w.batches.ended[d.Batch]; ok {
		l.stop(end.cause)
	}
	w.leases[idOf(d)] = l
	w.held += l.memory()
	return l
}

func (l *lease) memory() int {
	const perPuzzle = 320 // its item, its result and a small output
	return len(l.Msg.Data) + perPuzzle*len(l.pack.Items)
}

// A result waits flushEvery for others to share its message, or up to maxWait
// while the broker is behind with its writes.
const (
	flushEvery = 100 * time.Millisecond
	maxWait    = time.Second
)

// run stores the pack's results as they come, and then ends the lease.
func (l *lease) run() {
	w := l.worker
	pause := func() time.Duration { return min(flushEvery+8*w.Store.QueueingDelay(), maxWait) }
	timer := time.NewTimer(pause())
	defer timer.Stop()
	saved := time.Now()
	var heldSince time.Time // of the oldest result that waits for a neighbour
	for {
		due := false
		select {
		case <-l.wake:
		case <-timer.C:
			due = true
		}
		l.requeueInterrupted()
		if !l.has(pending) && !l.has(interrupted) {
			break
		}
		if !due {
			continue
		}
		if held := l.flush(l.shouldFlushAll(heldSince)); !held {
			heldSince = time.Time{}
		} else if heldSince.IsZero() {
			heldSince = time.Now()
		}
		if w.Store.QueueingDelay() == 0 || time.Since(saved) >= maxWait {
			l.saveProgress()
			saved = time.Now()
		}
		timer.Reset(pause())
	}
	l.flush(true)
	l.end()

	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.leases, idOf(l.Delivery))
	if w.held >= w.maxHeld {
		signal(w.wake)
	}
	w.held -= l.memory()
	l.stop(nil)
	close(l.done)
}

func (l *lease) has(state puzzleState) bool {
	// From the end, where the pending puzzles are.
	for i := len(l.states) - 1; i >= 0; i-- {
		if l.states[i].Load() == state {
			return true
		}
	}
	return false
}

// runs yields each longest run of puzzles in a state, as from and to.
func (l *lease) runs(state puzzleState) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from := 0; from < len(l.states); from++ {
			to := from
			for to < len(l.states) && l.states[to].Load() == state {
				to++
			}
			if to > from && !yield(from, to) {
				return
			}
			from = to
		}
	}
}

func (l *lease) settle(from, to int) {
	for i := from; i < to; i++ {
		l.states[i].Store(settled)
	}
	l.settled.Add(int64(to - from))
}

// abandon leaves the puzzles of a range that are not settled to the pack's next
// delivery.
func (l *lease) abandon(from, to int, cause error) {
	l.failure.CompareAndSwap(nil, &cause)
	for i := from; i < to; i++ {
		if l.states[i].Load() != settled {
			l.states[i].Store(abandoned)
		}
	}
}

// saveProgress records which puzzles are settled, so that a redelivery does not
// repeat them. It is only a saving, so a failure is let pass.
func (l *lease) saveProgress() {
	l.progressMu.Lock()
	defer l.progressMu.Unlock()
	if count := int(l.settled.Load()); count > l.saved && l.ctx.Err() == nil && l.writeProgress(l.worker.storing) == nil {
		l.saved = count
	}
}

func (l *lease) writeProgress(ctx context.Context) error {
	l.progress.Settled = nil
	for from, to := range l.runs(settled) {
		l.progress.Settled = append(l.progress.Settled, wire.Span{First: l.pack.First + from, Count: to - from})
	}
	return l.worker.Store.SaveProgress(ctx, l.Delivery, &l.progress)
}

// end acknowledges the pack or gives it up. Should either be lost, the lease
// runs out and the pack is delivered again.
func (l *lease) end() {
	w := l.worker
	l.progressMu.Lock()
	defer l.progressMu.Unlock()
	if cause := l.failure.Load(); cause != nil {
		l.release(*cause)
		return
	}
	if l.progress.Revision == 0 && !l.suspect {
		_ = w.Store.Retry(w.storing, func(context.Context) error { return l.Ack() })
		return
	}
	// The progress must outlive the pack. If it is left, it goes when its batch is over.
	if err := w.Store.ConfirmAck(w.storing, l.Delivery); err == nil || l.closed() {
		_ = w.Store.DeleteProgress(w.storing, l.Delivery)
	} else if store.Classify(err) == store.Permanent {
		l.notePackFailure(err)
	}
}

// release gives up a pack that has an abandoned puzzle. It is delivered again at
// once if the worker is stopping, and otherwise after a pause.
func (l *lease) release(cause error) {
	w := l.worker
	if errors.Is(cause, errRunsElsewhere) {
		return // that worker renews the lease
	}
	if l.recorded {
		l.progress.Attempts-- // this run has ended
	}
	if l.recorded || int(l.settled.Load()) > l.saved {
		_ = l.writeProgress(w.storing) // at worst, work is repeated
	}
	delay := time.Duration(0)
	if w.taking.Err() == nil {
		l.notePackFailure(cause)
		delay = l.term
	}
	_ = l.Release(delay)
}
