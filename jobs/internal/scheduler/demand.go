package scheduler

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Work is measured in the time that it would keep all slots busy. A worker
// fetches more when it has less than a low-water mark, and gives away what is
// far above a target.
const (
	baseTarget = 250 * time.Millisecond

	// Tick is how often a busy worker should call Trim and Plan.
	Tick = 20 * time.Millisecond

	// warmUp is how long a flow runs before its pace is acted on, since the
	// first puzzles meet cold caches.
	warmUp = 50 * time.Millisecond

	// minShare keeps the parts of many batches from shrinking to single puzzles.
	minShare = 1.0 / 4
)

// watermarks are those two amounts, which grow with the round trip to the broker.
type watermarks struct{ low, target time.Duration }

func watermarksFor(roundTrip time.Duration) watermarks {
	low := 2*min(roundTrip, time.Second) + 2*Tick
	return watermarks{low: low, target: max(low, baseTarget)}
}

// puzzlesIn converts work to puzzles, for a flow with a share of the slots.
func (s *Scheduler) puzzlesIn(work time.Duration, share float64, pace time.Duration) int {
	return int(min(math.Ceil(float64(work)*float64(s.slots)*share/float64(max(pace, 1))), math.MaxInt32))
}

// workOf is the inverse, for all the slots.
func (s *Scheduler) workOf(puzzles int, pace time.Duration) time.Duration {
	return time.Duration(min(float64(puzzles)*float64(pace)/float64(s.slots), float64(time.Hour)))
}

// share is the flow's part of the slots, among the flows that want more.
func (s *Scheduler) share(f *Flow) float64 {
	total := s.backlogWeight
	for _, other := range s.flows {
		if len(other.tasks) > 0 && !other.backlog {
			total += other.weight
		}
	}
	if len(f.tasks) == 0 && !f.backlog {
		total += f.weight
	}
	return min(max(f.weight/total, minShare), 1)
}

// free counts the slots that can take a puzzle now.
func (s *Scheduler) free() int {
	if s.alone != nil {
		return 0
	}
	return len(s.idle)
}

// blockedFor is how long no slot has come free. It goes by ticks as well as by
// the clock, so that a pause of the whole process does not count.
func (s *Scheduler) blockedFor(now time.Time) time.Duration {
	if s.free() > 0 {
		return 0
	}
	return min(now.Sub(s.lastStart), time.Duration(s.ticksSince)*Tick)
}

// Stalled reports whether every slot has long been on one puzzle. What is queued
// here would then start sooner elsewhere.
func (s *Scheduler) Stalled(roundTrip time.Duration) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stalled(time.Now(), watermarksFor(roundTrip))
}

func (s *Scheduler) stalled(now time.Time, marks watermarks) bool {
	return s.blockedFor(now) > 2*marks.target
}

// A Demand is a place from which a flow's packs can be fetched.
type Demand struct {
	Flow     *Flow
	Backlog  bool // packs are thought to be there
	PackSize int  // puzzles in the next, as far as it can be foreseen

	Packs int // set by Plan: how many to fetch
}

// Plan decides what to fetch. It goes from the least served flow up, and stops
// once those would keep the slots busy.
func (s *Scheduler) Plan(demands []*Demand, roundTrip time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now, marks := time.Now(), watermarksFor(roundTrip)
	s.noteBacklogs(demands)
	slices.SortStableFunc(demands, func(a, b *Demand) int { return cmp.Compare(a.Flow.rank(now), b.Flow.rank(now)) })

	var held time.Duration  // the work that is queued here
	var ahead time.Duration // that of the flows planned so far, with what they will fetch
	for _, f := range s.flows {
		held += s.workOf(f.queued(), f.pace(now))
	}
	free, stalled := s.free(), s.stalled(now, marks)
	for _, d := range demands {
		f, want := d.Flow, 0 // in puzzles
		if d.Packs = 0; stalled || free <= 0 && ahead >= marks.target {
			continue
		}
		pace, queued, share := f.pace(now), f.queued(), s.share(f)
		if free > 0 { // its share of the free slots
			want = min(free, max(int(math.Ceil(share*float64(s.slots)))-f.running, 1))
		}
		// And beyond those, enough to stay above the low-water mark.
		switch {
		case ahead >= marks.target || ahead > 0 && held > 4*marks.target: // others have enough
		case f.solved == 0 && queued > 0: // its pace may be anything
		case pace == 0:
			want = max(want, 1)
		case s.workOf(1, pace) <= marks.target || held > 0:
			// Slots that started together end together, so allow for one such wave.
			want += max(s.puzzlesIn(marks.low+min(pace, marks.target/2), share, pace)-queued, 0)
		}
		d.Packs = (want + d.PackSize - 1) / d.PackSize
		if d.Backlog {
			queued += d.Packs * d.PackSize
			free -= d.Packs * d.PackSize
		}
		if pace == 0 && queued > 0 { // work of unknown length is taken to fill its share
			ahead += time.Duration(share * float64(marks.target))
		}
		ahead += s.workOf(queued, pace)
	}
}

