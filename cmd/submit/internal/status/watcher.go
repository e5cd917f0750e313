// Package status shows a queue to its operator: as text, live in a terminal,
// as a web page and as metrics.
package status

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"puzzleq/jobs"
)

const (
	// Each unfinished batch costs a read, so the pause grows with them.
	basePause     = time.Second
	pausePerBatch = 2 * time.Millisecond

	// slowestPoll allows for the 8 s that a poll waits for a frozen worker.
	slowestPoll = 10 * time.Second

	// A batch is inspected for this long after it was last asked for.
	followFor = 5 * time.Second
	maxEnded  = 10
)

var errAway = errors.New("the broker is away")

// A Watcher polls a queue at its own pace, and keeps the latest view. Reading
// that costs the broker nothing, so any number of viewers cost the same.
type Watcher struct {
	client    *jobs.Client
	connected func() bool

	mu       sync.Mutex
	latest   View
	followed map[jobs.BatchID]*followedBatch
}

// A followedBatch is one that a viewer has asked about.
type followedBatch struct {
	asked, inspected time.Time
	detail           jobs.BatchDetail
}

// A View is the last poll of a queue that succeeded, with what came before it.
type View struct {
	jobs.Status
	Taken time.Time // by this machine's clock
	// Stale says why the view is out of date. It is nil if the view is live.
	Stale error

	history history
	rates   map[jobs.BatchID][]float64 // as the last few polls gave them
	ended   []jobs.BatchStatus         // recently gone from the broker, the latest first
}

// Watch polls once, and then goes on polling until ctx ends.
func Watch(ctx context.Context, client *jobs.Client, connected func() bool) (*Watcher, error) {
	w := &Watcher{client: client, connected: connected, followed: map[jobs.BatchID]*followedBatch{}}
	if err := w.poll(ctx); err != nil {
		return nil, err
	}
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(w.View().pause()):
			}
			var both sync.WaitGroup
			both.Go(func() { w.inspectNext(ctx) })
			_ = w.poll(ctx) // the view has the error
			both.Wait()
		}
	}()
	return w, nil
}

func (w *Watcher) poll(ctx context.Context) error {
	status, err := w.client.Status(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil {
		w.latest.Stale = err
	} else {
		w.latest = w.latest.next(status, time.Now())
	}
	return err
}

// next returns the view that follows v. It leaves v as it is, for its readers.
func (v View) next(status jobs.Status, now time.Time) View {
	next := View{Status: status, Taken: now}
	next.smoothRates(v.rates)
	next.history = v.history.extend(v, next)
	present := make(map[jobs.BatchID]bool, len(status.Batches))
	for _, batch := range status.Batches {
		present[batch.ID] = true
	}
	gone := slices.DeleteFunc(slices.Concat(v.Batches, v.ended), func(b jobs.BatchStatus) bool { return present[b.ID] })
	next.ended = slices.Clone(gone[:min(len(gone), maxEnded)])
	return next
}

func (v View) pause() time.Duration {
	pause := basePause
	for _, batch := range v.Batches {
		if batch.Expires.IsZero() {
			pause += pausePerBatch
		}
	}
	return pause
}

// View returns the latest view.
func (w *Watcher) View() View {
	w.mu.Lock()
	view := w.latest
	w.mu.Unlock()
	switch {
	case !w.connected() && !errors.Is(view.Stale, jobs.ErrLoginRefused):
		view.Stale = errAway
	case view.Stale == nil && time.Since(view.Taken) > view.pause()+slowestPoll:
		view.Stale = errors.New("the broker does not answer")
	}
	return view
}

// Notice says that the view is out of date and why, or is empty.
func (v View) Notice() string {
	if v.Stale == nil {
		return ""
	}
	return fmt.Sprintf("%v; these figures are %s old", v.Stale, duration(time.Since(v.Taken)))
}

// Follow starts from a detail that the caller has read, so that the first
// [Watcher.Detail] of its batch is whole.
func (w *Watcher) Follow(detail jobs.BatchDetail) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.followed[detail.ID] = &followedBatch{asked: time.Now(), detail: detail}
}

// Detail adds to a batch of the view what the view lacks, as far as that is
// known yet, and has the watcher keep it up to date for a while.
func (w *Watcher) Detail(view View, id jobs.BatchID) (detail jobs.BatchDetail, found bool) {
	at := slices.IndexFunc(view.Batches, func(b jobs.BatchStatus) bool { return b.ID == id })
	if at < 0 {
		return detail, false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.followed[id] == nil {
		w.followed[id] = &followedBatch{}
	}
	w.followed[id].asked = time.Now()
	detail = w.followed[id].detail
	detail.BatchStatus, detail.Time = view.Batches[at], view.Time

	// The view is the fresher, but has only a few of each worker's puzzles.
	running := slices.DeleteFunc(slices.Clone(view.Running), func(p jobs.RunningPuzzle) bool { return p.Batch != id })
	if len(running) >= min(detail.Busy, len(detail.Running)) {
		detail.Running = running
	}
	return detail, true
}

// inspectNext inspects the followed batch that has waited longest. They take
// turns, so that many cost the broker no more than one.
func (w *Watcher) inspectNext(ctx context.Context) {
	var id jobs.BatchID
	var next *followedBatch
	w.mu.Lock()
	for candidate, batch := range w.followed {
		if time.Since(batch.asked) > followFor {
			delete(w.followed, candidate)
		} else if next == nil || batch.inspected.Before(next.inspected) {
			id, next = candidate, batch
		}
	}
	w.mu.Unlock()
	if next == nil {
		return
	}
	detail, err := w.client.Inspect(ctx, id)
	w.mu.Lock()
	defer w.mu.Unlock()
	if next.inspected = time.Now(); err == nil { // the view shows a batch or broker that is gone
		next.detail = detail
	}
}
