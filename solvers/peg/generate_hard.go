package peg

import (
	"context"
	"math/rand/v2"
	"slices"

	"puzzleq/solvers"
)

// A mistake is the number of pegs that some faulty program leaves.
type mistake func(rng *rand.Rand, pegs holeSet) int

// GenerateHard implements [solvers.HardGenerator]. After the edge cases, each
// file has boards on which one mistake gives a wrong answer, and every fourth
// file has as many boards as the contest allows.
func (Kind) GenerateHard(rng *rand.Rand, n int, _ solvers.Shape) ([]byte, error) {
	edgeCases := [...]func() []holeSet{
		func() []holeSet { return []holeSet{0} },
		singlePegs, adjacentPairs, pairsAcrossEdges, isolatedPegs,
	}
	if n < len(edgeCases) {
		return contestShape.file(edgeCases[n]()), nil
	}
	n -= len(edgeCases)
	mistakes := [...]mistake{playGreedily, jumpOntoCorners, jumpOnlyThreeWays}
	boards := make([]holeSet, contestBoards)
	if n%4 != 0 {
		boards = boards[:1+rng.IntN(contestBoards)]
	}
	for i := range boards {
		boards[i] = boardAgainst(rng, mistakes[n%len(mistakes)])
	}
	return contestShape.file(boards), nil
}

func singlePegs() (boards []holeSet) {
	for hole := range contestShape.holes.all() {
		boards = append(boards, only(hole))
	}
	return boards
}

func adjacentPairs() (boards []holeSet) {
	for hole := range contestShape.holes.all() {
		for next := range contestShape.neighbours(hole).all() {
			if next > hole {
				boards = append(boards, only(hole)|only(next))
			}
		}
	}
	return boards
}

// pairsAcrossEdges are adjacent only to a program whose rows or columns wrap round.
func pairsAcrossEdges() (boards []holeSet) {
	s := contestShape
	for hole := range s.holes.all() {
		c := s.cells[hole]
		for _, across := range [...]cell{{c.row + 1, c.column - s.width + 1}, {c.row, c.column - s.width + 1}, {c.row - s.height + 1, c.column}} {
			if s.isHole(across) {
				boards = append(boards, only(hole)|only(s.number(across)))
			}
		}
	}
	return boards
}

// isolatedPegs have 2 to 8 pegs that touch only at corners, and so no move.
func isolatedPegs() (boards []holeSet) {
	var pegs holeSet
	for hole := range contestShape.holes.all() {
		if contestShape.neighbours(hole)&pegs == 0 && pegs.count() < contestPegs {
			pegs |= only(hole)
			boards = append(boards, pegs)
		}
	}
	return boards[1:]
}

// boardAgainst draws boards until the mistake shows on one.
func boardAgainst(rng *rand.Rand, faulty mistake) holeSet {
	for {
		pegs := contestShape.cluster(rng, contestPegs-rng.IntN(2)*rng.IntN(contestPegs/2))
		if faulty(rng, pegs) != fewestPegs(contestShape, pegs) {
			return pegs
		}
	}
}

// fewestPegs solves a board of the contest's size, which meets no limit.
func fewestPegs(s *shape, pegs holeSet) int {
	var p puzzle
	search, b := p.newSearch(context.Background(), solvers.BaseMemory, 0), board{shape: s, pegs: pegs}
	_, _ = p.solveBoard(&search, 0, &b, false)
	return int(b.fewest)
}

// A contestJump is a jump as the holes that it needs filled and empty.
type contestJump struct{ filled, empty holeSet }

// contestJumps holds the jumps up, left, right and down, each in reading order.
var contestJumps = func() (jumps [4][]contestJump) {
	s := contestShape
	for hole := range s.holes.all() {
		c := s.cells[hole]
		for way, by := range [...]cell{{-1, 0}, {0, -1}, {0, 1}, {1, 0}} {
			over, to := cell{c.row + by.row, c.column + by.column}, cell{c.row + 2*by.row, c.column + 2*by.column}
			if s.isHole(over) && s.isHole(to) {
				jumps[way] = append(jumps[way], contestJump{only(hole) | only(s.number(over)), only(s.number(to))})
			}
		}
	}
	return jumps
}()

func (j contestJump) legal(pegs holeSet) bool { return pegs&(j.filled|j.empty) == j.filled }

func (j contestJump) after(pegs holeSet) holeSet { return pegs ^ (j.filled | j.empty) }

// playGreedily never takes a jump back. It is the best of several such plays, so
// that the board defeats most rules for choosing a jump.
func playGreedily(rng *rand.Rand, start holeSet) int {
	const plays = 8
	jumps := slices.Concat(contestJumps[:]...)
	fewest := start.count()
	for range plays {
		rng.Shuffle(len(jumps), func(i, j int) { jumps[i], jumps[j] = jumps[j], jumps[i] })
		pegs := start
		legal := func(j contestJump) bool { return j.legal(pegs) }
		for i := slices.IndexFunc(jumps, legal); i >= 0; i = slices.IndexFunc(jumps, legal) {
			pegs = jumps[i].after(pegs)
		}
		fewest = min(fewest, pegs.count())
	}
	return fewest
}

// contestRectangle is the contest's shape with a hole for each #.
var contestRectangle = newShape(outline{
	height: contestOutline.height, width: contestOutline.width,
	rows: [maxSide]uint16{0b111111111, 0b111111111, 0b111111111, 0b111111111, 0b111111111},
})

// jumpOntoCorners takes # for an empty hole.
func jumpOntoCorners(_ *rand.Rand, pegs holeSet) int {
	var moved holeSet
	for hole := range pegs.all() {
		moved |= only(contestRectangle.number(contestShape.cells[hole]))
	}
	return fewestPegs(contestRectangle, moved)
}

// jumpOnlyThreeWays searches fully, but leaves out one direction.
func jumpOnlyThreeWays(rng *rand.Rand, pegs holeSet) int {
	omitted := rng.IntN(len(contestJumps))
	jumps := slices.Concat(slices.Concat(contestJumps[:omitted], contestJumps[omitted+1:])...)
	var fewestFrom func(pegs holeSet) int
	fewestFrom = func(pegs holeSet) int {
		fewest := pegs.count()
		for _, j := range jumps {
			if j.legal(pegs) {
				fewest = min(fewest, fewestFrom(j.after(pegs)))
			}
		}
		return fewest
	}
	return fewestFrom(pegs)
}
