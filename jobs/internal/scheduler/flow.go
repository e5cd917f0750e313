package scheduler

import (
	"math"
	"slices"
	"time"
)

// The weights of flows.
const (
	MinWeight    = 1
	NormalWeight = 4
	MaxWeight    = 16
)

// A Flow is one batch's claim on the slots. Its fields belong to its scheduler.
type Flow struct {
	weight float64
	pinned bool // its tasks are never trimmed
	tasks  []*Task

	running     int
	virtualTime float64   // slot seconds, over the weight
	asOf        time.Time // when virtualTime and runningFor were brought up to date
	firstStart  time.Time

	// The pace is measured over the latest puzzles.
	paceHint   time.Duration
	solved     float64
	spent      time.Duration
	runningFor time.Duration // the ages of the running puzzles, summed

	recent   float64 // puzzles solved, each decaying over rateWindow
	recentAt time.Time

	backlog bool // it has packs in the broker, as of the last Plan
}

// NewFlow returns a flow whose weight is not yet known.
func NewFlow() *Flow { return &Flow{weight: NormalWeight} }

// NewPinnedFlow returns a flow whose tasks can run nowhere else.
func NewPinnedFlow() *Flow { return &Flow{weight: NormalWeight, pinned: true} }

// Describe sets a flow's weight, and its pace as another worker measured it.
// Zero means normal, and unknown.
func (s *Scheduler) Describe(f *Flow, weight int, pace time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if weight == 0 {
		weight = NormalWeight
	}
	f.advance(time.Now())
	f.weight = float64(min(max(weight, MinWeight), MaxWeight))
	if f.solved == 0 {
		f.paceHint = max(f.paceHint, min(pace, time.Hour))
	}
}

func (f *Flow) advance(now time.Time) {
	if elapsed := now.Sub(f.asOf); f.running > 0 && elapsed > 0 {
		f.virtualTime += float64(f.running) * elapsed.Seconds() / f.weight
		f.runningFor += time.Duration(f.running) * elapsed
	}
	f.asOf = now
}

// rank orders flows for the next slot. Each running puzzle is charged a second
// ahead, or a flow that is a little behind would take every slot at once, and
// hold them for however long its puzzles take.
func (f *Flow) rank(now time.Time) float64 {
	f.advance(now)
	return f.virtualTime + float64(f.running)/f.weight
}

func (f *Flow) start(now time.Time) {
	f.advance(now)
	f.running++
	if f.firstStart.IsZero() {
		f.firstStart = now
	}
}

const rateWindow = 3 * time.Second

func (f *Flow) finish(started, now time.Time, solved, slots int) {
	f.advance(now)
	f.running--
	f.runningFor -= now.Sub(started)
	f.spent += now.Sub(started)
	f.solved += float64(solved)
	// The sample spans both many puzzles and much time, so that neither one slow
	// puzzle nor one pause of the process is taken for the pace.
	if f.solved > float64(max(8*slots, 32)) && f.spent > 2*baseTarget*time.Duration(slots) {
		f.solved, f.spent = f.solved/2, f.spent/2
	}
	f.recent, f.recentAt = f.recent*decay(now.Sub(f.recentAt))+float64(solved), now
}

func decay(age time.Duration) float64 { return math.Exp(-age.Seconds() / rateWindow.Seconds()) }

// pace is the mean time of a puzzle, taking a running one to be half done. It
// is zero if nothing is known.
func (f *Flow) pace(now time.Time) time.Duration {
	f.advance(now)
	puzzles := f.solved + float64(f.running)/2
	measured := time.Duration(0)
	if puzzles > 0 {
		measured = max(time.Duration(float64(f.spent+f.runningFor)/puzzles), 1)
	}
	if f.solved == 0 {
		return max(measured, f.paceHint)
	}
	return measured
}

func (f *Flow) queued() (puzzles int) {
	for _, t := range f.tasks {
		puzzles += t.Len()
	}
	return puzzles
}

// next returns the first task, unless the puzzles are so quick that slots would
// contend for one task's memory. Then each slot takes a task of its own.
func (f *Flow) next(slots int) *Task {
	const quick = 20 * time.Microsecond
	if f.spent < time.Duration(f.solved)*quick {
		for _, t := range f.tasks[:min(len(f.tasks), slots)] {
			if t.running == 0 {
				return t
			}
		}
	}
	return f.tasks[0]
}

func (f *Flow) remove(t *Task) {
	if at := slices.Index(f.tasks, t); at >= 0 {
		f.tasks = slices.Delete(f.tasks, at, at+1)
	}
}

// Load describes a flow now.
type Load struct {
	Running, Queued int
	Pace            time.Duration
	Measured        bool    // a puzzle of it has ended here
	Rate            float64 // puzzles a second, lately
}

// Load describes a flow now.
func (s *Scheduler) Load(f *Flow) Load {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	load := Load{Running: f.running, Queued: f.queued(), Pace: f.pace(now), Measured: f.solved > 0}
	if load.Measured {
		load.Rate = f.recent * decay(now.Sub(f.recentAt)) / (rateWindow.Seconds() * (1 - decay(now.Sub(f.firstStart)+quantum)))
		// Between the ends of slow puzzles that figure decays to nothing.
		if load.Pace > rateWindow/4 {
			load.Rate = float64(f.running) / load.Pace.Seconds()
		}
	}
	return load
}
