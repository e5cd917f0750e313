package battleship

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"puzzleq/solvers"
)

const (
	// A shape that names no number of lost squares gets one in this range.
	fewestLost, mostLost = 20, 80

	randomTries = 100
)

// Generate lays out the fleet and then loses squares of the map at random, at
// least one of them from a ship. It fails if the fleet cannot be laid out.
func (Kind) Generate(rng *rand.Rand, shape solvers.Shape) ([]byte, error) {
	fleet, err := fleetOrClassic(shape.Fleet)
	if err != nil {
		return nil, err
	}
	count := shape.Lost
	if count < 0 || count > side*side {
		return nil, fmt.Errorf("a map has 1 to %d lost squares, not %d", side*side, count)
	}
	if count == 0 {
		count = fewestLost + rng.IntN(mostLost-fewestLost+1)
	}
	ships, err := randomLayout(rng, fleet)
	if err != nil {
		return nil, err
	}
	lost := pick(rng, ships, 1)
	lost = lost.or(pick(rng, bay.without(lost), count-1))
	return mapOf(ships, lost).appendTo(nil), nil
}

// mapOf returns the map of a layout that has lost some squares.
func mapOf(ships, lost squares) scoutMap {
	return scoutMap{marks: ships.without(lost), water: bay.without(ships).without(lost)}
}

// randomLayout places the ships at random. If that keeps failing, it uses the
// solver's search, which is quick on an empty bay for every fleet (see
// BenchmarkEveryFleet).
func randomLayout(rng *rand.Rand, fleet solvers.Fleet) (squares, error) {
	for range randomTries {
		if ships, ok := placeAtRandom(rng, fleet); ok {
			return ships, nil
		}
	}
	var s search
	if s.run(context.Background(), subproblem{ships: countShips(fleet), open: bay}, solvers.BaseMemory) != fits {
		return squares{}, fmt.Errorf("%s does not fit the bay", describeFleet(fleet))
	}
	return s.layout, nil
}

// placeAtRandom puts each ship, the longest first, in a random place that is free.
func placeAtRandom(rng *rand.Rand, fleet solvers.Fleet) (ships squares, ok bool) {
	for _, length := range slices.Backward(slices.Sorted(slices.Values(fleet))) {
		free := bay.without(ships.withNeighbours())
		starts := startingOn(free)
		for range length - 1 {
			starts = starts.and(starts.back())
		}
		if starts.empty() {
			return squares{}, false
		}
		direction, choices := across, starts.across
		if rng.IntN(starts.count()) >= starts.across.count() {
			direction, choices = down, starts.down
		}
		ships = ships.or(ship{pick(rng, choices, 1).first(), length, direction}.squares())
	}
	return ships, true
}

// pick returns count squares of a set, chosen at random.
func pick(rng *rand.Rand, from squares, count int) (picked squares) {
	left := from.count()
	for p := range from.all() {
		if rng.IntN(left) < count {
			picked = picked.or(only(p))
			count--
		}
		left--
	}
	return picked
}
