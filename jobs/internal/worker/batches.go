package worker

import (
	"errors"
	"maps"
	"sync"
	"time"

	"puzzleq/jobs/internal/scheduler"
	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
)

// Why a batch's puzzles are not to be solved.
var (
	errCancelled = errors.New(wire.CancelledReason) // they still need results
	errClosed    = errors.New("the batch is closed")
)

// A batch is what a worker knows of one that it serves.
type batch struct {
	id       store.BatchID
	flow     *scheduler.Flow
	lastUsed time.Time
	checked  bool // its record has been read

	// While the server allows it no consumer, its packs go round the entry lane.
	sharedUntil time.Time
	creating    sync.Mutex // held while its consumer is being made
}

// activeBatches are the batches that a worker has lately served, and those that
// it has lately heard to have ended.
type activeBatches struct {
	served map[store.BatchID]*batch
	ended  map[store.BatchID]batchEnd
}

type batchEnd struct {
	cause error
	heard time.Time
}

func newActiveBatches() activeBatches {
	return activeBatches{served: map[store.BatchID]*batch{}, ended: map[store.BatchID]batchEnd{}}
}

func (a activeBatches) get(id store.BatchID, now time.Time) *batch {
	b := a.served[id]
	if b == nil {
		b = &batch{id: id, flow: scheduler.NewFlow()}
		a.served[id] = b
	}
	b.lastUsed = now
	return b
}

// noteRecord takes in a batch's latest record.
func (w *Worker) noteRecord(id store.BatchID, record store.Record) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case record.State == store.Unknown:
	case record.State == store.Closed:
		w.endBatch(id, errClosed)
	case record.Cancelled:
		w.endBatch(id, errCancelled)
	default:
		delete(w.batches.ended, id)
	}
}

// endBatch stops a batch's running puzzles, and any that come later.
func (w *Worker) endBatch(id store.BatchID, cause error) {
	w.batches.ended[id] = batchEnd{cause: cause, heard: time.Now()}
	for _, l := range w.leases {
		if l.Batch == id {
			l.stop(cause)
		}
	}
	if errors.Is(cause, errClosed) {
		delete(w.batches.served, id)
		for _, lane := range store.EntryLanes() {
			w.dropSource(store.Source{Lane: lane.Split(), Batch: id})
		}
	}
}

func (w *Worker) isClosed(id store.BatchID) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return errors.Is(w.batches.ended[id].cause, errClosed)
}

// forget drops what has long been unused. Each sweep names again the sources
// and the cancellations that still matter.
func (w *Worker) forget(now time.Time) {
	const after = 15 * time.Second
	for _, l := range w.leases {
		l.batch.lastUsed = now
	}
	for _, src := range w.sources {
		if !src.IsEntry() && now.Sub(src.confirmed) > after {
			w.dropSource(src.Source)
		} else if !src.IsEntry() {
			src.batch.lastUsed = now
		}
	}
	maps.DeleteFunc(w.batches.served, func(_ store.BatchID, b *batch) bool { return now.Sub(b.lastUsed) > after })
	maps.DeleteFunc(w.batches.ended, func(_ store.BatchID, e batchEnd) bool { return now.Sub(e.heard) > after })
}
