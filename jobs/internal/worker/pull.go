package worker

import (
	"slices"
	"time"

	"puzzleq/jobs/internal/scheduler"
	"puzzleq/jobs/internal/store"
)

// A pull is an open request for packs.
type pull struct {
	store.Pull
	sent      time.Time
	due       time.Time // by when a waiting pack would have come
	onBacklog bool      // packs were thought to be waiting
	wanted    int       // how many of them the slots need; others are to be moved
	bytes     int       // delivered so far
}

// hasBacklog reports whether packs are thought to be waiting. A pull that is not
// served at once shows that others took them.
func (src *source) hasBacklog(now time.Time) bool {
	return src.backlog > 0 && now.After(src.retryAt) && (src.pull == nil || now.Before(src.pull.due))
}

// maxQuietPulls bounds the open pulls on batches' sources that seem empty. If
// there are more, they take turns.
const maxQuietPulls = 32

// pull asks each source for what the scheduler wants of it.
func (w *Worker) pull(now time.Time) {
	if w.preparing > 0 || w.held >= w.maxHeld || w.deniedWrites.Load() > 0 || !w.Store.Conn.IsConnected() {
		return
	}
	roundTrip := w.Store.RoundTrip()
	if now.Before(w.nextPlan) || w.scheduler.Stalled(roundTrip) {
		return
	}
	// A plan takes time for each source, so with very many it is made less often.
	if len(w.sources) > maxQuietPulls {
		w.nextPlan = now.Add(time.Duration(len(w.sources)) * 100 * time.Microsecond)
	}
	sources := make([]*source, 0, len(w.sources))
	for _, src := range w.sources {
		w.expirePull(src, now)
		sources = append(sources, src)
	}
	slices.SortFunc(sources, func(a, b *source) int { return a.pulled.Compare(b.pulled) })
	demands, quiet := make([]*scheduler.Demand, len(sources)), 0
	for i, src := range sources {
		// What a batch has in its own source comes before its packs in an entry lane.
		backlog := src.hasBacklog(now) && (!src.IsEntry() || !w.hasEarlierPacksMoved(src.Lane, src.batch))
		demands[i] = &scheduler.Demand{Flow: src.batch.flow, Backlog: backlog, PackSize: src.packSize}
		if src.pull != nil && !backlog {
			quiet++
		}
	}
	w.scheduler.Plan(slices.Clone(demands), roundTrip)

	for i, src := range sources {
		if src.pull != nil || src.reopening || now.Before(src.retryAt) {
			continue
		}
		wanted := min(demands[i].Packs, src.backlog+1)
		packs := wanted
		if src.IsEntry() {
			if w.hasEarlierPacksMoved(src.Lane, src.batch) {
				wanted = 0
			}
			packs = max(wanted, w.extraPacks(src, now))
		} else if wanted > 0 && src.backlog == 0 {
			if quiet++; quiet > maxQuietPulls {
				continue
			}
		}
		if packs > 0 {
			w.sendPull(src, packs, wanted, now)
		}
	}
}

func (w *Worker) sendPull(src *source, packs, wanted int, now time.Time) {
	terms := w.terms[src.Lane.Entry()]
	// A pull ends well within a lease, or else a frozen worker would swallow the
	// redelivery of the very packs that it holds. An idle one holds none.
	wait := terms.Lease * 2 / 5
	if len(w.leases) == 0 && src.IsEntry() && now.Sub(w.lastPack) > terms.Lease {
		wait = terms.Lease * 9 / 5
	}
	w.lastPull++
	p := &pull{
		ID: w.lastPull, Source: src.Source, Packs: packs, PackSize: src.packBytes, Wait: wait,
		sent: now, due: now.Add(2*w.Store.RoundTrip() + scheduler.Tick), onBacklog: src.backlog > 0, wanted: wanted,
	}
	if w.puller.Send(&p.Pull, terms) == nil { // it fails only while the broker is away
		src.pull, src.pulled = p, now
	}
}

// countDelivery notes a pack against its source's pull, and reports whether the
// slots had asked for it.
func (w *Worker) countDelivery(src *source, d store.Delivery, now time.Time) (wanted bool) {
	// A small pack among large ones must not bring on a pull of many.
	src.backlog, src.packSize, src.packBytes = d.Backlog, max(d.Count, src.packSize*2/3, 1), max(len(d.Msg.Data), src.packBytes*2/3)
	src.failing.Clear()
	p := src.pull
	if p == nil {
		return true
	}
	p.Packs, p.wanted, p.bytes = p.Packs-1, p.wanted-1, p.bytes+len(d.Msg.Data)
	if p.Packs == 0 {
		if src.pull = nil; p.onBacklog && d.Backlog > 0 {
			w.puller.Observe(p.bytes, now.Sub(p.sent))
		}
	}
	return p.wanted >= 0
}

// pullEnded is called for a pull that brought fewer packs than it asked for.
func (w *Worker) pullEnded(id store.Source, pullID store.PullID, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	src, now := w.sources[id], time.Now()
	if src == nil || src.pull == nil || src.pull.ID != pullID {
		return
	}
	if err != nil {
		w.sourceFailed(src, err, now)
	} else {
		src.failing.Clear()
		if src.confirmed = now; now.Sub(src.pull.sent) >= src.pull.Wait {
			src.backlog = 0
		} else if src.pull.bytes == 0 {
			src.packBytes = w.maxHeld // the next pack is past the pull's bytes, so ask for it alone
		}
	}
	src.pull = nil
	signal(w.wake)
}

// expirePull gives up a pull whose end never came, as when its server died.
func (w *Worker) expirePull(src *source, now time.Time) {
	const slack = time.Second
	if p := src.pull; p != nil && now.Sub(p.sent) > p.Wait+slack && now.Sub(p.sent) > p.Wait+slack+w.Store.MaxDelay() {
		src.pull = nil
		w.sourceFailed(src, w.puller.Unanswered(), now)
	}
}

// dropPulls is for a new connection, which has none of them.
func (w *Worker) dropPulls() {
	for _, src := range w.sources {
		src.pull = nil
	}
}
