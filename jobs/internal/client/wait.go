package client

import (
	"context"
	"fmt"
	"time"

	"puzzleq/jobs/internal/repeat"
	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
	"puzzleq/solvers"
)

// Wait yields the results of a detached batch, and changes nothing.
func (c *Client) Wait(ctx context.Context, id store.BatchID) Results {
	return func(yield func(wire.Results, error) bool) {
		record, err := c.sealedRecord(ctx, id)
		if err != nil {
			yield(wire.Results{}, err)
			return
		}
		ctx, watchdog := c.startWatchdog(ctx, id, true)
		col := c.newCollector(id, watchdog)
		col.total = record.Total
		defer col.close()
		defer watchdog.stop()
		col.fail(watchdog.rootCause(awaitAll(ctx, col, yield)), yield)
	}
}

func awaitAll(ctx context.Context, col *collector, yield func(wire.Results, error) bool) error {
	for {
		col.readAhead(ctx)
		if err := col.yieldReady(yield); err != nil || col.outstanding() == 0 {
			return err
		}
		done := col.watchdog.watch()
		next := <-col.reads
		done()
		col.reading = false
		err := next.err
		if err == nil && len(next.arrivals) == 0 {
			err = settleIfEnded(ctx, col)
		}
		for i := 0; err == nil && i < len(next.arrivals); i++ {
			err = col.accept(next.arrivals[i].Results)
		}
		if err != nil {
			return err
		}
	}
}

// settleIfEnded settles or fails a batch whose results cannot come.
func settleIfEnded(ctx context.Context, col *collector) error {
	found, err := col.checkOutstanding(ctx, true)
	switch found {
	case gone:
		return unknownBatch(col.batch)
	case lost:
		return col.lostError()
	case cancelled:
		for _, gap := range col.received.Gaps(wire.Span{Count: col.total}) {
			for first := gap.First; err == nil && first < gap.End(); first += wire.MaxItems {
				pack := wire.PlaceholderPack(wire.Span{First: first, Count: min(gap.End()-first, wire.MaxItems)})
				err = col.accept(pack.WithStatus(solvers.Cancelled, wire.CancelledReason))
			}
		}
	case pending:
	}
	return err
}

// sealedRecord returns the record of a batch that can be waited for, or else says
// why it cannot be. To tell a live submitter from a dead one, it polls an open
// record until that is rewritten or grows old.
func (c *Client) sealedRecord(ctx context.Context, id store.BatchID) (store.Record, error) {
	first, err := c.Record(ctx, id)
	for record := first; ; record, err = c.Record(ctx, id) {
		if err != nil || record.State == store.Sealed {
			return record, err
		}
		doing := "waiting for its results"
		if record.Detached {
			doing = "sending it"
		}
		if record.Revision != first.Revision {
			return record, fmt.Errorf("%w: %s still belongs to a running submitter, which is %s", ErrUnknownBatch, id, doing)
		}
		if age := c.Store.Now().Sub(record.Written); age > deadAfter {
			return record, fmt.Errorf("%w: the submitter of %s was killed or cut off %s ago, while it was %s; workers will delete the batch, so submit it again",
				ErrUnknownBatch, id, age.Round(time.Second), doing)
		}
		repeat.Sleep(ctx, beatInterval/4)
	}
}
