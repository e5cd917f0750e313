package peg

// The weights of a heuristic's measures. They affect only speed.
const (
	spreadWeight   = 16
	boundaryWeight = 64
	isolatedWeight = 120
	remoteWeight   = 200
	// A start is dense if more than this share of its holes have pegs.
	denseShare = 0.8
)

// A heuristic tells the beam how far a position is from compact, by two
// measures. Spread adds up the pegs' squared distances from the centre of the
// starting pegs. Fragmentation depends on the start. From a dense one, it is the
// length of the boundary between pegs and empty holes. From others, it counts
// the isolated pegs, which have no neighbour, and the remote ones, which have no
// peg within two steps.
type heuristic struct {
	pairs        placeSet
	beside, near *unionTable // nil if the start is dense
	lines        [maxLines]struct {
		first             holeSet
		forward, backward int32 // the change in spread
	}
}

func (s *shape) newHeuristic(pegs, region holeSet) *heuristic {
	var rows, columns int32
	for hole := range pegs.all() {
		rows += int32(s.cells[hole].row)
		columns += int32(s.cells[hole].column)
	}
	n := int32(pegs.count())
	spread := func(hole int) int32 {
		down, across := n*int32(s.cells[hole].row)-rows, n*int32(s.cells[hole].column)-columns
		return spreadWeight * (down*down + across*across) / (n * n)
	}
	h := &heuristic{pairs: s.lines.pairs()}
	if float64(n) <= denseShare*float64(region.count()) {
		h.beside, h.near = s.within(1), s.within(2)
	}
	for l := range s.lines.all() {
		first, middle, last := s.holesOf(l)
		h.lines[l].first = only(first)
		h.lines[l].forward = spread(last) - spread(middle) - spread(first)
		h.lines[l].backward = spread(first) - spread(middle) - spread(last)
	}
	return h
}

// within returns a table of the other holes up to so many steps from each.
func (s *shape) within(steps int) *unionTable {
	var sets [maxHoles]holeSet
	for a := range s.holes.all() {
		for b := range s.holes.all() {
			down, across := int(s.cells[a].row-s.cells[b].row), int(s.cells[a].column-s.cells[b].column)
			if a != b && down*down+across*across <= steps*steps {
				sets[a] |= only(b)
			}
		}
	}
	return newUnionTable(&sets)
}

// spreadChange returns what the jump along an open line adds to the spread.
func (h *heuristic) spreadChange(pegs holeSet, l line) int32 {
	entry := &h.lines[l]
	change, forward := entry.backward, entry.forward
	if pegs&entry.first != 0 {
		change = forward
	}
	return change
}

func (h *heuristic) fragmentation(p position) int32 {
	if h.beside == nil {
		boundary := h.pairs.intersect(p.differences())
		return int32(boundaryWeight * (boundary.across.count() + boundary.down.count()))
	}
	isolated, remote := p.byRow&^h.beside.union(p.byRow), p.byRow&^h.near.union(p.byRow)
	return int32(isolatedWeight*isolated.count() + remoteWeight*remote.count())
}
