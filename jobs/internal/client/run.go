package client

import (
	"context"
	"slices"
	"sort"
	"time"

	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
	"puzzleq/solvers"
)

// windowMemory bounds the packs that a waiting batch keeps until their results
// are in, which keeps the client's memory flat.
const windowMemory = 64 << 20

// privateWindow bounds their puzzles too, on a private broker. Its one worker is
// near, and needs no more to stay busy.
const privateWindow = 8 * wire.MaxItems

// maxResends is how many resends in a row may bring no new result.
const maxResends = 2

// A run is a waiting batch. It keeps each pack until all of its results are
// in, so it can send again whatever the broker loses.
type run struct {
	*collector
	packer    *packer
	sender    *sender
	heartbeat *heartbeat
	stop      <-chan struct{}
	started   time.Time

	inFlight []inFlightPack // by index
	memory   int            // of inFlight
	unsent   []wire.Pack
	outbox   chan wire.Pack // to the sender
	resends  int
	allRead  bool // the packer has no more
	closed   bool // on the broker, so no more is sent or read
}

type inFlightPack struct {
	wire.Pack
	memory     int
	reuploaded bool
}

// Run sends a batch and yields its results.
func (c *Client) Run(ctx context.Context, batch Batch, items Items) Results {
	return func(yield func(wire.Results, error) bool) {
		id := store.NewBatchID()
		ctx, watchdog := c.startWatchdog(ctx, id, true)
		r := &run{
			collector: c.newCollector(id, watchdog), packer: c.startPacker(ctx, batch, items),
			heartbeat: c.startHeartbeat(watchdog, id, batch.Description, false),
			stop:      batch.Stop, started: time.Now(), outbox: make(chan wire.Pack),
		}
		r.sender = c.startSender(ctx, store.Waiting, r.heartbeat, watchdog, r.outbox)
		// These run from the last up. Stopping the watchdog ends ctx, which the
		// reader and the packer need in order to return.
		defer r.packer.wait()
		defer r.close()
		defer watchdog.stop()
		defer r.closeBatch()
		_ = r.reader.feed.Listen() // if the broker is away, the first read subscribes

		err := watchdog.rootCause(r.loop(ctx, yield))
		r.closeBatch()
		r.fail(err, yield)
	}
}

func (r *run) loop(ctx context.Context, yield func(wire.Results, error) bool) error {
	for {
		if !r.closed {
			r.readAhead(ctx)
		}
		if err := r.yieldReady(yield); err != nil {
			return err
		}
		if r.allRead && r.outstanding() == 0 {
			return r.packer.err
		}
		if err := r.step(ctx); err != nil {
			return err
		}
	}
}

// step waits for one thing to happen, and deals with it.
func (r *run) step(ctx context.Context) error {
	var packs <-chan wire.Pack
	var outbox chan<- wire.Pack
	var next wire.Pack
	if len(r.unsent) > 0 {
		outbox, next = r.outbox, r.unsent[0]
	} else if !r.allRead && r.hasRoom() {
		packs = r.packer.packs
	}
	if r.outstanding() > 0 {
		defer r.watchdog.watch()()
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-r.stop:
		return r.cancelRest()
	case <-r.heartbeat.cancelled:
		return r.cancelRest()
	case outbox <- next:
		r.unsent = slices.Delete(r.unsent, 0, 1)
		return nil
	case pack, more := <-packs:
		return r.admit(pack, more)
	case read := <-r.reads:
		r.reading = false
		return r.receive(ctx, read)
	}
}

// hasRoom holds for an empty window, so one pack of any size gets through.
func (r *run) hasRoom() bool {
	return r.memory < windowMemory && (!r.client.Store.Private || r.outstanding() < privateWindow)
}

// admit takes the packer's next pack, or with more false its end.
func (r *run) admit(pack wire.Pack, more bool) error {
	const itemMemory = 128
	if r.allRead = !more; more {
		r.total = pack.Span().End()
	}
	r.heartbeat.sent(r.total, r.allRead)
	switch {
	case !more:
	case r.closed:
		return r.accept(pack.WithStatus(solvers.Cancelled, wire.CancelledReason))
	default:
		memory := pack.Size() + itemMemory*len(pack.Items)
		r.inFlight, r.memory = append(r.inFlight, inFlightPack{Pack: pack, memory: memory}), r.memory+memory
		r.unsent = append(r.unsent, pack)
	}
	return nil
}

