package client

import (
	"context"
	"errors"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
	"puzzleq/solvers"
)

// maxSending bounds the bytes of the packs that are being stored at once, apart
// from one larger pack alone.
const maxSending = 16 << 20

// A sender stores the packs that come on a channel. A failure ends the batch,
// through its watchdog.
type sender struct {
	store     *store.Store
	lane      store.Lane
	heartbeat *heartbeat
	watchdog  *watchdog

	sending atomic.Int32
	cancel  context.CancelFunc
	done    chan struct{} // closed when the channel is, and all is stored
}

func (c *Client) startSender(ctx context.Context, lane store.Lane, heartbeat *heartbeat, watchdog *watchdog, packs <-chan wire.Pack) *sender {
	s := &sender{store: c.Store, lane: lane, heartbeat: heartbeat, watchdog: watchdog, done: make(chan struct{})}
	ctx, s.cancel = context.WithCancel(ctx)
	go func() {
		defer close(s.done)
		if err := s.run(ctx, packs); ctx.Err() == nil {
			watchdog.fail(err)
		}
	}()
	return s
}

func (s *sender) run(ctx context.Context, packs <-chan wire.Pack) error {
	group, ctx := store.Pipeline(ctx)
	room := semaphore.NewWeighted(maxSending)
	for {
		var pack wire.Pack
		more := false
		select {
		case <-ctx.Done():
		case pack, more = <-packs:
		}
		if !more {
			return group.Wait()
		}
		s.sending.Add(1)
		s.heartbeat.sent(pack.Span().End(), false)
		size := int64(min(pack.Size(), maxSending))
		if room.Acquire(ctx, size) != nil {
			return group.Wait()
		}
		store.GoInOrder(ctx, group, func(ctx context.Context) error {
			defer s.sending.Add(-1)
			defer room.Release(size)
			return s.publish(ctx, pack)
		})
	}
}

func (s *sender) busy() bool { return s.sending.Load() > 0 }

func (s *sender) stop() {
	s.cancel()
	<-s.done
}

// publish stores a pack, and first any files that do not fit its message.
func (s *sender) publish(ctx context.Context, pack wire.Pack) error {
	if s.lane == store.Detached {
		defer s.watchdog.watch()() // a waiting batch is watched while results are outstanding
	}
	if item := pack.Items[0]; item.Size() > s.store.MessageLimit() {
		err := s.storeBodies(ctx, &item.Input, &item.Answer)
		if errors.Is(err, store.ErrTooLarge) {
			item = wire.Item{Name: item.Name, Status: solvers.Invalid, Reason: err.Error()}
		} else if err != nil {
			return err
		}
		pack.Items = []wire.Item{item}
	}
	defer s.watchdog.noteMoved()
	return s.store.Retry(ctx, func(ctx context.Context) error { return s.store.PublishPack(ctx, s.lane, s.heartbeat.batch, pack) })
}

func (s *sender) storeBodies(ctx context.Context, bodies ...*wire.Body) error {
	for _, body := range bodies {
		if body.Len() <= s.store.InlineLimit() {
			continue
		}
		s.heartbeat.noteBody()
		ref, err := s.store.Inputs.Put(ctx, s.heartbeat.batch, body.Bytes, store.Upload{Moved: s.watchdog.noteMoved, Discard: s.heartbeat.discard})
		if err != nil {
			return err
		}
		*body = wire.Body{Ref: ref}
	}
	return nil
}
