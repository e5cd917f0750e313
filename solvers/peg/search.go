package peg

// A play is a sequence of jumps. Each removes a peg, so longer is better.
type play struct {
	lines  [maxHoles]line
	length int
}

func (p *play) jumps() []line { return p.lines[:p.length] }

// A search is a depth-first search for a longest play, in one region after
// another.
type search struct {
	*shape
	limits
	played play // in the board's finished regions

	start      position
	region     holeSet
	enough     int            // no play is longer
	best       play           // the longest so far
	path       [maxHoles]line // to the position being visited
	visitsLeft int            // until the next pause
	prover     *prover        // nil until the first pause
	err        error          // why the search gave up
}

// solveRegion adds a longest play in a region to s.played.
func (s *search) solveRegion(pegs, region holeSet) error {
	pegs &= region
	s.start, s.region = s.position(pegs), region
	s.enough = pegs.count() - s.classBound(pegs, region)
	s.best.length, s.visitsLeft = 0, visitsPerPause
	if s.enough > 0 {
		s.visit(s.start, s.open(s.start), lineSet{}, 0)
	}
	s.prover.close()
	if s.err != nil {
		return s.err
	}
	s.prover = nil
	s.played.length += copy(s.played.lines[s.played.length:], s.best.jumps())
	return nil
}

// visit tries the jumps from p, which is depth jumps from the start, and
// reports whether the search goes on. If it does, no play through p is longer
// than s.best.
//
// Sleep sets skip most orders of the same jumps. A line that is open both
// before and after another jump shares no hole with it, since that jump would
// have changed its middle or just one of its ends. So the two commute. Once
// the jump along a line has been tried, the line is therefore asleep for as
// long as it stays open: to take it later reaches a position that taking it
// first has already covered.
func (s *search) visit(p position, open, asleep lineSet, depth int) bool {
	if s.visitsLeft--; s.visitsLeft < 0 && !s.pause() {
		return false
	}
	if s.prover != nil && s.prover.prunes(p.byRow) {
		return true
	}
	for untried := open.minus(asleep); !untried.empty(); {
		tried := open.minus(untried)
		var l line
		l, untried = untried.pop()
		s.path[depth] = l
		if depth >= s.best.length {
			if s.best = (play{s.path, depth + 1}); s.best.length == s.enough {
				return false
			}
		}
		next := s.after(p, l)
		if open := s.open(next); !open.minus(tried).empty() && !s.visit(next, open, tried, depth+1) {
			return false
		}
	}
	return true
}
