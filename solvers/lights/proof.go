package lights

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"puzzleq/solvers"
)

// findProof looks, in the residual of a chase, for a quiet pattern with an odd
// number of lights on, and sets presses to it.
//
// A quiet pattern toggles each light an even number of times. The press matrix
// is symmetric, so each press toggles an even number of the pattern's cells. An
// odd number on therefore stays odd, and shows in the residual of any chase. If
// no pattern has one, the equations have a solution, again by symmetry.
func (s *solver) findProof(residual vector) bool {
	i := slices.IndexFunc(s.quiet, residual.dot)
	if i < 0 {
		return false
	}
	// The proof is the quiet pattern whose last column is quiet[i]. It is the
	// mirror image of the one whose first column is, so it starts where that ends.
	s.chaseDark(s.quiet[i])
	s.lastPresses(s.temp)
	s.chaseDark(s.temp)
	return true
}

// listedLights is how many lights of a proof its message names.
const listedLights = 24

// unsolvable returns the error that states a proof.
func unsolvable(lights, proof grid) error {
	on := 0
	for i, word := range proof.words {
		on += bits.OnesCount64(word & lights.words[i])
	}
	var list []string
	for at := range proof.cells() {
		if len(list) == listedLights {
			list = append(list, "...")
			break
		}
		list = append(list, at.String())
	}
	return solvers.Unsolvablef("no solution: every press changes an even number of these %d lights (%s), and %d of them %s on",
		proof.count(), strings.Join(list, " "), on, english.PluralWord(on, "is", "are"))
}