// receive takes in a read of the results.
func (r *run) receive(ctx context.Context, read read) error {
	switch {
	case r.closed:
		return nil
	case read.err != nil:
		return read.err
	case len(read.arrivals) == 0:
		return r.resendIfLost(ctx)
	}
	received := r.received.Len()
	for _, a := range read.arrivals {
		// An output is missing if it was swept while this process was suspended.
		// Its job is then found lost, and sent again.
		if a.missing || r.reupload(a.Results) {
			continue
		}
		if err := r.accept(a.Results); err != nil {
			return err
		}
		r.release(a.Span())
		r.heartbeat.read(a, r.tally)
	}
	// A resend also repeats results that were in already, and those are no progress.
	if r.received.Len() > received {
		r.resends = 0
	}
	return nil
}

// overlapping returns the range of the packs in flight that overlap a span.
func (r *run) overlapping(span wire.Span) (from, to int) {
	from = sort.Search(len(r.inFlight), func(i int) bool { return r.inFlight[i].Span().End() > span.First })
	to = sort.Search(len(r.inFlight), func(i int) bool { return r.inFlight[i].First >= span.End() })
	return from, to
}

// release forgets the packs that results for a span have completed.
func (r *run) release(span wire.Span) {
	from, to := r.overlapping(span)
	kept := slices.DeleteFunc(r.inFlight[from:to], func(p inFlightPack) bool {
		complete := r.received.Covers(p.Span())
		if complete {
			r.memory -= p.memory
		}
		return complete
	})
	if from == 0 && len(kept) == 0 { // as it mostly is
		r.inFlight = r.inFlight[to:]
	} else {
		r.inFlight = slices.Delete(r.inFlight, from+len(kept), to)
	}
}

// reupload reports whether it has answered results by sending their pack again.
// It does so once for a large input that a worker found missing, since a sweep
// may have taken the first half of an upload that was suspended.
func (r *run) reupload(results wire.Results) bool {
	if first := &results.Items[0]; first.Status != solvers.Failed || first.Reason != store.ErrMissing.Error() {
		return false
	}
	from, to := r.overlapping(results.Span())
	if from == to || r.inFlight[from].reuploaded {
		return false
	}
	r.inFlight[from].reuploaded = true
	r.unsent = append(r.unsent, r.inFlight[from].Pack)
	return true
}

// resendIfLost sends again a batch that was swept while its submitter was
// suspended, purged by hand, or lost with the broker's store.
func (r *run) resendIfLost(ctx context.Context) error {
	if r.outstanding() == 0 {
		return nil
	}
	if len(r.unsent) > 0 || r.sender.busy() {
		r.emptyChecks = 0
	}
	found, err := r.checkOutstanding(ctx, false)
	switch {
	case found == cancelled:
		return r.cancelRest()
	case found != lost:
		return err
	case r.resends == maxResends:
		return r.lostError()
	}
	r.resends++
	// A new store numbers its messages from the start.
	r.reader.feed.Rewind()
	r.heartbeat.rewind()
	for _, p := range r.inFlight {
		r.unsent = append(r.unsent, p.Pack)
	}
	return nil
}

// cancelRest gives each outstanding job a cancelled result, without waiting for
// a worker to.
func (r *run) cancelRest() error {
	r.stop, r.unsent = nil, nil
	r.closeBatch()
	for _, p := range r.inFlight {
		if err := r.accept(p.WithStatus(solvers.Cancelled, wire.CancelledReason)); err != nil {
			return err
		}
	}
	r.inFlight, r.memory = nil, 0
	return nil
}

// closeBatch ends the batch on the broker, which stops whatever of it still runs.
func (r *run) closeBatch() {
	// No worker gives a batch a consumer or a pack a progress record this soon.
	const brief = 50 * time.Millisecond
	if r.closed {
		return
	}
	r.closed = true
	r.sender.stop()
	r.heartbeat.close(len(r.inFlight) == 0 && time.Since(r.started) < brief)
}
