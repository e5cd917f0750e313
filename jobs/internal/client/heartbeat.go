package client

import (
	"context"
	"slices"
	"sync"
	"time"

	"puzzleq/jobs/internal/repeat"
	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
)

// beatInterval is how often a client shows that it is alive, and checks on a
// batch that brings no results.
const beatInterval = time.Second

// deadAfter is the age of a record that shows its submitter to be gone.
const deadAfter = 3 * beatInterval

// A heartbeat rewrites an open batch's record. That keeps workers from
// sweeping the batch as abandoned, and tells them what they may delete. A
// waiting batch that is over before the first beat never needs a record.
type heartbeat struct {
	store    *store.Store
	batch    store.BatchID
	watchdog *watchdog
	repeater *repeat.Repeater
	cancel   context.CancelFunc

	cancelled chan struct{} // told when the record is found cancelled

	mu         sync.Mutex
	record     store.Record // what the next write is to say
	unreported int          // bytes read since the last write
	written    bool         // a write has succeeded
	refused    bool         // the store was too full for the last write
	hasBodies  bool         // a large file has been stored
}

func (c *Client) startHeartbeat(watchdog *watchdog, batch store.BatchID, description store.Description, detached bool) *heartbeat {
	ctx, cancel := context.WithCancel(watchdog.ctx)
	description.Started = c.Store.Now().UTC()
	h := &heartbeat{
		store: c.Store, batch: batch, watchdog: watchdog, cancel: cancel, cancelled: make(chan struct{}, 1),
		record: store.Record{Detached: detached, Description: description},
	}
	h.repeater = repeat.Every(beatInterval, func() {
		if err := h.beat(ctx, store.Open); store.Classify(err) == store.Permanent && ctx.Err() == nil {
			watchdog.fail(err)
		}
	})
	return h
}

func (h *heartbeat) stop() {
	h.cancel()
	h.repeater.Stop()
}

// close ends the batch. It is drained if nothing but results can be left of it.
func (h *heartbeat) close(drained bool) {
	h.stop()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.refused {
		h.store.TellWorkers(h.batch, store.Record{State: store.Closed})
	}
	h.store.Close(h.batch, drained && !h.hasBodies)
}

// sent notes how many jobs there are so far, and whether that is all.
func (h *heartbeat) sent(total int, all bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.record.Total, h.record.AllSent = max(h.record.Total, total), h.record.AllSent || all
}

func (h *heartbeat) noteBody() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.hasBodies = true
}

// read notes that a message of results is needed no longer.
func (h *heartbeat) read(a arrival, tally store.Tally) {
	for _, body := range a.bodies {
		h.discard(body)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.record.ReadThrough = a.message.Sequence
	if tally.Count != h.record.Problems {
		h.record.Problems, h.record.FirstProblems = tally.Count, slices.Clone(tally.First)
	}
	if h.unreported += len(a.message.Data); h.unreported >= h.store.PurgeEvery() {
		h.repeater.Hurry()
	}
}

func (h *heartbeat) rewind() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.record.ReadThrough = 0
}

// discard notes that a stored body is needed no longer.
func (h *heartbeat) discard(body wire.BodyID) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.record.Discard, h.hasBodies = append(h.record.Discard, body), true
	h.repeater.Hurry()
}

// write is a beat that must get through.
func (h *heartbeat) write(ctx context.Context, state store.State) error {
	defer h.watchdog.watch()()
	defer h.watchdog.noteMoved()
	return h.store.Retry(ctx, func(ctx context.Context) error { return h.beat(ctx, state) })
}

// beat makes one attempt to write the record, and keeps what others have put in it.
func (h *heartbeat) beat(ctx context.Context, state store.State) error {
	h.mu.Lock()
	mine, written := h.record, h.written
	h.unreported = 0
	h.mu.Unlock()

	mine.State = state
	swept := false
	latest, err := h.store.Update(ctx, h.batch, func(r *store.Record) bool {
		// A detached batch cannot be sent again, so it must not outlive a sweep.
		swept = mine.Detached && written && !r.Live()
		next := mine
		next.Cancelled, next.Revision, next.Discard = r.Cancelled, r.Revision, slices.Concat(r.Discard, mine.Discard)
		*r = next
		return !swept
	})
	if latest.Cancelled {
		select {
		case h.cancelled <- struct{}{}:
		default:
		}
	}
	refused := store.Classify(err) == store.Full
	if refused {
		h.store.TellWorkers(h.batch, latest)
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	h.refused, h.written = refused, h.written || err == nil
	if err == nil || refused {
		h.record.Discard = slices.DeleteFunc(slices.Clone(h.record.Discard), func(id wire.BodyID) bool { return slices.Contains(mine.Discard, id) })
	}
	if err == nil && swept {
		return store.Permanentf("%w", ErrLost)
	}
	return err
}
