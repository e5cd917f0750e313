package store

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

// Ping returns once the server has all that was sent before it.
func (s *Store) Ping(ctx context.Context) error {
	// The library demands a deadline. The end of the connection comes sooner.
	ctx, cancel := context.WithTimeout(ctx, time.Hour)
	defer cancel()
	err := s.Conn.FlushWithContext(ctx)
	if errors.Is(err, nats.ErrConnectionClosed) && !s.Conn.IsClosed() {
		return s.NoAnswer() // the library says "closed" of a ping that a reconnection cut off
	}
	return err
}

// A probe is the latest ping of [Store.Silence].
type probe struct {
	mu         sync.Mutex
	sent       time.Time
	unanswered bool
	received   uint64 // the connection's count of messages
	quietSince time.Time
}

// Silence returns [ErrNoAnswer] if for some seconds neither a pong nor any
// message has come, as from a frozen server. It must be polled, and then pings
// as needed. Unlike the connection's methods, it does not wait for a write that
// is blocked.
func (s *Store) Silence() error {
	const (
		pingEvery = 2 * time.Second
		// The largest message takes half of this at 1 Mbit/s.
		tolerated = 4 * time.Second
	)
	p, now := &s.probe, time.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	if received := atomic.LoadUint64(&s.Conn.InMsgs); received != p.received || !p.unanswered {
		p.received, p.quietSince = received, now
	}
	if !p.unanswered && now.Sub(p.sent) >= pingEvery && !s.Private {
		p.sent, p.unanswered = now, true
		go func() {
			_ = s.Ping(context.Background()) // the connection's state tells of a failure
			p.mu.Lock()
			defer p.mu.Unlock()
			p.unanswered = false
		}()
	}
	if now.Sub(p.quietSince) > tolerated+min(s.up.delay()+s.down.delay(), tolerated) {
		return s.NoAnswer()
	}
	return nil
}
