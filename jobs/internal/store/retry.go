package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"puzzleq/jobs/internal/repeat"
)

// Retry repeats call through outages and full streams, until it succeeds,
// fails for good or ctx ends. Meanwhile [Store.Failure] has its last error.
func (s *Store) Retry(ctx context.Context, call func(context.Context) error) error {
	var failing *Failing
	defer func() { failing.Clear() }()
	var last error
	attempt, pause := ctx, 2*time.Millisecond
	for {
		err := call(attempt)
		if err == nil || Classify(err) == Permanent {
			return err
		}
		if failing == nil {
			failing = s.NewFailing()
		}
		if ctx.Err() == nil {
			last = err
			failing.Set(err)
		}
		if errors.Is(err, errTimedOut) {
			attempt = withLongerTimeout(ctx, attempt)
		}
		if !repeat.Sleep(ctx, pause) {
			if last == nil {
				return context.Cause(ctx)
			}
			return fmt.Errorf("%w: %w", context.Cause(ctx), last)
		}
		pause = min(2*pause, 250*time.Millisecond)
	}
}

// RetryValue is [Store.Retry] for a call with a result.
func (s *Store) RetryValue[T any](ctx context.Context, call func(context.Context) (T, error)) (value T, err error) {
	err = s.Retry(ctx, func(ctx context.Context) (err error) {
		value, err = call(ctx)
		return err
	})
	return value, err
}

// failures lists the operations that keep failing, oldest first.
type failures struct {
	mu   sync.Mutex
	list []*Failing
}

// A Failing reports the errors of one operation that is being repeated.
type Failing struct {
	failures *failures
	since    time.Time
	last     error
}

// NewFailing returns a Failing with nothing to report yet.
func (s *Store) NewFailing() *Failing { return &Failing{failures: &s.failures} }

// Set reports the latest attempt's error, or with nil its success.
func (f *Failing) Set(err error) {
	all := f.failures
	all.mu.Lock()
	defer all.mu.Unlock()
	switch {
	case err != nil && f.last == nil:
		f.since, all.list = time.Now(), append(all.list, f)
	case err == nil && f.last != nil:
		all.list = slices.DeleteFunc(all.list, func(other *Failing) bool { return other == f })
	}
	f.last = err
}

// Clear withdraws the report. It does nothing on nil.
func (f *Failing) Clear() {
	if f != nil {
		f.Set(nil)
	}
}

// Failure returns the error of the operation that has been failing longest, if
// that is longer than a moment.
func (s *Store) Failure() error {
	const moment = 500 * time.Millisecond
	all := &s.failures
	all.mu.Lock()
	defer all.mu.Unlock()
	if len(all.list) == 0 || time.Since(all.list[0].since) < moment {
		return nil
	}
	return all.list[0].last
}
