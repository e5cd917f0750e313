package peg

import (
	"fmt"
	"math/rand/v2"

	"puzzleq/solvers"
)

const (
	maxGeneratedBoards = 1_000_000
	// One peg in anywhereOdds goes anywhere, not beside another.
	anywhereOdds = 16
)

// Generate returns boards of the contest's shape, on each of which the pegs
// are mostly one connected group.
func (Kind) Generate(rng *rand.Rand, size solvers.Shape) ([]byte, error) {
	s := contestShape
	if size.Boards < 0 || size.Boards > maxGeneratedBoards {
		return nil, fmt.Errorf("a peg file is made with 1 to %d boards, not %d", maxGeneratedBoards, size.Boards)
	}
	if size.Pegs < 0 || size.Pegs > s.holes.count() {
		return nil, fmt.Errorf("a peg board is made with 1 to %d pegs, not %d", s.holes.count(), size.Pegs)
	}
	orUpTo := func(n, limit int) int {
		if n == 0 {
			return 1 + rng.IntN(limit)
		}
		return n
	}
	boards := make([]holeSet, orUpTo(size.Boards, contestBoards))
	for i := range boards {
		boards[i] = s.cluster(rng, orUpTo(size.Pegs, contestPegs))
	}
	return s.file(boards), nil
}

// cluster places pegs one by one on a connected shape.
func (s *shape) cluster(rng *rand.Rand, count int) (pegs holeSet) {
	var beside holeSet
	for range count {
		choices := beside &^ pegs
		if choices == 0 || rng.IntN(anywhereOdds) == 0 {
			choices = s.holes &^ pegs
		}
		for range rng.IntN(choices.count()) {
			choices &^= only(choices.first())
		}
		pegs |= only(choices.first())
		beside |= s.neighbours(choices.first())
	}
	return pegs
}

func (s *shape) neighbours(hole int) (beside holeSet) {
	c := s.cells[hole]
	for _, next := range [...]cell{{c.row - 1, c.column}, {c.row + 1, c.column}, {c.row, c.column - 1}, {c.row, c.column + 1}} {
		if s.isHole(next) {
			beside |= only(s.number(next))
		}
	}
	return beside
}

// file writes boards as the contest does.
func (s *shape) file(boards []holeSet) []byte {
	text := fmt.Append(nil, len(boards))
	for _, pegs := range boards {
		text = s.appendBoard(append(text, '\n'), pegs)
	}
	return text
}

func (s *shape) appendBoard(text []byte, pegs holeSet) []byte {
	for row := range s.height {
		for column := range s.width {
			switch c := (cell{row, column}); {
			case !s.isHole(c):
				text = append(text, '#')
			case pegs.has(s.number(c)):
				text = append(text, 'o')
			default:
				text = append(text, '.')
			}
		}
		text = append(text, '\n')
	}
	return text
}
