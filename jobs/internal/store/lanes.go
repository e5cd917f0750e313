package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"puzzleq/jobs/internal/wire"
)

// PublishPack queues a pack.
func (s *Store) PublishPack(ctx context.Context, lane Lane, batch BatchID, pack wire.Pack) error {
	address := Address{Lane: lane, Batch: batch, Count: len(pack.Items)}
	return s.encodeAndPublish(ctx, s.jobs, address.subject(s.Namespace), pack.Append)
}

// AnyBatch matches every batch in [Store.Queued].
const AnyBatch BatchID = "*"

// Queued counts the packs that are waiting or being worked on.
func (s *Store) Queued(ctx context.Context, batch BatchID) (map[Address]int, error) {
	counts, err := s.subjects(ctx, s.jobs, s.jobsOf(batch))
	packs := make(map[Address]int, len(counts))
	for subject, count := range counts {
		if address, ok := parseAddress(subject); ok {
			packs[address] += int(count)
		}
	}
	return packs, err
}

func (s *Store) jobsOf(batch BatchID) string {
	return s.Namespace.Subject(jobsToken, "*", string(batch), "*")
}

// LastQueued is the sequence of the latest pack, as of the last look at the
// stream.
func (s *Store) LastQueued() uint64 { return s.jobs.CachedInfo().State.LastSeq }

// A Source is what one consumer delivers: all of an entry lane, or one batch's
// packs in a split lane.
type Source struct {
	Lane  Lane    `json:"lane"`
	Batch BatchID `json:"batch"` // empty for an entry lane
}

// Source returns the source that delivers the packs at an address.
func (a Address) Source() Source {
	if a.Lane == a.Lane.Entry() {
		return Source{Lane: a.Lane}
	}
	return Source{Lane: a.Lane, Batch: a.Batch}
}

// IsEntry reports whether the source is an entry lane.
func (src Source) IsEntry() bool { return src.Batch == "" }

// Valid reports whether the source is a batch's own, and fit to stand in a
// subject.
func (src Source) Valid() bool { return src.Lane == src.Lane.Split() && src.Batch.Valid() }

// String is the consumer's name.
func (src Source) String() string {
	if src.IsEntry() {
		return string(src.Lane)
	}
	return string(src.Lane) + "_" + string(src.Batch)
}

func parseSource(consumer string) Source {
	lane, batch, _ := strings.Cut(consumer, "_")
	return Source{Lane: Lane(lane), Batch: BatchID(batch)}
}

func (s *Store) consumerConfig(src Source, lease time.Duration) jetstream.ConsumerConfig {
	filter := s.Namespace.Subject(jobsToken, string(src.Lane), ">")
	if !src.IsEntry() {
		filter = s.Namespace.Subject(jobsToken, string(src.Lane), string(src.Batch), "*")
	}
	return jetstream.ConsumerConfig{
		Durable:       src.String(),
		FilterSubject: filter,
		AckWait:       lease,
		MaxAckPending: -1,      // each worker bounds what it holds
		MaxWaiting:    1 << 14, // one pull a worker, and it cannot be raised later
	}
}

// Terms are what an entry lane's consumer allows. A batch's own consumer takes
// them over.
type Terms struct {
	// Lease is how long a pack may go without a renewal from its worker.
	Lease time.Duration
	// The limits of one pull; zero if there is none.
	maxPacks, maxBytes int
	maxWait            time.Duration
}

// OpenEntry finds an entry lane's consumer, or creates it.
func (s *Store) OpenEntry(ctx context.Context, lane Lane) (Terms, error) {
	const lease = 5 * time.Second
	want := s.consumerConfig(Source{Lane: lane}, lease)
	var consumer jetstream.Consumer
	err := s.call(ctx, func(ctx context.Context) (err error) {
		if consumer, err = s.jobs.Consumer(ctx, want.Durable); errors.Is(err, jetstream.ErrConsumerNotFound) {
			consumer, err = s.jobs.CreateConsumer(ctx, want)
		}
		return err
	})
	if errorCode(err) == codeMaxConsumers {
		return Terms{}, fmt.Errorf("the stream %s needs at least 2 consumers; raise max_consumers: %w", nameOf(s.jobs), err)
	} else if err != nil {
		return Terms{}, fmt.Errorf("opening the lane %s: %w", lane, err)
	}
	have := consumer.CachedInfo().Config
	terms := Terms{Lease: have.AckWait, maxPacks: have.MaxRequestBatch, maxBytes: have.MaxRequestMaxBytes, maxWait: have.MaxRequestExpires}
	return terms, checkSettings("consumer "+want.Durable, []settingCheck{
		{have.FilterSubject != want.FilterSubject, "filter_subject must be " + want.FilterSubject},
		{have.AckPolicy != jetstream.AckExplicitPolicy, "ack_policy must be explicit"},
		{have.MaxDeliver > 0, "max_deliver must be unlimited"},
		{len(have.BackOff) > 0, "backoff must be unset"},
		{have.HeadersOnly, "headers_only must be off"},
	})
}

// ErrConsumerLimit means that the server allows no more consumers.
var ErrConsumerLimit = Permanentf("the limit of consumers is reached")

// CreateSource makes a batch's consumer, unless it exists.
func (s *Store) CreateSource(ctx context.Context, src Source, terms Terms) error {
	create := func(ctx context.Context) error {
		_, err := s.jobs.CreateConsumer(ctx, s.consumerConfig(src, terms.Lease))
		return err
	}
	err := s.call(ctx, create)
	// The limit is reported before an overlap, so either may be a format 1 consumer.
	if code := errorCode(err); code == codeFilterOverlaps || code == codeMaxConsumers {
		if err = s.Migrate(ctx); err == nil {
			err = s.call(ctx, create)
		}
	}
	switch {
	case err == nil, errors.Is(err, jetstream.ErrConsumerExists):
		return nil
	case errorCode(err) == codeMaxConsumers:
		return ErrConsumerLimit
	default:
		return fmt.Errorf("making the consumer %s: %w", src, err)
	}
}

// Migrate deletes the consumers that format 1 had on each whole split lane,
// which overlap those of the batches. Their packs stay in the stream.
func (s *Store) Migrate(ctx context.Context) error {
	group, ctx := Pipeline(ctx)
	for _, lane := range EntryLanes() {
		group.Go(func() error { return s.DeleteSource(ctx, Source{Lane: lane.Split()}) })
	}
	return group.Wait()
}

// DeleteSource deletes a consumer, if it exists.
func (s *Store) DeleteSource(ctx context.Context, src Source) error {
	err := s.call(ctx, func(ctx context.Context) error { return s.jobs.DeleteConsumer(ctx, src.String()) })
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		return nil
	}
	return err
}

// Sources lists the batches' consumers.
func (s *Store) Sources(ctx context.Context) (sources []Source, err error) {
	err = s.call(ctx, func(ctx context.Context) error {
		names := s.jobs.ConsumerNames(ctx)
		for name := range names.Name() {
			if src := parseSource(name); src.Valid() {
				sources = append(sources, src)
			}
		}
		return names.Err()
	})
	return sources, err
}
