package sweeper

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"puzzleq/jobs/internal/store"
)

// An observation is a batch's record, and since when it has not changed. For a
// sealed batch, it has had no pack since then either.
type observation struct {
	store.Record
	since time.Time
}

func (s *Sweeper) sweep(ctx context.Context) error {
	// The consumers are listed first, so that one made meanwhile is not taken
	// for unused.
	sources, err := s.Store.Sources(ctx)
	if err != nil {
		return err
	}
	listing, err := s.Store.List(ctx)
	if err != nil {
		return err
	}
	if err := s.readRecords(ctx, listing); err != nil {
		return err
	}
	queued := map[store.BatchID]bool{}
	for address := range listing.Queued {
		queued[address.Batch] = true
	}

	announcement := store.Announcement{Sweeper: s.id, Paused: s.Store.Pauses(ctx, listing.Queued)}
	for _, src := range sources {
		// Deleting a consumer loses its leases, so only an unused one goes.
		if queued[src.Batch] {
			announcement.Sources = append(announcement.Sources, src)
		} else if err := s.Store.DeleteSource(ctx, src); err != nil {
			return err
		}
	}
	if announcement.Sources, err = s.addSources(ctx, announcement.Sources, listing.Queued); err != nil {
		return err
	}
	for id := range queued {
		seen := s.seen[id]
		if seen.State == store.Sealed {
			s.seen[id] = observation{Record: seen.Record, since: time.Now()}
		}
		if seen.Cancelled {
			announcement.Cancelled = append(announcement.Cancelled, id)
		}
	}
	s.Store.Announce(announcement)

	group, ctx := store.Pipeline(ctx)
	for id, seen := range s.seen {
		if step := s.nextStep(id, seen, queued[id], listing.Progress[id]); step != nil {
			group.Go(func() error { return step(ctx) })
		}
	}
	return group.Wait()
}

// FindSources lists the batches' consumers, and makes any that is missing.
func (s *Sweeper) FindSources(ctx context.Context) ([]store.Source, error) {
	sources, err := s.Store.Sources(ctx)
	if err != nil {
		return nil, err
	}
	queued, err := s.Store.Queued(ctx, store.AnyBatch)
	if err != nil {
		return nil, err
	}
	return s.addSources(ctx, sources, queued)
}

// addSources makes a consumer for packs that have none: those that format 1
// left, and those requeued just as theirs was deleted.
func (s *Sweeper) addSources(ctx context.Context, sources []store.Source, queued map[store.Address]int) ([]store.Source, error) {
	for address := range queued {
		src := address.Source()
		if !src.Valid() || slices.Contains(sources, src) {
			continue
		}
		if err := s.Store.CreateSource(ctx, src, s.Terms(src.Lane)); errors.Is(err, store.ErrConsumerLimit) {
			break // until another batch ends
		} else if err != nil {
			return nil, err
		}
		sources = append(sources, src)
	}
	return sources, nil
}

// readRecords brings seen up to date. Nothing happens to a finished batch until
// it expires, so its record is not read again till then.
func (s *Sweeper) readRecords(ctx context.Context, listing store.Listing) error {
	maps.DeleteFunc(s.seen, func(id store.BatchID, _ observation) bool { return !listing.Stored[id] })
	var ids []store.BatchID
	now := s.Store.Now()
	for id := range listing.Stored {
		if _, recorded := slices.BinarySearch(listing.Recorded, id); !recorded || !now.Before(s.seen[id].Expires) {
			ids = append(ids, id)
		}
	}
	records, err := s.Store.Records(ctx, ids)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, id := range ids {
		if last, known := s.seen[id]; !known || last.Revision != records[i].Revision || s.refused[id].After(last.since) {
			s.seen[id] = observation{Record: records[i], since: time.Now()}
		}
	}
	clear(s.refused)
	return nil
}

// nextStep returns what is to be done about a batch now, if anything.
func (s *Sweeper) nextStep(id store.BatchID, seen observation, queued, hasProgress bool) func(context.Context) error {
	record := seen.Record
	expired := record.State == store.Sealed && s.Store.Now().After(record.Expires)
	abandoned := record.State != store.Sealed && record.State != store.Closed && time.Since(seen.since) >= s.Abandonment
	switch {
	case record.State == store.Sealed && queued:
		return nil
	case record.State == store.Sealed && record.Expires.IsZero():
		return func(ctx context.Context) error { return s.finish(ctx, id, seen, hasProgress) }
	case expired, abandoned:
		return func(ctx context.Context) error { return s.close(ctx, id, record) }
	case record.State == store.Closed, record.State == store.Unknown && s.IsClosed(id):
		return func(ctx context.Context) error { return s.tidy(ctx, id, store.Record{State: store.Closed}) }
	case len(record.Discard) > 0:
		return func(ctx context.Context) error { return s.tidy(ctx, id, record) }
	default:
		return nil
	}
}

// finish starts the retention of a batch that has no pack left.
func (s *Sweeper) finish(ctx context.Context, id store.BatchID, seen observation, hasProgress bool) error {
	// The listing may be older than the seal.
	if queued, err := s.Store.Queued(ctx, id); err != nil || len(queued) > 0 {
		return err
	}
	if hasProgress {
		if err := s.Store.PurgeProgress(ctx, id); err != nil {
			return err
		}
	}
	next := seen.Record
	next.Expires = s.Store.Now().Add(s.Retention).UTC()
	err := s.replace(ctx, id, seen.Record, next)
	if store.Classify(err) != store.Full {
		return err
	}
	// A full store refuses the date, so this worker counts the time itself.
	if time.Since(seen.since) > s.Retention {
		return s.close(ctx, id, seen.Record)
	}
	return nil
}

// close has a batch deleted. The notice of the write does the rest, but a full
// store refuses the write, and purging needs none.
func (s *Sweeper) close(ctx context.Context, id store.BatchID, record store.Record) error {
	next := record
	next.State = store.Closed
	err := s.replace(ctx, id, record, next)
	if store.Classify(err) != store.Full {
		return err
	}
	s.Store.TellWorkers(id, next)
	return nil
}

// replace writes a record only if nobody has written since the last was read.
func (s *Sweeper) replace(ctx context.Context, id store.BatchID, last, next store.Record) error {
	_, err := s.Store.Update(ctx, id, func(r *store.Record) bool {
		unchanged := r.Revision == last.Revision
		*r = next
		return unchanged
	})
	return err
}
