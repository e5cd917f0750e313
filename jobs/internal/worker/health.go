package worker

import (
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"puzzleq/jobs/internal/store"
)

var errBrokerAway = errors.New("the broker is away")

// Problem says why the worker cannot work now, or is nil.
func (w *Worker) Problem() error {
	if w.BrokerErr != nil {
		if err := w.BrokerErr(); err != nil {
			return err
		}
	}
	// First, since the connection's state cannot be read during a blocked write.
	if err := w.Store.Silence(); err != nil {
		return err
	}
	if !w.Store.Conn.IsConnected() {
		return errBrokerAway
	}
	if err := w.Store.Denial(); err != nil {
		return err
	}
	if err := w.Store.Failure(); err != nil {
		return err
	}
	if last := w.packFailure.Load(); last != nil && time.Now().Before(last.until) {
		return last.cause
	}
	return nil
}

// A packFailure is one that the worker does not retry itself, but will meet
// again when its pack is delivered again.
type packFailure struct {
	cause error
	until time.Time
}

// notePackFailure makes a pack's failure the worker's problem, until the pack has
// had time to return and fail again.
func (l *lease) notePackFailure(cause error) {
	const timeToFail = 4 * time.Second
	l.worker.packFailure.Store(&packFailure{cause: cause, until: time.Now().Add(l.term + timeToFail)})
}

// notePauses logs each paused consumer once. It is no problem of the worker's,
// which goes on serving the others.
func (w *Worker) notePauses(pauses []store.Pause) {
	known := *w.paused.Swap(&pauses)
	for _, pause := range pauses {
		if !slices.ContainsFunc(known, func(p store.Pause) bool { return p.Source == pause.Source }) {
			w.Log.Warn().Err(pause).Msg("queued puzzles are held up")
		}
	}
}

// logHealth says once that the worker has a problem, and once that it is over.
func (w *Worker) logHealth() {
	const healthyAfter = 2 * time.Second
	var lastSeen time.Time // zero while there is no problem
	for ticks := time.Tick(idleTick); ; {
		select {
		case <-w.storing.Done():
			return
		case <-ticks:
		}
		switch problem := w.Problem(); {
		case errors.Is(problem, errBrokerAway): // whoever made the connection reports that
			if w.Store.Conn.IsClosed() {
				w.stopTaking(failure{nats.ErrConnectionClosed})
			}
		case problem != nil:
			if lastSeen.IsZero() {
				w.Log.Warn().Err(problem).Msg("cannot work; trying again")
			}
			lastSeen = time.Now()
		case !lastSeen.IsZero() && time.Since(lastSeen) > healthyAfter:
			w.Log.Info().Msg("working again")
			lastSeen = time.Time{}
		}
	}
}
