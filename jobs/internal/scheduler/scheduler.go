// Package scheduler shares a worker's slots and memory among batches. It knows
// nothing of NATS.
//
// Each batch is a [Flow] with a local queue of [Task]s, and every slot draws on
// all of them. This is weighted fair queueing: a free slot serves the flow with
// the least virtual time, which is its slot time divided by its weight. The
// scheduler also measures each flow's pace, and from that says what to fetch
// ([Scheduler.Plan]) and what to give away ([Scheduler.Trim]).
package scheduler

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"puzzleq/solvers"
)

// quantum is how long a slot stays with one task before it chooses again. It
// spares quick puzzles the scheduler's lock.
const quantum = time.Millisecond

// A Scheduler runs tasks on a fixed number of slots.
type Scheduler struct {
	slots    int
	onChange func()

	mu          sync.Mutex
	flows       []*Flow // those with a task
	idle        []*Slot
	all         []*Slot
	virtualTime float64 // what a flow is brought up to when it gets a task
	lastStart   time.Time
	ticksSince  int   // calls of Trim since lastStart
	alone       *Task // waiting for all slots, or running on them

	// The flows with packs in the broker, as of the last Plan.
	backlogged    []*Flow
	backlogWeight float64
}

// New returns a scheduler. It calls onChange, on any goroutine, when a new
// [Scheduler.Plan] may be due.
func New(slots int, memory solvers.Bytes, onChange func()) *Scheduler {
	s := &Scheduler{slots: slots, onChange: onChange}
	budget := newBudget(memory, slots)
	for range slots {
		s.all = append(s.all, &Slot{Memory: Allowance{budget: budget}})
	}
	s.idle = slices.Clone(s.all)
	return s
}

// A Slot runs one puzzle at a time.
type Slot struct {
	// Memory is released after each puzzle.
	Memory Allowance

	task    *Task
	started time.Time    // of its quantum
	index   atomic.Int64 // of its puzzle
}

// Add queues a task behind the flow's others.
func (s *Scheduler) Add(f *Flow, t *Task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if len(f.tasks) == 0 {
		s.activate(f, now)
	}
	t.flow = f
	f.tasks = append(f.tasks, t)
	s.fill(now)
}

// activate brings a flow's virtual time up to the others', so that it cannot claim
// the time in which it wanted no slot. One that has run before keeps a little
// credit, since it may only have been waiting for the network.
func (s *Scheduler) activate(f *Flow, now time.Time) {
	if len(s.flows) > 0 {
		s.virtualTime = s.leastServed(now)
	}
	f.advance(now)
	credit := 0.0
	if !f.firstStart.IsZero() {
		credit = (baseTarget * time.Duration(s.slots)).Seconds() / f.weight
	}
	f.virtualTime = max(f.virtualTime, s.virtualTime-credit)
	if !slices.Contains(s.flows, f) {
		s.flows = append(s.flows, f)
	}
}

// leastServed returns the least virtual time of the flows that wait for a slot,
// or else the greatest of those that have all they want.
func (s *Scheduler) leastServed(now time.Time) float64 {
	least, greatest := math.Inf(1), math.Inf(-1)
	for _, f := range s.flows {
		f.advance(now)
		if greatest = max(greatest, f.virtualTime); len(f.tasks) > 0 {
			least = min(least, f.virtualTime)
		}
	}
	return min(least, greatest)
}

// fill starts idle slots while there are puzzles for them.
func (s *Scheduler) fill(now time.Time) {
	for len(s.idle) > 0 {
		slot := s.idle[len(s.idle)-1]
		if !s.assign(slot, now, len(s.idle)) {
			return
		}
		s.idle = s.idle[:len(s.idle)-1]
		go s.run(slot)
	}
}

