package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"puzzleq/jobs/internal/repeat"
	"puzzleq/jobs/internal/wire"
	"puzzleq/solvers"
)

// Bodies keeps the files that are too large for a message.
type Bodies interface {
	// Put retries until the body is stored. It returns [ErrTooLarge] for one
	// that could never fit.
	Put(ctx context.Context, batch BatchID, body []byte, events Upload) (wire.Ref, error)
	// Get retries too, and calls moved as each part arrives. It returns
	// [ErrMissing] if the body is not there, whole.
	Get(ctx context.Context, batch BatchID, ref wire.Ref, moved func()) ([]byte, error)
	// Delete removes a body, or with [AllBodies] all of the batch's.
	Delete(ctx context.Context, batch BatchID, id wire.BodyID) error
}

// Upload is told how a Put is getting on.
type Upload struct {
	// Moved is called when it gets further than it has been.
	Moved func()
	// Discard must see to it that a partial upload is deleted.
	Discard func(wire.BodyID)
}

// AllBodies matches every body in Delete.
const AllBodies wire.BodyID = 0

// The permanent errors of [Bodies].
var (
	ErrMissing  = Permanentf("its stored body is missing from the broker")
	ErrTooLarge = Permanentf("too large for the broker")
)

// RandomID is never zero, and fits the 53 bits that are safe in JSON.
func RandomID() uint64 { return rand.Uint64N(1<<53-1) + 1 }

func newRef(body []byte) wire.Ref { return wire.Ref{ID: wire.BodyID(RandomID()), Size: len(body)} }

// chunkedBodies keeps each chunk on a subject of its own, so that storing one twice
// is harmless, and half an upload can be purged with its batch.
type chunkedBodies struct {
	store  *Store
	stream jetstream.Stream
	token  string
}

// chunkSize takes a second at 1 Mbit/s.
const chunkSize = 128 << 10

func (c *chunkedBodies) subject(batch BatchID, id wire.BodyID, chunk string) string {
	body := "*"
	if id != AllBodies {
		body = strconv.FormatUint(uint64(id), 10)
	}
	return c.store.Namespace.Subject(c.token, string(batch), body, chunk)
}

func (c *chunkedBodies) Put(ctx context.Context, batch BatchID, body []byte, events Upload) (wire.Ref, error) {
	if config := c.stream.CachedInfo().Config; config.MaxBytes > 0 && int64(len(body)) > config.MaxBytes/4*3 {
		return wire.Ref{}, fmt.Errorf("%w: %s is over three quarters of the max_bytes of the stream %s (%s)",
			ErrTooLarge, solvers.Bytes(len(body)), config.Name, solvers.Bytes(config.MaxBytes))
	}
	failing := c.store.NewFailing()
	defer failing.Clear()
	var furthest atomic.Int64
	stored := func(chunks int) {
		if int64(chunks) > furthest.Load() {
			furthest.Store(int64(chunks))
			failing.Clear()
			events.Moved()
		}
	}
	// Uploads that have filled a stream between them would wait on each other
	// for ever. So one that is stuck deletes its chunks, and starts again later.
	for pause := 250 * time.Millisecond; ; pause = min(2*pause, 8*time.Second) {
		ref := newRef(body)
		err := c.upload(ctx, batch, ref.ID, body, pause, stored)
		stuck, ok := errors.AsType[stuckError](err)
		if !ok || ctx.Err() != nil {
			return ref, err
		}
		failing.Set(stuck.refusal)
		events.Discard(ref.ID)
		repeat.Sleep(ctx, pause+rand.N(2*pause))
	}
}

// A stuckError ends an upload whose stream stays full.
type stuckError struct{ refusal error }

func (e stuckError) Error() string { return e.refusal.Error() }

