package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"puzzleq/jobs/internal/repeat"
	"puzzleq/jobs/internal/store"
)

// A watchdog finds out why a batch is not moving, and ends it once a cause has
// outlasted the client's patience.
type watchdog struct {
	client       *Client
	batch        store.BatchID
	needsWorkers bool
	ctx          context.Context
	cancel       context.CancelCauseFunc
	checks       *repeat.Repeater

	waiting   atomic.Int32 // the calls now waiting on the broker or on workers
	moved     atomic.Bool  // since the last check
	gotResult atomic.Bool

	lastHealthy time.Time
	reported    map[string]bool // the causes of this stall that OnStall has had
}

// maxReported bounds the notices of one stall, whose cause may name a new subject
// each time.
const maxReported = 3

// startWatchdog returns a context that ends, with the cause, if the batch must.
func (c *Client) startWatchdog(ctx context.Context, batch store.BatchID, needsWorkers bool) (context.Context, *watchdog) {
	w := &watchdog{client: c, batch: batch, needsWorkers: needsWorkers, lastHealthy: time.Now(), reported: map[string]bool{}}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.checks = repeat.Every(min(beatInterval, c.Patience), w.check)
	return w.ctx, w
}

func (w *watchdog) stop() {
	w.cancel(nil)
	w.checks.Stop()
}

// fail ends the batch, unless err is nil.
func (w *watchdog) fail(err error) {
	if err != nil {
		w.cancel(err)
	}
}

// rootCause prefers the reason that the batch was ended to an error it led to.
func (w *watchdog) rootCause(err error) error {
	if err != nil && err != errCallerStopped && w.ctx.Err() != nil { //nolint:errorlint // it is never wrapped
		return context.Cause(w.ctx)
	}
	return err
}

// watch marks a wait on the broker or on workers, until done is called.
func (w *watchdog) watch() (done func()) {
	w.waiting.Add(1)
	return func() { w.waiting.Add(-1) }
}

// noteMoved notes that bytes have reached the broker, or come from it.
func (w *watchdog) noteMoved() { w.moved.Store(true) }

func (w *watchdog) noteResult() {
	w.noteMoved()
	w.gotResult.Store(true)
}

func (w *watchdog) check() {
	var cause error
	if !w.moved.Swap(false) && w.waiting.Load() > 0 {
		if cause = w.findCause(); cause == nil {
			clear(w.reported)
		}
	}
	if w.gotResult.Swap(false) {
		clear(w.reported)
	}
	switch c := w.client; {
	case cause == nil || w.moved.Load() || w.ctx.Err() != nil:
		w.lastHealthy = time.Now()
	case store.Classify(cause) == store.Permanent:
		w.fail(cause)
	case time.Since(w.lastHealthy) >= c.Patience:
		w.fail(fmt.Errorf("%w after %s: %w", ErrStalled, c.Patience, cause))
	case c.OnStall != nil && !w.reported[cause.Error()] && len(w.reported) < maxReported:
		w.reported[cause.Error()] = true
		c.OnStall(cause)
	}
}

// findCause returns nil if the batch is merely slow. The diagnosis runs apart,
// since on a frozen server it blocks until the connection is given up.
func (w *watchdog) findCause() error {
	s := w.client.Store
	if err := s.Silence(); err != nil {
		return err
	}
	found := make(chan error, 1)
	go func() { found <- w.diagnose() }()
	for {
		select {
		case cause := <-found:
			return cause
		case <-w.ctx.Done():
			return nil
		case <-time.After(beatInterval / 4):
			if err := s.Silence(); err != nil {
				return err
			}
		}
	}
}

// diagnose asks the broker and the workers, and returns the cause that a user
// can best act on.
func (w *watchdog) diagnose() error {
	s := w.client.Store
	if !w.needsWorkers && s.Failure() == nil && s.Conn.IsConnected() {
		return nil // the link is slow
	}
	usage, err := s.Usages(w.ctx)
	switch {
	case errors.Is(err, jetstream.ErrStreamNotFound) && s.Repair(w.ctx) == nil:
		return nil
	case err != nil && !s.Conn.IsConnected():
		return s.NoAnswer()
	case err != nil:
		return fmt.Errorf("the broker cannot serve the queue: %w", err)
	}
	failure := s.Failure()
	fleet, err := w.askWorkers()
	if err == nil {
		err = w.findPause(fleet.paused)
	}
	switch {
	case err != nil:
		return err
	case fleet.count == 0 && failure != nil:
		return fmt.Errorf("%w, and %w", failure, ErrNoWorkers)
	case fleet.count == 0 && w.needsWorkers:
		return ErrNoWorkers
	case usage.Results.Full && fleet.problem != nil:
		return joinErrors(storeFull("result", usage.Results), fleet.problem)
	case failure != nil && store.Classify(failure) != store.Full:
		return joinErrors(failure, fleet.problem) // a worker that hosts the broker knows more
	case fleet.healthyBusy:
		return nil // as packs are finished, they make room
	case usage.Batches.Full && failure != nil:
		return joinErrors(storeFull("batch", usage.Batches), failure)
	case usage.Inputs.Full && failure != nil:
		return joinErrors(storeFull("input", usage.Inputs), failure)
	default:
		return joinErrors(failure, fleet.problem)
	}
}

// joinErrors is [errors.Join] on one line.
func joinErrors(a, b error) error {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return fmt.Errorf("%w; %w", a, b)
}

// A fleetState sums up the workers' reports.
type fleetState struct {
	count       int
	healthyBusy bool  // one with no problem is solving
	problem     error // of one that has any
	paused      []store.Pause
}

func (w *watchdog) askWorkers() (fleet fleetState, err error) {
	atWork := func(r store.Report) bool { return r.Busy > 0 && r.Problem == "" }
	reports, err := w.client.Store.CallWorkers(w.ctx, store.RollCall{Brief: true}, atWork)
	fleet.count = len(reports)
	first := ""
	for _, r := range reports {
		fleet.healthyBusy = fleet.healthyBusy || atWork(r)
		if len(r.Paused) > 0 {
			fleet.paused = r.Paused
		}
		// The same one each time, or the cause would seem to change.
		if r.Problem != "" && (fleet.problem == nil || r.Name < first) {
			first, fleet.problem = r.Name, fmt.Errorf("the worker %.80q cannot work: %.1000q", r.Name, r.Problem)
		}
	}
	return fleet, err
}

// findPause returns a pause that holds up the batch: all its packs are in paused
// consumers, and no worker is still solving one that it took before.
func (w *watchdog) findPause(pauses []store.Pause) error {
	if len(pauses) == 0 {
		return nil
	}
	s := w.client.Store
	queued, err := s.Queued(w.ctx, w.batch)
	if err != nil || len(queued) == 0 {
		return err
	}
	first := len(pauses) // the same one each time
	for address := range queued {
		at := slices.IndexFunc(pauses, func(p store.Pause) bool { return p.Source == address.Source() })
		if at < 0 {
			return nil
		}
		first = min(first, at)
	}
	solving := func(r store.Report) bool { return len(r.Running) > 0 }
	reports, err := s.CallWorkers(w.ctx, store.RollCall{Batch: w.batch}, solving)
	if err != nil || slices.ContainsFunc(reports, solving) {
		return err
	}
	return pauses[first]
}

func storeFull(what string, usage store.Usage) error {
	return fmt.Errorf("the %s store is full; raise max_bytes (now %s) of the stream %s", what, usage.MaxBytes, usage.Stream)
}
