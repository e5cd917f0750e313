// Package store lays the queue out in JetStream: its streams, their subjects,
// and the reads and writes on them. A call makes one attempt unless it says
// otherwise; [Store.Retry] repeats one through an outage.
package store

import (
	"context"
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Config says which streams to use, and how to create those that are missing.
type Config struct {
	Namespace Namespace
	Replicas  int
	Private   bool
	Existing  bool // create nothing

	// At most one of these says where the JetStream API is.
	Domain, APIPrefix string

	OnStall func(cause error) // for New
}

// A Store is one namespace's streams.
type Store struct {
	Config
	Conn *nats.Conn

	Inputs, Outputs Bodies

	js                             jetstream.JetStream
	api                            string // the prefix of JetStream's subjects
	jobs, inputs, results, batches jetstream.Stream

	link     link
	probe    probe
	up, down window
	failures failures
	refusals refusals
	clock    atomic.Pointer[clockReading]
}

// New finds the streams, or creates them.
func New(ctx context.Context, conn *nats.Conn, config Config) (*Store, error) {
	if err := config.Namespace.Validate(); err != nil {
		return nil, err
	}
	s := &Store{Config: config, Conn: conn, api: jetstream.DefaultAPIPrefix}
	if config.Domain != "" {
		s.api = "$JS." + config.Domain + ".API."
	} else if config.APIPrefix != "" {
		s.api = strings.TrimSuffix(config.APIPrefix, ".") + "."
	}
	var err error
	// Store.call decides when a request is lost.
	if s.js, err = jetstream.NewWithAPIPrefix(conn, s.api, jetstream.WithDefaultTimeout(math.MaxInt64/2)); err != nil {
		return nil, err
	}
	var streams []jetstream.Stream
	const noticeAfter = 2 * time.Second
	started, told := time.Now(), config.OnStall == nil
	err = s.Retry(ctx, func(ctx context.Context) (err error) {
		streams, err = s.ensureStreams(ctx)
		if err = s.detectNoJetStream(err); err != nil && !told && Classify(err) != Permanent && ctx.Err() == nil && time.Since(started) > noticeAfter {
			told = true
			config.OnStall(fmt.Errorf("opening the queue: %w", err))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	s.batches, s.results, s.inputs, s.jobs = streams[0], streams[1], streams[2], streams[3]
	s.setClock(s.jobs.CachedInfo().TimeStamp)
	s.Inputs = &chunkedBodies{store: s, stream: s.inputs, token: inputsToken}
	s.Outputs = &chunkedBodies{store: s, stream: s.results, token: outputsToken}
	if config.Private {
		s.Inputs, s.Outputs = &memoryBodies{}, &memoryBodies{}
	} else {
		s.watchRefusals()
	}
	return s, nil
}

// MessageLimit is the most that a pack or a message of results should hold.
func (s *Store) MessageLimit() int {
	const large = 256 << 10 // past this, a message saves nothing more
	return min(large, s.payloadLimit(s.jobs), s.payloadLimit(s.results))
}

// InlineLimit is the largest file that travels inside its message. An item
// has up to three parts, and always fits a message.
func (s *Store) InlineLimit() int { return s.MessageLimit() / 4 }

func (s *Store) payloadLimit(stream jetstream.Stream) int {
	const envelope = 256 // headers, and a pack's options
	limit, config := s.Conn.MaxPayload(), stream.CachedInfo().Config
	if config.MaxMsgSize > 0 {
		limit = min(limit, int64(config.MaxMsgSize))
	}
	if config.MaxBytes > 0 {
		limit = min(limit, config.MaxBytes/8)
	}
	return max(int(limit)-envelope, envelope)
}

// A clockReading pairs the broker's time with this process's monotonic clock.
type clockReading struct{ broker, local time.Time }

func (s *Store) setClock(broker time.Time) {
	s.clock.Store(&clockReading{broker: broker, local: time.Now()})
}

// Now is the time by the broker's clock. Every stored time is by that clock,
// so the clocks of workers and submitters need not be right.
func (s *Store) Now() time.Time {
	reading := s.clock.Load()
	return reading.broker.Add(time.Since(reading.local))
}

func (s *Store) info(ctx context.Context, stream jetstream.Stream, opts ...jetstream.StreamInfoOpt) (info *jetstream.StreamInfo, err error) {
	err = s.call(ctx, func(ctx context.Context) (err error) {
		info, err = stream.Info(ctx, opts...)
		return err
	})
	if err == nil {
		s.setClock(info.TimeStamp)
	}
	return info, err
}

// subjects counts a stream's messages by subject. The leader answers, so the
// count is never stale.
func (s *Store) subjects(ctx context.Context, stream jetstream.Stream, filter string) (map[string]uint64, error) {
	info, err := s.info(ctx, stream, jetstream.WithSubjectFilter(filter))
	if err != nil {
		return nil, err
	}
	return info.State.Subjects, nil
}

func (s *Store) purge(ctx context.Context, stream jetstream.Stream, filter string, opts ...jetstream.StreamPurgeOpt) error {
	return s.call(ctx, func(ctx context.Context) error {
		return stream.Purge(ctx, append(opts, jetstream.WithPurgeSubject(filter))...)
	})
}

func nameOf(stream jetstream.Stream) string { return stream.CachedInfo().Config.Name }
