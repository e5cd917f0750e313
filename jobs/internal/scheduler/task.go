package scheduler

import "sync/atomic"

// Work is a list of puzzles.
type Work interface {
	// Solve runs one of them. It is called on many slots at once.
	Solve(slot *Slot, index int)
	// Idle is called when the last running puzzle of a task has ended, and none
	// is left to start.
	Idle()
}

// A Task is a range of a [Work]'s puzzles, which are started in order.
type Task struct {
	Work Work
	// Alone is for a single puzzle that must run with every other slot empty.
	Alone bool

	// unstarted holds the range's two ends, so that slots can take from its
	// front while Trim takes from its back, with no lock.
	unstarted atomic.Uint64

	flow    *Flow
	running int
}

// NewTask returns the task of the puzzles from one index to before another.
func NewTask(work Work, from, to int) *Task {
	t := &Task{Work: work}
	t.unstarted.Store(packRange(from, to))
	return t
}

func packRange(from, to int) uint64 { return uint64(from)<<32 | uint64(to) }

func unpackRange(packed uint64) (from, to int) { return int(packed >> 32), int(uint32(packed)) }

// Unstarted returns the range of the puzzles that have not started.
func (t *Task) Unstarted() (from, to int) { return unpackRange(t.unstarted.Load()) }

// Len counts the puzzles that have not started.
func (t *Task) Len() int {
	from, to := t.Unstarted()
	return to - from
}

// claim takes the first puzzle that has not started.
func (t *Task) claim() (index int, ok bool) {
	for {
		packed := t.unstarted.Load()
		from, to := unpackRange(packed)
		if from == to || t.unstarted.CompareAndSwap(packed, packRange(from+1, to)) {
			return from, from < to
		}
	}
}

// cut takes all but the first keep of them, and returns their range.
func (t *Task) cut(keep int) (from, to int) {
	for {
		packed := t.unstarted.Load()
		first, end := unpackRange(packed)
		from = min(first+keep, end)
		if t.unstarted.CompareAndSwap(packed, packRange(first, from)) {
			return from, end
		}
	}
}
