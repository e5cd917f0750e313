// Package repeat has the timing of loops: a periodic call, and a pause between
// attempts.
package repeat

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Sleep pauses, and reports false if ctx ends first.
func Sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

// A Repeater makes a call again and again, with a pause before each. Unlike a
// goroutine with a ticker it costs next to nothing until the first, and most
// batches and packs are over before then.
type Repeater struct {
	timer   *time.Timer
	hurried atomic.Bool

	mu      sync.Mutex // held during a call
	stopped bool
}

// Every starts a Repeater.
func Every(pause time.Duration, call func()) *Repeater {
	r := &Repeater{}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.timer = time.AfterFunc(pause, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.stopped {
			return
		}
		r.hurried.Store(false)
		call()
		if r.timer.Reset(pause); r.hurried.Load() {
			r.timer.Reset(0)
		}
	})
	return r
}

// Hurry cuts the next pause short.
func (r *Repeater) Hurry() {
	if !r.hurried.Swap(true) {
		r.timer.Reset(0)
	}
}

// Stop waits for a call that has begun, and allows no more.
func (r *Repeater) Stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stopped = true
	r.timer.Stop()
}
