package worker

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"

	"puzzleq/jobs/internal/repeat"
	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
)

// shouldFlushAll reports whether to store even the results that follow an
// unfinished puzzle. A message holds one run of results, so those wait a while
// for the runs to join.
func (l *lease) shouldFlushAll(heldSince time.Time) bool {
	w := l.worker
	return !heldSince.IsZero() && time.Since(heldSince) >= maxWait-flushEvery/2 || w.outputWaiters.Load() > 0 ||
		w.Store.QueueingDelay() == 0 && w.scheduler.Load(l.batch.flow).Queued == 0
}

// flush stores the solved puzzles' results, and reports whether it held any back.
func (l *lease) flush(all bool) (held bool) {
	s := l.worker.Store
	limit, maxText := s.MessageLimit(), s.InlineLimit()
	var messages []wire.Results
	for from, to := range l.runs(solved) {
		if !all && from > 0 && l.states[from-1].Load() == pending {
			held = true
			continue
		}
		results := wire.Results{First: l.pack.First + from, Items: l.results[from:to]}
		for i := range results.Items {
			if r := &results.Items[i]; len(r.Name) > maxText || len(r.Reason) > maxText {
				r.Name, r.Reason = wire.Clip(r.Name, maxText), wire.Clip(r.Reason, maxText)
			}
		}
		for len(results.Items) > 0 {
			var message wire.Results
			message, results = results.Cut(limit)
			messages = append(messages, message)
		}
	}
	if len(messages) == 1 {
		l.storeResults(messages[0])
		return held
	}
	group, _ := store.Pipeline(l.worker.storing)
	for _, message := range messages {
		group.Go(func() error {
			l.storeResults(message)
			return nil
		})
	}
	_ = group.Wait() // each has noted its own failure
	return held
}

// storeResults publishes one message, and then settles or abandons its puzzles.
func (l *lease) storeResults(results wire.Results) {
	w, s := l.worker, l.worker.Store
	err := l.write(func(ctx context.Context) error { return s.PublishResults(ctx, l.Batch, results) })
	if err == nil && l.Lane.Entry() == store.Detached && l.ctx.Err() == nil {
		_ = s.PublishProblems(w.storing, l.Batch, results) // only an operator's view would miss it
	}
	from := results.First - l.pack.First
	for i := range results.Items {
		l.dropOutput(&results.Items[i])
		if item := &l.pack.Items[from+i]; err == nil && item.HasStoredBody() {
			err = l.dropInputs(item)
		}
	}
	if to := from + len(results.Items); err == nil {
		l.settle(from, to)
	} else {
		l.abandon(from, to, err)
	}
}

// dropInputs deletes a finished puzzle's large files, to make room for the
// rest of its batch. If the pack is delivered again after all, it fails for
// want of them, but that result comes second.
func (l *lease) dropInputs(item *wire.Item) error {
	for _, body := range []wire.Body{item.Input, item.Answer} {
		if !body.Stored() {
			continue
		}
		if err := l.write(func(ctx context.Context) error { return l.worker.Store.Inputs.Delete(ctx, l.Batch, body.Ref.ID) }); err != nil {
			return err
		}
	}
	return nil
}

// closed reports whether nobody will read what this lease writes.
func (l *lease) closed() bool {
	return l.ctx.Err() != nil && (errors.Is(context.Cause(l.ctx), errClosed) || l.worker.isClosed(l.Batch))
}

// write repeats a write for as long as someone needs it, even one that the
// broker refuses for good, since an operator may yet change that. The submitter
// of a cancelled batch can settle it alone, so that need not wait for room.
func (l *lease) write(call func(context.Context) error) error {
	w := l.worker
	attempt := func(ctx context.Context) error {
		if l.closed() {
			return nil
		}
		err := call(ctx)
		if err != nil && errors.Is(context.Cause(l.ctx), errCancelled) && store.Classify(err) == store.Full {
			return nil
		}
		return err
	}
	err := w.Store.Retry(w.storing, attempt)
	if err == nil {
		return nil
	}
	failing := w.Store.NewFailing()
	defer failing.Clear()
	w.deniedWrites.Add(1)
	defer w.deniedWrites.Add(-1)
	for ; err != nil && w.taking.Err() == nil && !errors.Is(err, nats.ErrConnectionClosed); err = w.Store.Retry(w.storing, attempt) {
		failing.Set(err)
		repeat.Sleep(w.taking, time.Second)
	}
	return err
}