func (s *Scheduler) noteBacklogs(demands []*Demand) {
	for _, f := range s.backlogged {
		f.backlog = false
	}
	s.backlogged, s.backlogWeight = s.backlogged[:0], 0
	for _, d := range demands {
		if d.Backlog && !d.Flow.backlog {
			d.Flow.backlog = true
			s.backlogged = append(s.backlogged, d.Flow)
			s.backlogWeight += d.Flow.weight
		}
	}
}

// An Excess is puzzles that are better run elsewhere.
type Excess struct {
	Work     Work
	From, To int
	// PartSize is how many of them would suit a worker like this one.
	PartSize int
	Pace     time.Duration
}

// maxParts bounds the writes for one pack. Its parts can be split again.
const maxParts = 256

// Trim takes the excess off the local queues. Call it every [Tick].
func (s *Scheduler) Trim(roundTrip time.Duration) (excess []Excess) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now, marks := time.Now(), watermarksFor(roundTrip)
	s.ticksSince++
	blocked, stalled := s.blockedFor(now), s.stalled(now, marks)
	for _, f := range slices.Clone(s.flows) {
		if f.pinned || !stalled && (f.firstStart.IsZero() || now.Sub(f.firstStart) < warmUp) {
			continue
		}
		pace, parts, share := f.pace(now), maxParts, s.share(f)
		if f.running > 0 && blocked > max(pace, warmUp) {
			// The running puzzles are slower than the mean. Those after them may
			// be or not, so find out with a few parts.
			pace, parts = blocked, 16
		}
		// A queue longer than limit is cut down to keep, and the rest goes in parts of target.
		keep := s.puzzlesIn(marks.target, share, pace)
		limit, target := 2*keep, keep
		if !f.backlog && f.queued() < 8*keep {
			target = (keep + 2) / 3 // a short batch is cut finer, so that the workers end it together
		}
		if stalled {
			keep, limit = 0, 0
		}
		if f.queued() <= limit {
			continue
		}
		before := 0 // the puzzles kept so far
		for _, t := range slices.Clone(f.tasks) {
			// A task is cut in two only if it is too long to keep whole.
			if whole := t.Len(); before < keep && before+whole <= limit || t.Alone {
				before += whole
			} else if from, to := s.cut(t, max(keep-before, 0)); from < to {
				excess = append(excess, Excess{t.Work, from, to, partSize(to-from, target, parts), pace})
				before = max(before, keep)
			}
		}
	}
	return excess
}

// partSize is a worker's target, unless that would make too many parts.
func partSize(puzzles, target, parts int) int { return max(target, (puzzles+parts-1)/parts) }

// Surplus describes puzzles that are given away without being queued here. They
// are in another batch's way, so they go in fewer writes.
func (s *Scheduler) Surplus(f *Flow, work Work, puzzles int, roundTrip time.Duration) Excess {
	s.mu.Lock()
	defer s.mu.Unlock()
	pace := f.pace(time.Now())
	return Excess{work, 0, puzzles, partSize(puzzles, s.puzzlesIn(watermarksFor(roundTrip).target, s.share(f), pace), maxParts/4), pace}
}

// Clear takes every unstarted puzzle off the local queues, but for pinned ones.
func (s *Scheduler) Clear() (excess []Excess) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	for _, f := range slices.Clone(s.flows) {
		if f.pinned {
			continue
		}
		for _, t := range slices.Clone(f.tasks) {
			if from, to := s.cut(t, 0); from < to {
				excess = append(excess, Excess{t.Work, from, to, to - from, f.pace(now)})
			}
		}
	}
	return excess
}
