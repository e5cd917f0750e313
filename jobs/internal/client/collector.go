package client

import (
	"context"
	"fmt"

	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
)

// A collector turns a batch's results, which come at least once and in any
// order, into results that come once each and in order. [Client.Run] and
// [Client.Wait] each drive one.
type collector struct {
	client   *Client
	batch    store.BatchID
	watchdog *watchdog
	reader   *reader
	reads    chan read
	reading  bool // a goroutine has the reader

	total       int // the jobs that exist so far
	received    wire.SpanSet
	buffer      reorderBuffer
	tally       store.Tally
	emptyChecks int // see lostAfter
}

type read struct {
	arrivals []arrival // none if nothing was stored for a while
	err      error
}

func (c *Client) newCollector(batch store.BatchID, watchdog *watchdog) *collector {
	return &collector{
		client: c, batch: batch, watchdog: watchdog, reads: make(chan read, 1),
		reader: &reader{store: c.Store, batch: batch, feed: c.Store.Feed(batch), moved: watchdog.noteMoved},
	}
}

// close must follow the end of the reads' context.
func (c *collector) close() {
	if c.reading {
		<-c.reads
	}
	c.reader.feed.Close()
	c.buffer.close()
}

// outstanding counts the jobs that have no result yet.
func (c *collector) outstanding() int { return c.total - c.received.Len() }

// readAhead has the next read under way, if any result is outstanding. Whoever
// takes it from c.reads must clear c.reading.
func (c *collector) readAhead(ctx context.Context) {
	if c.reading || c.outstanding() == 0 {
		return
	}
	c.reading = true
	go func() {
		arrivals, err := c.reader.read(ctx)
		c.reads <- read{arrivals, err}
	}()
}

// accept keeps the first result for each index.
func (c *collector) accept(results wire.Results) error {
	if results.Span().End() > c.total {
		return nil // these are results of no job that was sent
	}
	for _, span := range c.received.Gaps(results.Span()) {
		fresh := results.Within(span)
		c.received.Add(span)
		c.tally.Add(fresh)
		c.emptyChecks = 0
		if err := c.buffer.push(fresh); err != nil {
			return err
		}
		if onArrival := c.client.OnArrival; onArrival != nil {
			if err := onArrival(fresh); err != nil {
				return err
			}
		}
	}
	c.watchdog.noteResult()
	return nil
}

// errCallerStopped ends a batch whose caller has stopped ranging.
var errCallerStopped = fmt.Errorf("the caller stopped: %w", context.Canceled)

// yieldReady yields the results that no earlier job holds up.
func (c *collector) yieldReady(yield func(wire.Results, error) bool) error {
	for {
		results, err := c.buffer.pop()
		if err != nil || len(results.Items) == 0 {
			return err
		}
		if !yield(results, nil) {
			return errCallerStopped
		}
	}
}

// fail yields the error that has ended the batch, if there is one to tell.
func (c *collector) fail(err error, yield func(wire.Results, error) bool) {
	if err == nil || err == errCallerStopped { //nolint:errorlint // it is never wrapped
		return
	}
	for c.client.KeepArrived {
		c.buffer.skipGap()
		results, _ := c.buffer.pop() // the first error is the one to tell
		if len(results.Items) == 0 {
			break
		}
		if !yield(results, nil) {
			return
		}
	}
	yield(wire.Results{}, err)
}

// A batchCondition says why no results are arriving.
type batchCondition int

const (
	pending   batchCondition = iota // results can still come, or it cannot be told
	cancelled                       // the record says so
	gone                            // there is no live record
	lost                            // some puzzles have neither a pack nor a result
)

// lostAfter is how many checks in a row must find results outstanding but no pack
// queued. A read of the results lies between each two, since a pack leaves the
// queue only after its results are stored, and one read could be of a stale
// replica.
const lostAfter = 4

// checkOutstanding finds out whether the outstanding results can still come.
func (c *collector) checkOutstanding(ctx context.Context, needsRecord bool) (batchCondition, error) {
	defer c.watchdog.watch()()
	s := c.client.Store
	record, err := s.Record(ctx, c.batch)
	var queued map[store.Address]int
	if err == nil {
		queued, err = s.Queued(ctx, c.batch)
	}
	switch {
	case store.Classify(err) == store.Permanent:
		return pending, err
	case err != nil:
		return pending, nil // the watchdog reports it if it lasts
	case needsRecord && !record.Live():
		return gone, nil
	case record.Cancelled:
		return cancelled, nil
	case len(queued) > 0:
		c.emptyChecks = 0
		return pending, nil
	}
	if c.emptyChecks++; c.emptyChecks < lostAfter {
		return pending, nil
	}
	c.emptyChecks = 0
	return lost, nil
}

func (c *collector) lostError() error {
	err := fmt.Errorf("%w: %d of its %d puzzles have neither a job nor a result; submit them again", ErrLost, c.outstanding(), c.total)
	if garbled := c.reader.garbled; garbled != nil {
		return fmt.Errorf("%w (a stored result could not be decoded: %w)", err, garbled)
	}
	return err
}
