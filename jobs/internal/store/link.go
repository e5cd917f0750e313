package store

import (
	"context"
	"slices"
	"sync"
	"time"

	"puzzleq/jobs/internal/repeat"
)

// A request is never given a fixed time, since on a slow link that would send
// again what is still on its way. It is lost only if the connection was, or if
// it stays unanswered while the link is seen to be idle: no earlier request is
// answered, and a ping comes straight back.
const (
	checkEvery  = time.Second
	baseTimeout = 2 * checkEvery
	maxTimeout  = 30 * time.Second
)

var errTimedOut = error(rewordedError{"JetStream does not answer, though the server does", ErrNoAnswer})

// A link tracks the requests on the connection.
type link struct {
	mu        sync.Mutex
	pending   []*request // oldest first
	roundTrip time.Duration
	fastest   time.Duration
}

type request struct {
	sent      time.Time
	idleSince time.Time // when the link was last seen to carry earlier traffic
}

// RoundTrip is the time that the broker has lately taken to answer.
func (s *Store) RoundTrip() time.Duration {
	s.link.mu.Lock()
	defer s.link.mu.Unlock()
	return s.link.roundTrip
}

// QueueingDelay is how long requests have lately queued in the broker, beyond the time
// that one write takes. It is zero while the broker keeps up.
func (s *Store) QueueingDelay() time.Duration {
	const oneWrite = 10 * time.Millisecond
	s.link.mu.Lock()
	defer s.link.mu.Unlock()
	return max(s.link.roundTrip-s.link.fastest-oneWrite, 0)
}

// MaxDelay bounds the time that a request made now may spend behind the bytes in
// flight.
func (s *Store) MaxDelay() time.Duration { return s.up.delay() + s.down.delay() + 2*s.RoundTrip() }

func (l *link) begin() *request {
	now := time.Now()
	r := &request{sent: now, idleSince: now}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = append(l.pending, r)
	return r
}

func (l *link) end(r *request, answered bool) {
	now := time.Now()
	l.mu.Lock()
	defer l.mu.Unlock()
	at := slices.Index(l.pending, r)
	l.pending = slices.Delete(l.pending, at, at+1)
	if !answered {
		return
	}
	for _, later := range l.pending[at:] {
		later.idleSince = now
	}
	if took := now.Sub(r.sent); l.roundTrip == 0 {
		l.roundTrip, l.fastest = took, took
	} else {
		l.roundTrip += (took - l.roundTrip) / 4
		l.fastest = min(l.fastest, took)
	}
}

// idleFor returns how long the link has been idle. A busy one starts that anew.
func (l *link) idleFor(r *request, busy bool) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	if busy {
		r.idleSince = time.Now()
	}
	return time.Since(r.idleSince)
}

// call makes one request, and ends it if it is lost or denied.
func (s *Store) call(ctx context.Context, send func(context.Context) error) error {
	if s.Conn.IsReconnecting() {
		return s.NoAnswer()
	}
	before := connState{reconnects: s.Conn.Stats().Reconnects, lastError: s.Conn.LastError()}
	attempt, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	r := s.link.begin()
	defer time.AfterFunc(checkEvery, func() { cancel(s.awaitLoss(attempt, r, before)) }).Stop()

	signalSending(ctx)
	err := send(attempt)
	ended := err != nil && attempt.Err() != nil
	s.link.end(r, err == nil || errorCode(err) != 0)
	if ended {
		return context.Cause(attempt)
	}
	return s.reword(err)
}

type connState struct {
	reconnects uint64
	lastError  error
}

// awaitLoss returns why a request will get no answer, or nil once ctx ends.
func (s *Store) awaitLoss(ctx context.Context, r *request, before connState) error {
	for {
		pinged := time.Now()
		if s.Ping(ctx) != nil || s.Conn.Stats().Reconnects != before.reconnects {
			return s.NoAnswer()
		}
		// A ping covers only the first hop, so behind a leaf node the bytes in
		// flight must be allowed for too.
		busy := time.Since(pinged) > checkEvery/2+s.RoundTrip()
		if s.link.idleFor(r, busy) >= timeoutOf(ctx)+s.MaxDelay()-checkEvery/2 {
			return s.deniedSince(before.lastError, errTimedOut)
		}
		if !repeat.Sleep(ctx, checkEvery) {
			return nil
		}
	}
}

type timeoutKey struct{}

func timeoutOf(ctx context.Context) time.Duration {
	if timeout, ok := ctx.Value(timeoutKey{}).(time.Duration); ok {
		return timeout
	}
	return baseTimeout
}

// withLongerTimeout doubles the last attempt's timeout, in case the broker is
// only slow.
func withLongerTimeout(ctx, last context.Context) context.Context {
	return context.WithValue(ctx, timeoutKey{}, min(2*timeoutOf(last), maxTimeout))
}
