package worker

import (
	"errors"
	"time"

	"github.com/nats-io/nats.go"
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
