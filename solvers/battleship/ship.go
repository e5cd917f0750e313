package battleship

import (
	"fmt"
	"iter"

	"puzzleq/solvers"
)

const maxLength = solvers.MaxShipLength

// A direction is how a ship lies. A ship of one square lies across.
type direction uint8

const (
	across direction = iota
	down
)

// step is the distance from one square of a ship to the next.
func (d direction) step() square { return 1 + square(d)*(stride-1) }

// A ship is a straight line of squares, from its first square rightwards or downwards.
type ship struct {
	start     square
	length    int
	direction direction
}

// shipsAtOrigin holds the squares of each ship that starts at square 0.
var shipsAtOrigin = func() (ships [maxLength + 1][2]squares) {
	for length := 1; length <= maxLength; length++ {
		ships[length][across] = ships[length-1][across].or(only(squareAt(0, length-1)))
		ships[length][down] = ships[length-1][down].or(only(squareAt(length-1, 0)))
	}
	return ships
}()

func (s ship) squares() squares { return shipsAtOrigin[s.length][s.direction].movedTo(s.start) }

func (s ship) String() string {
	if s.length == 1 {
		return fmt.Sprintf("the ship at %s", s.start)
	}
	return fmt.Sprintf("the ship from %s to %s", s.start, s.start+square(s.length-1)*s.direction.step())
}

// ships yields the lines of a set in which no two squares touch at a corner.
func (s squares) ships() iter.Seq[ship] {
	return func(yield func(ship) bool) {
		for rest := s; !rest.empty(); {
			line := ship{start: rest.first(), length: 1}
			if s.has(line.start + stride) {
				line.direction = down
			}
			for s.has(line.start + square(line.length)*line.direction.step()) {
				line.length++
			}
			if !yield(line) {
				return
			}
			rest = rest.without(line.squares())
		}
	}
}

// shipCounts counts ships by their length.
type shipCounts [maxLength + 1]uint8

func countShips(fleet solvers.Fleet) (counts shipCounts) {
	for _, length := range fleet {
		counts[length]++
	}
	return counts
}

// longest returns the greatest length, or 0 if there are no ships.
func (counts *shipCounts) longest() int {
	length := maxLength
	for length > 0 && counts[length] == 0 {
		length--
	}
	return length
}
