package worker

import (
	"time"

	"puzzleq/jobs/internal/scheduler"
)

// idleTick replaces [scheduler.Tick] while the worker holds nothing.
const idleTick = 200 * time.Millisecond

// manage does all that the worker does on its own initiative, until it has
// stopped: pulling, trimming, renewing and forgetting.
func (w *Worker) manage() {
	period := idleTick
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	var forgotten time.Time
	reconnects := w.Store.Conn.Stats().Reconnects
	for ticked := true; ; {
		now := time.Now()
		w.mu.Lock()
		if ticked {
			if latest := w.Store.Conn.Stats().Reconnects; latest != reconnects {
				reconnects = latest
				w.dropPulls()
			}
			w.renew(now)
			w.trim(now)
			if now.Sub(forgotten) > time.Second {
				forgotten = now
				w.forget(now)
			}
		}
		if w.taking.Err() == nil {
			w.pull(now)
		}
		want := idleTick
		if now.Sub(w.lastPack) < idleTick || len(w.leases) > 0 {
			want = scheduler.Tick
		}
		w.mu.Unlock()

		if want != period {
			period = want
			ticker.Reset(period)
		}
		select {
		case <-w.storing.Done():
			return
		case <-w.wake:
			ticked = false
		case <-ticker.C:
			ticked = true
		}
	}
}

// renew extends each lease that is a fifth gone.
func (w *Worker) renew(now time.Time) {
	if w.deniedWrites.Load() > 0 {
		return // a worker with other rights may do better
	}
	for _, l := range w.leases {
		if now.Sub(l.renewed) >= l.term/5 && l.Renew() == nil {
			l.renewed = now
		}
	}
}

func (w *Worker) trim(now time.Time) {
	w.moveAllSurplus()
	// On a full link, puzzles only seem slow, and moving them would slow the rest.
	if now.After(w.requeuePausedUntil) && !w.Store.UplinkBusy() {
		w.requeue(w.scheduler.Trim(w.Store.RoundTrip()))
	}
}
