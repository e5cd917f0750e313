package client

import (
	"context"
	"errors"
	"fmt"

	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
	"puzzleq/solvers"
)

// A reader turns a batch's stored messages into results, with their large
// outputs. It is used by one goroutine at a time.
type reader struct {
	store  *store.Store
	batch  store.BatchID
	feed   *store.Feed
	moved  func()
	unread []store.Message

	garbled error // why the latest message that could not be decoded was skipped
}

// An arrival is one message of results.
type arrival struct {
	wire.Results
	message store.Message
	bodies  []wire.BodyID // the large outputs that were read for it
	missing bool          // one of them is gone, and its result says so
}

// maxArriving bounds the large outputs that are fetched together.
const maxArriving = 16 << 20

// read returns the next arrivals, or none if nothing is stored for a while.
func (r *reader) read(ctx context.Context) (arrivals []arrival, err error) {
	if len(r.unread) == 0 {
		r.unread, err = r.store.RetryValue(ctx, func(ctx context.Context) ([]store.Message, error) { return r.feed.Next(ctx, beatInterval) })
	}
	outputs := 0
	for ; len(r.unread) > 0 && outputs < maxArriving; r.unread = r.unread[1:] {
		results, err := wire.DecodeResults(r.unread[0].Data)
		if errors.Is(err, wire.ErrNewer) {
			return nil, fmt.Errorf("upgrade this program to read the workers' results: %w", err)
		} else if err != nil {
			r.garbled = err // no worker need have sent it, and it must not cost the batch its results
			continue
		}
		for i := range results.Items {
			outputs += results.Items[i].Ref.Size
		}
		arrivals = append(arrivals, arrival{Results: results, message: r.unread[0]})
	}
	if err == nil && outputs > 0 {
		err = r.fetchOutputs(ctx, arrivals)
	}
	return arrivals, err
}

func (r *reader) fetchOutputs(ctx context.Context, arrivals []arrival) error {
	group, ctx := store.Pipeline(ctx)
	for i := range arrivals {
		group.Go(func() error { return r.fetchOutputsOf(ctx, &arrivals[i]) })
	}
	return group.Wait()
}

func (r *reader) fetchOutputsOf(ctx context.Context, a *arrival) (err error) {
	for i := range a.Items {
		result := &a.Items[i]
		if result.Ref.ID == 0 {
			continue
		}
		a.bodies = append(a.bodies, result.Ref.ID)
		result.Output, err = r.store.Outputs.Get(ctx, r.batch, result.Ref, r.moved)
		if result.Ref = (wire.Ref{}); errors.Is(err, store.ErrMissing) {
			result.Output, result.Status, result.Reason = nil, solvers.Failed, "the answer cannot be read: "+err.Error()
			a.missing = true
		} else if err != nil {
			return err
		}
	}
	return nil
}
