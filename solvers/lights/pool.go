package lights

import (
	"sync"

	"puzzleq/solvers"
)

// idleSolvers pools solvers of small boards, which cost more to set up than to
// use. Each is for one height, and any width that fits a word.
var idleSolvers [wordBits]sync.Pool

func (s shape) isSmall() bool { return max(s.height, s.width) <= wordBits }

// solverFor returns a solver for the caller to release.
func solverFor(sh shape, memory solvers.Bytes) (*solver, error) {
	if need := solverBytes(sh); need > memory {
		return nil, &solvers.UnfinishedError{Need: need, Progress: "the board is read, but not solved"}
	}
	if sh.isSmall() {
		if s, ok := idleSolvers[sh.height-1].Get().(*solver); ok {
			s.setWidth(sh.width)
			return s, nil
		}
	}
	return newSolver(sh), nil
}

func (s *solver) release() {
	if s.presses.isSmall() {
		idleSolvers[s.presses.height-1].Put(s)
	}
}
