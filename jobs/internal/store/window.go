package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// A window bounds the bytes in flight in one direction, so that heartbeats,
// leases and pings do not queue behind them for long. As in delay-based
// congestion control, it grows while transfers are quick, and shrinks to what
// the link carries in targetLatency when they are not.
type window struct {
	mu       sync.Mutex
	extra    int     // its size above minWindow
	rate     float64 // bytes a second, at least; zero until measured
	slow     bool    // the latest transfer took longer than the target
	fastest  time.Duration
	inFlight int
	waiters  []waiter
}

const (
	minWindow     = 192 << 10 // two chunks overlap
	maxWindow     = 16 << 20
	targetLatency = 500 * time.Millisecond
	// A smaller message goes at once, and says nothing of the link's rate.
	smallMessage = 16 << 10
	// slowestRate is assumed of a link until it is measured: 1 Mbit/s.
	slowestRate = 125_000
)

type waiter struct {
	size  int
	ready chan struct{}
}

// delay is twice the time that the bytes in flight should take.
func (w *window) delay() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	// Writes that are lost in an election look like a very slow link. Unbounded,
	// each loss would make the next take longer to notice.
	const most = 8 * time.Second
	return min(time.Duration(2*float64(w.inFlight)/max(w.rate, slowestRate)*float64(time.Second)), most)
}

// acquire waits for room, in turn, and returns the bytes then in flight.
func (w *window) acquire(ctx context.Context, size int) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if size < smallMessage || len(w.waiters) == 0 && w.inFlight < minWindow+w.extra {
		w.inFlight += size
		return w.inFlight, nil
	}
	me := waiter{size: size, ready: make(chan struct{})}
	w.waiters = append(w.waiters, me)
	w.mu.Unlock()
	select {
	case <-me.ready:
	case <-ctx.Done():
	}
	w.mu.Lock()
	if at := slices.Index(w.waiters, me); at >= 0 {
		w.waiters = slices.Delete(w.waiters, at, at+1)
		return 0, context.Cause(ctx)
	}
	return w.inFlight, nil
}

func (w *window) release(size int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.inFlight -= size; len(w.waiters) > 0 && w.inFlight < minWindow+w.extra; w.waiters = w.waiters[1:] {
		w.inFlight += w.waiters[0].size
		close(w.waiters[0].ready)
	}
}

// observe takes in a transfer of size bytes, which was the last of ahead bytes
// to go.
func (w *window) observe(size, ahead int, took time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if size < smallMessage {
		return
	}
	w.fastest = min(took, cmp.Or(w.fastest, took))
	w.rate = float64(ahead) / max(took, time.Microsecond).Seconds()
	// Distance alone must not shrink the window.
	target := targetLatency + min(w.fastest, targetLatency)
	fits := int(min(w.rate*target.Seconds(), maxWindow))
	if w.slow = took > target; w.slow {
		w.extra = max(fits-minWindow, 0)
	} else {
		w.extra = max(w.extra, min(w.extra+2*size, fits-minWindow))
	}
}

// Congested reports whether large messages have lately been slow to pass.
func (s *Store) Congested() bool { return s.up.isSlow() || s.down.isSlow() }

// readSize is how much one read or pull should ask for. Its request waits behind
// the bytes going up, so it asks for as many, if the link has shown that it can
// bring them soon. A smaller read would leave the way down idle.
func (s *Store) readSize() int {
	s.up.mu.Lock()
	sending := s.up.inFlight
	s.up.mu.Unlock()
	s.down.mu.Lock()
	defer s.down.mu.Unlock()
	return max(minWindow+s.down.extra, int(min(float64(sending), s.down.rate*4*targetLatency.Seconds())))
}

// UplinkBusy reports whether a write made now would wait long behind others.
func (s *Store) UplinkBusy() bool { return s.up.delay() > 2*targetLatency }

func (w *window) isSlow() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.slow && w.extra == 0
}

// transfer makes a call that is expected to move size bytes, once the window has
// room. send returns how many it did move.
func (s *Store) transfer(ctx context.Context, w *window, size int, send func(context.Context) (int, error)) error {
	ahead, err := w.acquire(ctx, size)
	if err != nil {
		return err
	}
	defer w.release(size)
	started, moved := time.Now(), size
	err = s.call(ctx, func(ctx context.Context) error {
		n, err := send(ctx)
		if err == nil {
			moved = n
		}
		return err
	})
	if err == nil || errors.Is(err, errTimedOut) {
		w.observe(moved, ahead-size+moved, time.Since(started))
	}
	return err
}
