package peg

import (
	"iter"
	"math/bits"
	"runtime"

	"puzzleq/solvers"
)

// How a long search divides its time. It pauses after a number of visits, and
// some pauses make a round. Nothing depends on the clock, so that a board always
// gets the same play.
const (
	visitsPerPause = 512
	// Each round ends in turns of branch and cut. It gets one more turn for each
	// pausesPerExtraTurn so far, because it ends most of the longest searches.
	pausesPerRound     = 16
	workPerTurn        = 1_500_000
	pausesPerExtraTurn = 4096
	maxTurns           = 4
	// Its turn is skipped while it would have more endings than this to refute
	// for each pause so far.
	endingsPerPause = 512
	// Each beam is twice as wide as the last. Those up to cheapBeamWidth find
	// most best plays, so they all run before branch and cut's first turn.
	cheapBeamWidth    = 256
	beamWidthPerPause = 2
	minBeamWidth      = 8
	// The pauses after which mirrors and pagodas repay their set-up.
	mirrorsFrom = 16
	pagodasFrom = 64
)

// A prover is the state of a search that has run long. Such a search remembers
// the positions that it has visited, and pauses for two other methods: a beam,
// which may find a longer play, and branch and cut, which may prove that there
// is none. Each gets time in proportion to what the search has cost so far, so
// that easy boards never pay for what hard ones need.
type prover struct {
	pauses  int
	visited visitedSet
	mirrors mirrors

	pagodas pagodaFilter
	sample  sample
	program *linearProgram // for learning pagodas

	heuristic *heuristic
	beamWidth int // of the last beam

	branchAndCut *branchAndCut // nil until its first turn
	workAllowed  int
	resume       func() (struct{}, bool)
	stop         func()
}

// prunes reports whether a position cannot lead to a longer play than the best,
// by a pagoda or because it or its mirror image has been seen. One that has been
// seen is fully searched: the positions still being visited all have more pegs.
func (pr *prover) prunes(pegs holeSet) bool {
	if pr.pagodas.rulesOut(pegs) || !pr.visited.add(pr.mirrors.canonical(pegs)) {
		return true
	}
	pr.sample.add(pegs)
	return false
}

// pause runs the other methods when they are due, and reports whether the
// search goes on.
func (s *search) pause() bool {
	s.visitsLeft = visitsPerPause
	if s.prover == nil {
		s.prover = &prover{visited: newVisitedSet(), heuristic: s.newHeuristic(s.start.byRow, s.region)}
	}
	s.prover.pauses++
	s.widenBeam()
	if s.prover.pauses%pausesPerRound == 0 {
		s.endRound()
	}
	if s.best.length == s.enough {
		return false
	}
	s.addPruning()
	if s.err = s.ctx.Err(); s.err == nil {
		s.err = s.makeRoom()
	}
	return s.err == nil
}

// widenBeam runs a beam if one of twice the last width is due and fits.
func (s *search) widenBeam() {
	pr := s.prover
	width := max(2*pr.beamWidth, minBeamWidth)
	due := min(cheapBeamWidth*pr.pauses/pausesPerRound, cheapBeamWidth+beamWidthPerPause*pr.pauses)
	if width > due || overhead+s.tableSize()+solvers.Bytes(width)*beamBytesPerWidth > s.memory {
		return
	}
	pr.beamWidth = width
	s.keepIfLongest(s.beam(s.ctx, pr.heuristic, s.start, s.enough, width))
}

// endRound gives branch and cut its turns, and yields the processor before each.
// With more searches than cores, the goroutine that brings a cancel would
// otherwise wait out a whole time slice of every one.
func (s *search) endRound() {
	for range min(1+s.prover.pauses/pausesPerExtraTurn, maxTurns) {
		if runtime.Gosched(); s.best.length == s.enough || s.ctx.Err() != nil {
			return
		}
		s.resumeBranchAndCut()
	}
}

// resumeBranchAndCut gives branch and cut a turn. It runs as a coroutine, which
// keeps its place in its tree between turns.
func (s *search) resumeBranchAndCut() {
	pr := s.prover
	// To end the search, it must refute the endings just smaller than the best.
	size := s.start.byRow.count() - s.best.length - 1
	if endingCount(s.region, size) > float64(pr.pauses*endingsPerPause) {
		return
	}
	if pr.branchAndCut == nil {
		b := s.newBranchAndCut(s.start.byRow, s.region)
		pr.branchAndCut = b
		pr.resume, pr.stop = iter.Pull(func(suspend func(struct{}) bool) {
			b.proceed = func() bool { return b.lp.work < pr.workAllowed || suspend(struct{}{}) }
			b.run()
		})
	}
	pr.workAllowed += workPerTurn
	pr.resume()
	s.enough = s.start.byRow.count() - pr.branchAndCut.fewest
	s.keepIfLongest(pr.branchAndCut.found)
}

// addPruning adds mirrors and pagodas once they repay their set-up, and more
// pagodas whenever the pauses have doubled.
func (s *search) addPruning() {
	pr := s.prover
	if pr.pauses == mirrorsFrom {
		pr.mirrors = s.mirrorsKeeping(s.start.byRow, s.region)
	}
	if pr.pauses < pagodasFrom || bits.OnesCount(uint(pr.pauses)) != 1 {
		return
	}
	if pr.program == nil {
		pr.program = newLinearProgram(s.holes.count(), s.moves(s.region))
	}
	pegs := s.start.byRow.count()
	pr.pagodas.setEndings(s.shape, s.start.byRow, s.region, pegs-s.enough, pegs-s.best.length-1)
	pr.pagodas.learn(s.ctx, pr.program, pr.sample.take(), pr.pauses)
}

func (s *search) keepIfLongest(p play) {
	if p.length > s.best.length {
		s.best = p
	}
}

// close ends the prover's coroutine, if there is one.
func (pr *prover) close() {
	if pr != nil && pr.stop != nil {
		pr.stop()
	}
}

// makeRoom grows the table as it fills. If it cannot, the table evicts, which
// costs little at first. The search asks for more memory only once it thrashes.
func (s *search) makeRoom() error {
	visited := &s.prover.visited
	switch {
	case !visited.halfFull():
		return nil
	case visited.size() < s.tableSize():
		return visited.grow(s.ctx)
	case visited.thrashing() && visited.size() < maxTableSize && !s.noMoreMemory:
		return errTableFull
	}
	return nil
}
