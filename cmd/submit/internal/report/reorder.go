package report

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"puzzleq/jobs"
)

const (
	maxWaiting     = 64 << 20 // bytes of results that wait for an earlier one
	resultOverhead = 256      // bytes that it takes to hold one
)

// A ReorderBuffer takes results in any order, from any goroutine, and passes
// them to a function in input order, one at a time. It returns that function's
// first error once, and drops all results after that or after Flush.
//
// The queue orders its own results. This merges in those from the cache, and
// orders those of a tested program's parallel runs.
type ReorderBuffer struct {
	deliver func(*jobs.Result) error

	mu      sync.Mutex
	next    int                  // the index that is due
	waiting map[int]*jobs.Result // by index
	size    atomic.Int64         // of waiting
	shrunk  sync.Cond
	ended   bool
}

// NewReorderBuffer starts at index 0.
func NewReorderBuffer(deliver func(*jobs.Result) error) *ReorderBuffer {
	b := &ReorderBuffer{deliver: deliver, waiting: map[int]*jobs.Result{}}
	b.shrunk.L = &b.mu
	return b
}

// Add passes a result on as soon as all before it have been.
func (b *ReorderBuffer) Add(result *jobs.Result) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if result.Index > b.next {
		b.waiting[result.Index] = new(*result)
		b.size.Add(sizeOf(result))
		return nil
	}
	return b.pass(result)
}

// AddNow is Add for a caller who knows that no earlier result is still to come.
// It skips any gap, so the results of a run that ends early are not held.
func (b *ReorderBuffer) AddNow(result *jobs.Result) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for ; b.next < result.Index; b.next++ {
		if earlier, ok := b.take(b.next); ok {
			if err := b.report(earlier); err != nil {
				return err
			}
		}
	}
	return b.pass(result)
}

// WaitForRoom blocks while the waiting results take too much memory.
func (b *ReorderBuffer) WaitForRoom() {
	if b.size.Load() <= maxWaiting {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.size.Load() > maxWaiting && !b.ended {
		b.shrunk.Wait()
	}
}

// Flush passes on the results that still wait, in order but with gaps.
func (b *ReorderBuffer) Flush() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.end()
	for _, index := range slices.Sorted(maps.Keys(b.waiting)) {
		if err := b.report(b.waiting[index]); err != nil {
			return err
		}
	}
	return nil
}

// pass reports the result that is due, and those that waited only for it.
func (b *ReorderBuffer) pass(result *jobs.Result) error {
	for ok := true; ok; result, ok = b.take(b.next) {
		b.next++
		if err := b.report(result); err != nil {
			return err
		}
	}
	return nil
}

func (b *ReorderBuffer) take(index int) (*jobs.Result, bool) {
	result, ok := b.waiting[index]
	if ok {
		delete(b.waiting, index)
		b.size.Add(-sizeOf(result))
		b.shrunk.Broadcast()
	}
	return result, ok
}

func (b *ReorderBuffer) report(result *jobs.Result) error {
	if b.ended {
		return nil
	}
	err := b.deliver(result)
	if err != nil {
		b.end()
	}
	return err
}

func (b *ReorderBuffer) end() {
	b.ended = true
	b.shrunk.Broadcast()
}

func sizeOf(result *jobs.Result) int64 {
	return int64(resultOverhead + len(result.Name) + len(result.Output) + len(result.Reason))
}
