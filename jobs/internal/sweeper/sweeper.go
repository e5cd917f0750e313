// Package sweeper deletes what nobody will read, and gives a consumer to each
// batch that lacks one.
//
// Only workers delete, since the right to purge a stream cannot be limited to
// one's own batch. One of them sweeps at a time, and announces each sweep; when
// it falls silent, another takes over. Every step is safe to repeat, so it does
// no harm if two sweep at once.
package sweeper

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"puzzleq/jobs/internal/store"
)

// Config describes a [Sweeper].
type Config struct {
	Store                  *store.Store
	Log                    zerolog.Logger
	Retention, Abandonment time.Duration

	Terms func(store.Lane) store.Terms
	// IsClosed reports a batch that was lately heard to be closed.
	IsClosed func(store.BatchID) bool
}

// A Sweeper is one worker's part in the sweeping.
type Sweeper struct {
	Config
	id           uint64
	interval     time.Duration
	leading      atomic.Bool
	otherSweeper chan struct{}             // told when one is heard that goes first
	heard        atomic.Pointer[time.Time] // another's last sweep
	tidying      chan struct{}             // bounds the notices being acted on

	seen map[store.BatchID]observation // belongs to Run

	mu      sync.Mutex
	refused map[store.BatchID]time.Time // live submitters whose records the store refuses
}

// New returns a sweeper that is not yet running.
func New(config Config) *Sweeper {
	interval := min(5*time.Second, config.Retention/2, config.Abandonment/4)
	return &Sweeper{
		Config: config, id: store.RandomID(), interval: max(interval, 50*time.Millisecond),
		otherSweeper: make(chan struct{}, 1), tidying: make(chan struct{}, 16),
		seen: map[store.BatchID]observation{}, refused: map[store.BatchID]time.Time{},
	}
}

// NoteAnnouncement notes another worker's sweep. Of two that sweep, the one with
// the lower id goes on.
func (s *Sweeper) NoteAnnouncement(a store.Announcement) {
	if a.Sweeper == 0 || a.Sweeper == s.id || s.leading.Load() && a.Sweeper > s.id {
		return
	}
	s.heard.Store(new(time.Now()))
	select {
	case s.otherSweeper <- struct{}{}:
	default:
	}
}

// Run sweeps whenever no other worker does, until ctx ends.
func (s *Sweeper) Run(ctx context.Context) {
	// At random, so that one worker takes over before the others try.
	takeOver := func() time.Duration { return s.interval*5/4 + rand.N(s.interval) }
	logged := false
	for wait := takeOver(); ; {
		select {
		case <-ctx.Done():
			return
		case <-s.otherSweeper:
			s.leading.Store(false)
			clear(s.seen)
			wait = takeOver()
			continue
		case <-time.After(wait):
		}
		s.leading.Store(true)
		started := time.Now()
		err := s.sweep(ctx)
		if wait = max(s.interval-time.Since(started), s.interval/4); err == nil {
			logged = false
			continue
		}
		// Submitters cannot write during an outage, so it does not count as abandonment.
		clear(s.seen)
		// The worker itself reports an outage.
		if outage := errors.Is(err, store.ErrNoAnswer) || errors.Is(err, store.ErrUnavailable); !logged && !outage && ctx.Err() == nil {
			logged = true
			s.Log.Warn().Err(err).Msg("cannot sweep")
		}
	}
}