// upload passes stored the number of chunks that are stored, as it grows.
func (c *chunkedBodies) upload(ctx context.Context, batch BatchID, id wire.BodyID, body []byte, patience time.Duration, stored func(int)) error {
	var count atomic.Int64
	group, groupCtx := Pipeline(ctx)
	size := min(chunkSize, c.store.payloadLimit(c.stream))
	for start := 0; start < len(body) && groupCtx.Err() == nil; start += size {
		group.Go(func() error {
			began := time.Now()
			return c.store.Retry(groupCtx, func(ctx context.Context) error {
				_, err := c.store.publish(ctx, c.stream, c.subject(batch, id, strconv.Itoa(start/size)), body[start:min(start+size, len(body))])
				if err == nil {
					stored(int(count.Add(1)))
				} else if Classify(err) == Full && time.Since(began) > patience {
					return permanentError{stuckError{err}}
				}
				return err
			})
		})
	}
	return cmp.Or(group.Wait(), context.Cause(ctx))
}

func (c *chunkedBodies) Get(ctx context.Context, batch BatchID, ref wire.Ref, moved func()) ([]byte, error) {
	// The first chunk gives the size of all but the last.
	first, err := c.chunk(ctx, c.subject(batch, ref.ID, "0"), chunkSize)
	if err != nil {
		return nil, err
	}
	if len(first) == 0 || len(first) > ref.Size {
		return nil, ErrMissing
	}
	moved()
	body, size := solvers.NewBuffer(ref.Size), len(first)
	copy(body, first)
	group, groupCtx := Pipeline(ctx)
	for start := size; start < len(body) && groupCtx.Err() == nil; start += size {
		group.Go(func() error {
			place := body[start:min(start+size, len(body))]
			chunk, err := c.chunk(groupCtx, c.subject(batch, ref.ID, strconv.Itoa(start/size)), len(place))
			if err != nil {
				return err
			}
			if len(chunk) != len(place) {
				return ErrMissing
			}
			copy(place, chunk)
			moved()
			return nil
		})
	}
	return body, cmp.Or(group.Wait(), context.Cause(ctx))
}

func (c *chunkedBodies) chunk(ctx context.Context, subject string, size int) (data []byte, err error) {
	s := c.store
	err = s.Retry(ctx, func(ctx context.Context) error {
		err := s.transfer(ctx, &s.down, size, func(ctx context.Context) (int, error) {
			msg, err := c.stream.GetLastMsgForSubject(ctx, subject)
			if err == nil {
				data = msg.Data
			}
			return len(data), err
		})
		if !errors.Is(err, jetstream.ErrMsgNotFound) {
			return err
		}
		// Any replica may answer, and may be behind. Only the leader knows.
		if stored, err := s.subjects(ctx, c.stream, subject); err != nil || len(stored) > 0 {
			return cmp.Or(err, errors.New("a replica is catching up"))
		}
		return ErrMissing
	})
	return data, err
}

func (c *chunkedBodies) Delete(ctx context.Context, batch BatchID, id wire.BodyID) error {
	return c.store.purge(ctx, c.stream, c.subject(batch, id, "*"))
}

// memoryBodies hands bodies over within one process, uncopied.
type memoryBodies struct {
	mu     sync.Mutex
	bodies map[BatchID]map[wire.BodyID][]byte
}

func (s *memoryBodies) Put(_ context.Context, batch BatchID, body []byte, _ Upload) (wire.Ref, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bodies == nil {
		s.bodies = map[BatchID]map[wire.BodyID][]byte{}
	}
	if s.bodies[batch] == nil {
		s.bodies[batch] = map[wire.BodyID][]byte{}
	}
	ref := newRef(body)
	s.bodies[batch][ref.ID] = body
	return ref, nil
}

func (s *memoryBodies) Get(_ context.Context, batch BatchID, ref wire.Ref, _ func()) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	body, ok := s.bodies[batch][ref.ID]
	if !ok {
		return nil, ErrMissing
	}
	return body, nil
}

func (s *memoryBodies) Delete(_ context.Context, batch BatchID, id wire.BodyID) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id == AllBodies {
		delete(s.bodies, batch)
	}
	delete(s.bodies[batch], id)
	return nil
}
