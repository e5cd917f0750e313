package jobs

import (
	"cmp"
	"context"
	"time"

	"puzzleq/jobs/internal/client"
	"puzzleq/jobs/internal/wire"
	"puzzleq/solvers"
)

// DefaultPatience is the default of [ClientConfig.Patience].
const DefaultPatience = time.Minute

// ClientConfig tunes a [Client]. The zero value is ready to use.
type ClientConfig struct {
	// Patience is how long to bear a broker that is away or full, or the lack
	// of a live worker. Slow puzzles and slow links never use it up.
	Patience time.Duration

	// MaxInput settles a larger input as invalid without sending it. Zero
	// means DefaultMaxInput. Workers have a limit of their own.
	MaxInput solvers.Bytes

	// OnStall, if set, is told why a batch makes no progress, once for each
	// cause. It is called on another goroutine.
	OnStall func(cause error)

	// OnArrival, if set, gets each job's result once, as soon as it arrives and
	// before it is yielded in order. It is called on the goroutine that ranges
	// over the results. An error from it ends them.
	OnArrival func(Result) error

	// KeepArrived makes results that end with an error first yield those that
	// were waiting for an earlier one. They are still in order, but with gaps.
	KeepArrived bool
}

// A Client sends batches and collects their results. It is safe for
// concurrent use.
type Client struct {
	client   client.Client
	finished client.RecordCache
}

// NewClient returns a client of the queue.
func NewClient(queue *Queue, config ClientConfig) *Client {
	c := &Client{client: client.Client{
		Store:       queue.store,
		Patience:    cmp.Or(config.Patience, DefaultPatience),
		MaxInput:    queue.maxInput(config.MaxInput),
		OnStall:     config.OnStall,
		KeepArrived: config.KeepArrived,
	}}
	if config.OnArrival != nil {
		c.client.OnArrival = func(run wire.Results) (err error) {
			for i := 0; err == nil && i < len(run.Items); i++ {
				err = config.OnArrival(resultAt(run, i))
			}
			return err
		}
	}
	return c
}

// Run sends jobs and yields their results as they come. It takes jobs, on
// another goroutine, only a bounded way ahead of the results, so memory stays
// flat however many there are. It does not return before jobs has, so an
// iterator that can block should watch ctx.
//
// If ctx ends or the caller stops early, the batch is cancelled. If jobs
// yields an error, the jobs before it get their results first. Run fails with
// [ErrStalled] when its patience runs out. Workers delete the batch once Run
// ends: at once if the connection is flushed before it is closed.
func (c *Client) Run(ctx context.Context, batch Batch, jobs Jobs) Results {
	return oneByOne(c.client.Run(ctx, batch.internal(), itemsOf(jobs)))
}

// Detach sends jobs without waiting for their results, and returns once the
// broker has stored all of them. No worker need be running, unless the queue
// is too full for the batch; then Detach fails with [ErrStalled] when its
// patience runs out. After any error, nothing of the batch is kept.
//
// Like Run, it does not return before jobs has. If the batch fails while jobs
// is blocked, Detach returns the error once jobs yields again or ends;
// [Batch.OnAbort] has it sooner.
func (c *Client) Detach(ctx context.Context, batch Batch, jobs Jobs) (BatchID, error) {
	return c.client.Detach(ctx, batch.internal(), itemsOf(jobs))
}

// Wait yields the results of a batch sent with [Client.Detach], as Run does.
// It changes nothing, so it can be repeated, from anywhere, until the batch
// expires; then it fails with [ErrUnknownBatch].
func (c *Client) Wait(ctx context.Context, id BatchID) Results {
	return oneByOne(c.client.Wait(ctx, id))
}

// Cancel stops a batch's running puzzles, and settles the rest as cancelled.
// Results that were stored remain. It fails with [ErrUnknownBatch] if the
// batch has expired.
func (c *Client) Cancel(ctx context.Context, id BatchID) error {
	return c.client.Cancel(ctx, id)
}

// Delete cancels a batch, and returns once a worker has freed all that it
// stores. If no worker is running, it marks the batch for the next one, and
// freed is false.
func (c *Client) Delete(ctx context.Context, id BatchID) (freed bool, err error) {
	return c.client.Delete(ctx, id)
}
