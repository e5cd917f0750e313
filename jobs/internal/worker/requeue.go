package worker

import (
	"context"
	"iter"
	"reflect"
	"slices"
	"time"

	"puzzleq/jobs/internal/scheduler"
	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
)

// A segment is a range of a lease's puzzles.
type segment struct {
	*lease
	from, to int
}

// A part is a pack to requeue, and where its puzzles come from.
type part struct {
	pack     wire.Pack
	size     int
	segments []segment
}

// requeue puts puzzles back in the broker, in the background. The worker's lock
// must be held.
func (w *Worker) requeue(excess []scheduler.Excess) {
	for ofBatch := range byBatch(excess) {
		w.work.Go(func() { w.requeueBatch(ofBatch) })
	}
}

// byBatch yields each run of excess that is of one batch and lane.
func byBatch(excess []scheduler.Excess) iter.Seq[[]scheduler.Excess] {
	return func(yield func([]scheduler.Excess) bool) {
		for len(excess) > 0 {
			first := excess[0].Work.(*lease)
			count := slices.IndexFunc(excess, func(e scheduler.Excess) bool {
				l := e.Work.(*lease)
				return l.batch != first.batch || l.Lane != first.Lane
			})
			if count < 0 {
				count = len(excess)
			}
			if !yield(excess[:count]) {
				return
			}
			excess = excess[count:]
		}
	}
}

// requeueAll is for a worker that is stopping.
func (w *Worker) requeueAll() {
	w.moveAllSurplus()
	w.requeue(w.scheduler.Clear())
}

func (l *lease) requeueInterrupted() {
	if l.worker.taking.Err() == nil {
		return
	}
	// They have proved slow, so each may go to another worker.
	excess := l.asSingles(interrupted)
	for _, e := range excess {
		for i := e.From; i < e.To; i++ {
			l.states[i].Store(pending)
		}
	}
	if len(excess) > 0 {
		l.worker.requeueBatch(excess)
	}
}

// asSingles returns the puzzles in a state, to be requeued in a pack each.
func (l *lease) asSingles(state puzzleState) (excess []scheduler.Excess) {
	for from, to := range l.runs(state) {
		excess = append(excess, scheduler.Excess{Work: l, From: from, To: to, PartSize: 1})
	}
	return excess
}

// requeueBatch returns when each of one batch's puzzles is in a stored pack, or
// has been kept.
func (w *Worker) requeueBatch(excess []scheduler.Excess) {
	l := excess[0].Work.(*lease)
	lane, own, err := l.Lane.Split(), true, error(nil)
	if !l.closed() {
		own, err = w.ownSource(l.batch, store.Source{Lane: lane, Batch: l.Batch})
	}
	if err == nil && !own {
		lane = l.Lane.Entry()
		w.coarsen(excess, lane)
	}
	group, _ := store.Pipeline(w.storing)
	for _, p := range partsOf(excess, w.Store.MessageLimit()) {
		store.GoInOrder(w.storing, group, func(ctx context.Context) error {
			w.publishPart(ctx, lane, p, err)
			return nil
		})
	}
	_ = group.Wait() // each has dealt with its own failure
}

// coarsen keeps a batch in few packs while it shares an entry lane, where they
// take turns with other batches'. They split only if workers may be idle.
func (w *Worker) coarsen(excess []scheduler.Excess, lane store.Lane) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for i := range excess {
		e := &excess[i]
		switch l := e.Work.(*lease); {
		case l.mustSplit():
		case w.sources[store.Source{Lane: lane}].backlog == 0:
			e.PartSize = max(e.PartSize, (e.To-e.From+1)/2)
		default:
			e.PartSize = wire.MaxItems
		}
	}
}

// partsOf cuts each excess into even parts of about its size, and joins those
// that are small and adjacent.
func partsOf(excess []scheduler.Excess, maxSize int) (parts []*part) {
	for _, e := range excess {
		l, total := e.Work.(*lease), e.To-e.From
		count := max((total+e.PartSize/2)/e.PartSize, 1)
		for i := range count {
			s := segment{l, e.From + total*i/count, e.From + total*(i+1)/count}
			pack := l.pack.Slice(s.from, s.to)
			pack.Pace, pack.Attempts = e.Pace, l.inheritedAttempts()
			next := &part{pack: pack, size: pack.Size(), segments: []segment{s}}
			if n := len(parts); n == 0 || !parts[n-1].join(next, min(e.PartSize, wire.MaxItems), maxSize) {
				parts = append(parts, next)
			}
		}
	}
	return parts
}

// join appends the next part, if the two can be one pack.
func (p *part) join(next *part, maxItems, maxSize int) bool {
	a, b := &p.pack, &next.pack
	if a.Span().End() != b.First || len(a.Items)+len(b.Items) > maxItems || p.size+next.size > maxSize ||
		a.Task != b.Task || a.Attempts != b.Attempts || !reflect.DeepEqual(a.Options, b.Options) ||
		a.Items[0].HasStoredBody() || b.Items[0].HasStoredBody() {
		return false
	}
	a.Items = slices.Concat(a.Items, b.Items)
	p.size, p.segments = p.size+next.size, append(p.segments, next.segments...)
	return true
}

// publishPart keeps the part here if the queue refuses it, or if err says that it
// has no source to go to. Waiting for room could deadlock, since only finishing
// packs like this one makes room.
func (w *Worker) publishPart(ctx context.Context, lane store.Lane, p *part, err error) {
	l := p.segments[0].lease
	if err == nil && !l.closed() {
		err = w.Store.Retry(ctx, func(ctx context.Context) error {
			err := w.Store.PublishPack(ctx, lane, l.Batch, p.pack)
			if err != nil && store.Classify(err) == store.Full {
				return store.Permanentf("%w", err)
			}
			return err
		})
	}
	if err != nil {
		w.keep(p, err)
		return
	}
	for _, s := range p.segments {
		s.settle(s.from, s.to)
		signal(s.wake)
	}
}

// keep queues here again a part that could not be requeued.
func (w *Worker) keep(p *part, cause error) {
	const pause = 2 * time.Second
	w.mu.Lock()
	defer w.mu.Unlock()
	if now := time.Now(); now.After(w.requeuePausedUntil) {
		if w.taking.Err() != nil {
			w.Log.Warn().Err(cause).Msg("cannot requeue puzzles; their packs will be delivered again")
		} else if w.requeuePausedUntil.IsZero() {
			w.Log.Warn().Err(cause).Msg("cannot requeue puzzles for other workers; solving them here")
		}
		w.requeuePausedUntil = now.Add(pause)
	}
	for _, s := range p.segments {
		if w.taking.Err() == nil {
			w.scheduler.Add(s.batch.flow, scheduler.NewTask(s.lease, s.from, s.to))
		} else {
			s.abandon(s.from, s.to, cause)
			signal(s.wake)
		}
	}
}
