package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"puzzleq/jobs/internal/repeat"
	"puzzleq/jobs/internal/store"
)

// Delete marks a batch closed, and reports whether a worker then deleted it.
func (c *Client) Delete(ctx context.Context, id store.BatchID) (deleted bool, err error) {
	if !id.Valid() {
		return false, unknownBatch(id)
	}
	ctx, cancel := c.withPatience(ctx)
	defer cancel()
	s := c.Store
	record, err := s.RetryValue(ctx, func(ctx context.Context) (store.Record, error) { return s.Record(ctx, id) })
	if err != nil {
		return false, err
	}
	if record.State == store.Unknown {
		return false, unknownBatch(id)
	}
	if record.State == store.Open && !record.Detached && s.Now().Sub(record.Written) < deadAfter {
		c.cancelWaiting(ctx, id)
	}

	// A full store refuses the mark, so the workers are then told directly.
	refusal, err := s.RetryValue(ctx, func(ctx context.Context) (refusal, err error) {
		closed := store.Record{State: store.Closed}
		_, err = s.Update(ctx, id, func(r *store.Record) bool {
			closed.Revision = r.Revision
			*r = closed
			return r.Revision != 0
		})
		if store.Classify(err) == store.Full {
			s.TellWorkers(id, closed)
			return err, nil
		}
		return nil, err
	})
	if err != nil {
		return false, err
	}
	workers, err := s.CallWorkers(ctx, store.RollCall{Brief: true}, func(store.Report) bool { return true })
	switch {
	case err == nil && len(workers) == 0 && refusal != nil:
		return false, fmt.Errorf("%w, and the batch cannot be marked for one: %w", ErrNoWorkers, refusal)
	case err != nil || len(workers) == 0:
		return false, err
	}
	err = c.awaitRecord(ctx, id, func(r store.Record) bool { return r.Revision == 0 })
	return err == nil, err
}

// cancelWaiting cancels a waiting batch, and gives its submitter time to
// close it. It would take a batch that simply vanished for lost, and send it again.
func (c *Client) cancelWaiting(ctx context.Context, id store.BatchID) {
	ctx, cancel := context.WithTimeout(ctx, deadAfter+beatInterval)
	defer cancel()
	if c.Cancel(ctx, id) == nil {
		_ = c.awaitRecord(ctx, id, func(r store.Record) bool { return r.State != store.Open }) // or else it is dead
	}
}

func (c *Client) awaitRecord(ctx context.Context, id store.BatchID, reached func(store.Record) bool) error {
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, beatInterval/4) {
		record, err := c.Store.Record(ctx, id)
		if err == nil && reached(record) || store.Classify(err) == store.Permanent {
			return err
		}
		if !repeat.Sleep(ctx, pause) {
			return errors.Join(context.Cause(ctx), errors.New("no worker has deleted the batch yet"))
		}
	}
}
