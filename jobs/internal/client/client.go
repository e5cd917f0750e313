// Package client sends packs, and collects and orders their results. It knows
// no worker, only what the store holds and what workers report.
package client

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
)

// These are documented in package jobs.
var (
	ErrStalled      = errors.New("gave up waiting")
	ErrNoWorkers    = errors.New("no worker is running")
	ErrUnknownBatch = errors.New("no such batch")
	ErrLost         = errors.New("the broker no longer holds all of the batch")
	ErrStopped      = errors.New("the batch was stopped before all of it was stored")
)

// A Client is jobs.ClientConfig with its defaults filled in, and a store.
type Client struct {
	Store       *store.Store
	Patience    time.Duration
	MaxInput    wire.Limit
	OnStall     func(cause error)
	OnArrival   func(wire.Results) error
	KeepArrived bool
}

// A Batch describes a batch to send.
type Batch struct {
	Template    wire.Pack // what all its packs share
	Description store.Description
	Stop        <-chan struct{}
	OnAbort     func(error)
}

// Items yields the puzzles of a batch. An error ends it.
type Items = iter.Seq2[wire.Item, error]

// Results yields runs of results in order. An error comes last.
type Results = iter.Seq2[wire.Results, error]

// Cancel marks a batch cancelled.
func (c *Client) Cancel(ctx context.Context, id store.BatchID) error {
	_, err := c.update(ctx, id, func(record *store.Record) bool {
		record.Cancelled = true
		return true
	})
	return err
}

// Record reads the record of a batch that must exist.
func (c *Client) Record(ctx context.Context, id store.BatchID) (store.Record, error) {
	return c.update(ctx, id, func(*store.Record) bool { return false })
}

func (c *Client) withPatience(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, c.Patience, fmt.Errorf("%w after %s", ErrStalled, c.Patience))
}

// update reads and maybe changes the record of a batch that must exist.
func (c *Client) update(ctx context.Context, id store.BatchID, change func(*store.Record) bool) (store.Record, error) {
	if !id.Valid() {
		return store.Record{}, unknownBatch(id)
	}
	ctx, cancel := c.withPatience(ctx)
	defer cancel()
	record, err := c.Store.RetryValue(ctx, func(ctx context.Context) (store.Record, error) {
		return c.Store.Update(ctx, id, func(r *store.Record) bool { return r.Live() && change(r) })
	})
	switch {
	case err != nil, record.Live():
		return record, err
	case record.State == store.Closed:
		return record, fmt.Errorf("%w: %s was deleted, or given up by its submitter; a worker has yet to free its space", ErrUnknownBatch, id)
	default:
		return record, unknownBatch(id)
	}
}

func unknownBatch(id store.BatchID) error {
	return fmt.Errorf("%w: %.64q has expired, was deleted, lost its submitter before it was stored, or was never sent to this broker and namespace", ErrUnknownBatch, string(id))
}
