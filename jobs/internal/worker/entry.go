package worker

import (
	"time"

	"puzzleq/jobs/internal/scheduler"
	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
)

// An entry lane is first in, first out, so a batch with a backlog there would
// hold up every later one. Workers therefore take more of it than their slots
// need, and move that surplus to the batch's own source.

// extraPacks returns how many packs to take from an entry lane whether or not the
// slots need them.
func (w *Worker) extraPacks(src *source, now time.Time) int {
	load := w.scheduler.Load(src.batch.flow)
	switch {
	case src.backlog == 0 && (load.Measured || load.Queued == 0):
		return 1 // an open pull, so that a new batch is seen at once
	case !w.canMove(src, load, now):
	case w.holdsUpOthers(src, load, now) && src.moving < maxMoves,
		// A busy broker is spared the moves until another batch needs them.
		isSlow(src, load) && src.moving == 0 && w.Store.QueueingDelay() == 0:
		return min(src.backlog, max(wire.MaxItems/src.packSize, 1))
	}
	if load.Queued == 0 && src.moving == 0 && !w.hasEarlierPacksMoved(src.Lane, src.batch) {
		return 1 // the next pack may be of another batch
	}
	return 0
}

// maxMoves bounds the pulls whose surplus a worker is moving.
const maxMoves = 4

// canMove reports whether the pace is known, and the batch's own source, the
// queue and the link can take its packs.
func (w *Worker) canMove(src *source, load scheduler.Load, now time.Time) bool {
	return load.Measured && now.After(src.batch.sharedUntil) && now.After(w.requeuePausedUntil) && !w.Store.Congested()
}

// isSlow reports whether solving packs like the lane's latest takes far longer
// than moving them.
func isSlow(src *source, load scheduler.Load) bool {
	moving := 50*time.Microsecond + 5*time.Duration(src.packBytes) // at 200 MB/s
	return load.Pace*time.Duration(src.packSize) > 20*moving
}

// holdsUpOthers reports whether the lane's backlog is long, and has more than
// one batch in it.
func (w *Worker) holdsUpOthers(src *source, load scheduler.Load, now time.Time) bool {
	const long = time.Second / 2
	if load.Pace.Seconds()*float64(src.packSize*src.backlog)/float64(w.Slots) < long.Seconds() {
		return false
	}
	if now.Sub(src.listed) > long && w.taking.Err() == nil {
		src.listed = now
		w.work.Go(func() { w.listBatches(src) })
	}
	return src.hasManyBatches
}

func (w *Worker) listBatches(src *source) {
	queued, _ := w.Store.Queued(w.taking, store.AnyBatch) // if it fails, the next may not
	batches := map[store.BatchID]bool{}
	for address := range queued {
		if address.Lane == src.Lane {
			batches[address.Batch] = true
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	src.hasManyBatches = len(batches) > 1
	signal(w.wake)
}

// hasEarlierPacksMoved reports whether packs of a batch wait in its own source.
func (w *Worker) hasEarlierPacksMoved(entry store.Lane, b *batch) bool {
	own := w.sources[store.Source{Lane: entry.Split(), Batch: b.id}]
	return own != nil && own.hasBacklog(time.Now())
}

// isSurplus decides about a pack from an entry lane. It is moved if it was taken
// only to clear the lane, or if earlier packs of its batch have been.
func (w *Worker) isSurplus(src *source, l *lease, wanted bool, now time.Time) bool {
	load := w.scheduler.Load(l.batch.flow)
	unwanted := !wanted && load.Queued+load.Running > 0 && (src.backlog > 0 || len(src.surplus) > 0)
	return (unwanted || load.Queued > 0 && w.hasEarlierPacksMoved(src.Lane, l.batch)) &&
		w.canMove(src, load, now) && (isSlow(src, load) || w.holdsUpOthers(src, load, now))
}

func (w *Worker) moveAllSurplus() {
	for _, lane := range store.EntryLanes() {
		if src := w.sources[store.Source{Lane: lane}]; src != nil {
			w.moveSurplus(src)
		}
	}
}

// moveSurplus requeues a pull's surplus together, so that small packs can join.
func (w *Worker) moveSurplus(src *source) {
	surplus := src.surplus
	if src.surplus = nil; len(surplus) == 0 {
		return
	}
	src.moving++
	w.work.Go(func() {
		for ofBatch := range byBatch(surplus) {
			w.requeueBatch(ofBatch)
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		src.moving--
		signal(w.wake)
	})
}
