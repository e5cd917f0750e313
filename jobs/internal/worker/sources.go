package worker

import (
	"context"
	"errors"
	"time"

	"puzzleq/jobs/internal/scheduler"
	"puzzleq/jobs/internal/store"
)

// A source is a consumer that the worker pulls from.
type source struct {
	store.Source
	batch *batch // for an entry lane, that of its latest pack

	// As of its latest pack.
	backlog             int
	packSize, packBytes int

	pull      *pull     // the open one
	pulled    time.Time // when the latest was sent
	confirmed time.Time // when it was last known to exist
	retryAt   time.Time // no pull is made before then
	failing   *store.Failing

	// These are for entry lanes.
	reopening      bool
	surplus        []scheduler.Excess // packs on their way to their batch's own source
	moving         int                // the moves under way
	hasManyBatches bool               // more than one batch has packs in it
	listed         time.Time          // when that was asked
}

func (w *Worker) addSource(id store.Source, now time.Time) *source {
	src := w.sources[id]
	if src == nil {
		src = &source{Source: id, packSize: 1, failing: w.Store.NewFailing(), batch: &batch{flow: scheduler.NewFlow()}}
		if !id.IsEntry() {
			src.batch, src.backlog = w.batches.get(id.Batch, now), 1
		}
		w.sources[id] = src
		signal(w.wake)
	}
	src.confirmed = now
	return src
}

func (w *Worker) dropSource(id store.Source) {
	if src := w.sources[id]; src != nil {
		src.failing.Clear()
		delete(w.sources, id)
	}
}

// handleAnnouncement takes in what another worker, or this one, has announced.
func (w *Worker) handleAnnouncement(a store.Announcement) {
	w.sweeper.NoteAnnouncement(a)
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	for _, id := range a.Sources {
		if id.Valid() {
			w.addSource(id, now)
		}
	}
	for _, id := range a.Cancelled {
		w.endBatch(id, errCancelled)
	}
	if a.Sweeper == 0 {
		return
	}
	w.notePauses(a.Paused)
	// A sweep names every source, so the others are gone, unless they are new.
	for id, src := range w.sources {
		if !id.IsEntry() && now.Sub(src.confirmed) > sourceTTL {
			w.dropSource(id)
		}
	}
}

// sourceTTL is how long a source is taken to exist after it was last heard of.
const sourceTTL = 3 * time.Second

func (w *Worker) termsOf(lane store.Lane) store.Terms {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.terms[lane.Entry()]
}

func (w *Worker) openEntry(ctx context.Context, lane store.Lane) error {
	terms, err := w.Store.OpenEntry(ctx, lane)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.terms[lane] = terms
	w.addSource(store.Source{Lane: lane}, time.Now())
	return nil
}

// sourceFailed pauses a source whose pull was refused or lost.
func (w *Worker) sourceFailed(src *source, cause error, now time.Time) {
	const pause = 100 * time.Millisecond
	src.retryAt = now.Add(pause)
	away := errors.Is(cause, store.ErrSourceAway) || errors.Is(cause, store.ErrSourceDeleted)
	if !away {
		src.failing.Set(cause)
	}
	switch {
	case src.IsEntry():
		w.reopen(src, away)
	case errors.Is(cause, store.ErrSourceDeleted):
		w.dropSource(src.Source)
	}
}

// reopen makes an entry lane again, and its streams, if they were deleted, and
// reads its terms anew. No pull is made on it meanwhile.
func (w *Worker) reopen(src *source, wasAway bool) {
	if src.reopening || w.taking.Err() != nil {
		return
	}
	src.reopening = true
	w.work.Go(func() {
		err := w.Store.Repair(w.taking)
		if err == nil {
			err = w.openEntry(w.taking, src.Lane)
		}
		if err != nil || wasAway {
			src.failing.Set(err)
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		if src.reopening = false; err != nil {
			src.retryAt = time.Now().Add(time.Second / 2)
		}
	})
}

// ownSource makes sure that a batch has its own source, and that every worker
// knows. It reports false if the server allows no more consumers.
func (w *Worker) ownSource(b *batch, id store.Source) (bool, error) {
	b.creating.Lock()
	defer b.creating.Unlock()
	w.mu.Lock()
	src, shared := w.sources[id], time.Now().Before(b.sharedUntil)
	known := src != nil && time.Since(src.confirmed) < sourceTTL
	w.mu.Unlock()
	if known || shared {
		return known, nil
	}

	// The puzzles wait meanwhile, so if a cluster cannot make it they are solved here.
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(w.storing, patience+w.Store.MaxDelay())
	defer cancel()
	err := w.Store.Retry(ctx, func(ctx context.Context) error { return w.Store.CreateSource(ctx, id, w.termsOf(id.Lane)) })
	w.mu.Lock()
	defer w.mu.Unlock()
	if errors.Is(err, store.ErrConsumerLimit) {
		b.sharedUntil = time.Now().Add(sourceTTL)
		return false, nil
	}
	if err == nil {
		w.addSource(id, time.Now())
		w.Store.Announce(store.Announcement{Sources: []store.Source{id}})
	}
	return err == nil, err
}