// assign gives a slot its next puzzle. free counts the slots with none, this
// one included.
func (s *Scheduler) assign(slot *Slot, now time.Time, free int) bool {
	for {
		t := s.alone
		if t == nil {
			t = s.next(now)
		}
		if t == nil {
			return false
		}
		if t.Alone {
			if s.alone = t; free < s.slots {
				return false
			}
		}
		index, ok := t.claim()
		if t.Len() == 0 {
			t.flow.remove(t)
		}
		if !ok {
			continue // a slot that has the task took the last
		}
		t.running++
		t.flow.start(now)
		slot.task, slot.started = t, now
		slot.index.Store(int64(index))
		s.lastStart, s.ticksSince = now, 0
		return true
	}
}

// next returns a task of the waiting flow with the lowest rank.
func (s *Scheduler) next(now time.Time) *Task {
	var best *Flow
	for _, f := range s.flows {
		if len(f.tasks) > 0 && (best == nil || f.rank(now) < best.rank(now)) {
			best = f
		}
	}
	if best == nil {
		return nil
	}
	return best.next(s.slots)
}

// run is a busy slot's goroutine.
func (s *Scheduler) run(slot *Slot) {
	for busy := true; busy; {
		t, solved := slot.task, 0
		for index, more := int(slot.index.Load()), true; more; {
			t.Work.Solve(slot, index)
			slot.Memory.release()
			solved++
			if more = time.Since(slot.started) < quantum; more {
				if index, more = t.claim(); more {
					slot.index.Store(int64(index))
				}
			}
		}
		busy = s.endQuantum(slot, solved)
	}
}

// endQuantum accounts for a quantum, and reports whether the slot has another.
func (s *Scheduler) endQuantum(slot *Slot, solved int) (busy bool) {
	s.mu.Lock()
	now, t := time.Now(), slot.task
	f := t.flow
	unmeasured, wasFull := f.solved == 0, s.free() == 0
	f.finish(slot.started, now, solved, s.slots)
	slot.task = nil
	t.running--
	drained := t.Len() == 0
	over := drained && t.running == 0
	if drained {
		f.remove(t)
		s.retire(f)
	}
	if s.alone == t {
		s.alone = nil
	}
	if busy = s.assign(slot, now, len(s.idle)+1); busy {
		s.fill(now)
	} else {
		s.idle = append(s.idle, slot)
	}
	s.mu.Unlock()

	if over {
		t.Work.Idle()
	}
	// A plan can change when a task ends, a pace is first known or a slot falls idle.
	if (over || unmeasured || !busy) && (wasFull || !f.pinned) {
		s.onChange()
	}
	return busy
}

// retire forgets a flow that has nothing queued or running.
func (s *Scheduler) retire(f *Flow) {
	if len(f.tasks) == 0 && f.running == 0 {
		s.flows = slices.DeleteFunc(s.flows, func(other *Flow) bool { return other == f })
		if len(s.flows) == 0 {
			s.virtualTime = max(s.virtualTime, f.virtualTime)
		}
	}
}

// Withdraw takes a task off its queue, and reports whether any of it was left.
func (s *Scheduler) Withdraw(t *Task) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	from, to := s.cut(t, 0)
	return from < to
}

// cut takes all but keep of a task's unstarted puzzles from it.
func (s *Scheduler) cut(t *Task, keep int) (from, to int) {
	from, to = t.cut(keep)
	if t.Len() == 0 {
		t.flow.remove(t)
		s.retire(t.flow)
		if s.alone == t && from < to {
			s.alone = nil
			defer s.fill(time.Now())
		}
	}
	return from, to
}

// Busy counts the slots that are solving.
func (s *Scheduler) Busy() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.slots - len(s.idle)
}

// A Running is a puzzle on a slot.
type Running struct {
	Work  Work
	Index int
	Age   time.Duration
}

// Running lists the running puzzles.
func (s *Scheduler) Running() (running []Running) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, slot := range s.all {
		if slot.task != nil {
			running = append(running, Running{slot.task.Work, int(slot.index.Load()), time.Since(slot.started)})
		}
	}
	return running
}
