package peg

import "math"

const (
	// endingsPerBatch is how many endings are held, and share one tree.
	endingsPerBatch = 1 << 15

	// A move's activity counts the recent certificates that depended on its bounds.
	// Branching prefers active moves. These constants affect only speed.
	activityDecay = 0.95
	baseActivity  = 0.3

	// Work is counted in multiplications of the simplex method. These are the
	// rough costs of the other steps.
	workPerNode   = 8000
	workPerEnding = 8
	// A jump costs about 16. But where counts are often hard to order, the state
	// equation says little, and the depth-first search makes better use of the time.
	workPerJump = 256
)

// A branchAndCut finds the fewest pegs that can remain by reasoning about how
// often a play makes each move, in whatever order.
//
// Those counts satisfy the state equation: in each hole, the pegs that leave
// less the pegs that arrive are the start less the ending. An ending is
// therefore out of reach if the equation has no solution in whole numbers that
// can be ordered into a play. Endings are tried by size, from the fewest pegs
// up, so the first play that is found is a best one.
//
// Each node of the tree solves the equation in fractions (simplex.go), within
// bounds on the counts. If there is no solution, a certificate proves it.
// Otherwise the node splits into cases that cover every play but exclude that
// solution: on a siphon (siphon.go), on a fractional count, or on the moves
// that lead out of counts that cannot be ordered (order.go).
//
// Its methods that take endings report whether they refuted them all, within
// the present bounds. If not, the whole search is over.
type branchAndCut struct {
	*shape
	start, region holeSet
	lp            *linearProgram
	net           *petriNet
	activity      [maxMoves]float64
	// proceed is called between steps. It may suspend the search, and ends it
	// by returning false.
	proceed func() bool

	fewest int  // no play leaves fewer pegs
	found  play // one that leaves so many, once it is found
}

func (s *shape) newBranchAndCut(start, region holeSet) *branchAndCut {
	moves := s.moves(region)
	return &branchAndCut{
		shape: s, start: start, region: region,
		lp:     newLinearProgram(s.holes.count(), moves),
		net:    s.newPetriNet(moves),
		fewest: s.classBound(start, region),
	}
}

// spend counts some work, and reports whether the search goes on.
func (b *branchAndCut) spend(work int) bool {
	b.lp.work += work
	return b.proceed()
}

// run raises b.fewest until it finds a play or is told to stop. It also stops
// if rounding errors defeat the simplex method; b.fewest then still holds.
func (b *branchAndCut) run() {
	for b.refuteSize() {
		b.fewest++
	}
}

// refuteSize reports whether no play leaves b.fewest pegs. It skips endings that
// allow a jump, which would lead to a size that is already refuted.
func (b *branchAndCut) refuteSize() bool {
	var batch []holeSet
	for ending := range b.endings(b.region, b.fewest, b.class(b.start)) {
		if !b.spend(workPerEnding) {
			return false
		}
		if b.open(ending).empty() {
			batch = append(batch, ending.byRow)
		}
		if len(batch) == endingsPerBatch {
			if !b.refute(batch) {
				return false
			}
			batch = batch[:0]
		}
	}
	return b.refute(batch)
}

// refute is a node of the tree. It may reorder the endings.
func (b *branchAndCut) refute(endings []holeSet) bool {
	for len(endings) > 0 {
		if !b.spend(workPerNode + workPerEnding*len(endings)) {
			return false
		}
		proof, result := b.lp.solve(b.start, endings[0])
		switch result {
		case infeasible:
			b.bumpActivity(proof.dependsOn)
			endings, _ = partition(endings, proof.allows)
		case feasible:
			return b.split(endings)
		case failed:
			return false
		}
	}
	return true
}

// split branches to exclude the program's solution for the first ending.
func (b *branchAndCut) split(endings []holeSet) bool {
	if len(b.lp.cuts) < maxCuts {
		if s, ok := b.bestSiphon(endings[0]); ok {
			return b.splitOnSiphon(s, endings)
		}
	}
	if move, ok := b.bestFraction(); ok {
		bounds, below := b.lp.bounds[move], int(b.lp.values[move])
		return b.refuteWithin(move, interval{below + 1, bounds.most}, endings) &&
			b.refuteWithin(move, interval{bounds.least, below}, endings)
	}
	return b.splitOnOrder(endings)
}

// refuteWithin refutes endings under narrower bounds on one move's count.
func (b *branchAndCut) refuteWithin(move int, bounds interval, endings []holeSet) bool {
	defer b.lp.restore(b.lp.mark())
	b.lp.narrow(move, bounds)
	return b.refute(endings)
}

// bestFraction picks a move whose count is not whole. It prefers one that is
// active, and far from whole by the steepest-edge measure.
func (b *branchAndCut) bestFraction() (move int, ok bool) {
	best := 0.0
	for row, v := range b.lp.basis[:b.lp.rows()] {
		if !b.lp.isMove(v) {
			continue
		}
		gap := math.Abs(b.lp.values[v] - math.Round(b.lp.values[v]))
		if gap < negligible {
			continue
		}
		if score := gap / math.Sqrt(b.lp.squaredNorm(row)) * (baseActivity + b.activity[v]); score > best {
			move, best = v, score
		}
	}
	return move, best > 0
}

// bumpActivity raises the activity of some moves, and lets that of all decay.
func (b *branchAndCut) bumpActivity(moves moveSet) {
	for move := range b.lp.moves {
		// The addition keeps the values from decaying to slow subnormal numbers.
		b.activity[move] = b.activity[move]*activityDecay + negligible
	}
	for move := range moves.all() {
		b.activity[move]++
	}
}
