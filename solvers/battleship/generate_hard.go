package battleship

import (
	"context"
	"math/rand/v2"
	"slices"

	"puzzleq/solvers"
)

// edgeCases choose the lost squares of the first hard tests, given the ships'.
var edgeCases = [...]func(rng *rand.Rand, ships squares) squares{
	func(*rand.Rand, squares) squares { return bay },
	func(rng *rand.Rand, ships squares) squares { return pick(rng, ships, 1) },
	func(_ *rand.Rand, ships squares) squares { return ships },
	func(rng *rand.Rand, ships squares) squares { return bay.without(ships).or(pick(rng, ships, 1)) },
	// A lost border catches a program that trims rows or skips blank ones.
	func(rng *rand.Rand, ships squares) squares {
		inside := where(func(row, column int) bool { return min(row, column) > 0 && max(row, column) < side-1 })
		return bay.without(inside).or(pick(rng, ships, 1))
	},
}

// GenerateHard implements [solvers.HardGenerator]. After the edge cases, each
// length of the fleet in turn is the answer, on the most misleading of many maps.
func (Kind) GenerateHard(rng *rand.Rand, n int, shape solvers.Shape) ([]byte, error) {
	const candidates = 200
	fleet, err := fleetOrClassic(shape.Fleet)
	if err != nil {
		return nil, err
	}
	ships, err := randomLayout(rng, fleet)
	if err != nil {
		return nil, err
	}
	if n < len(edgeCases) {
		return mapOf(ships, edgeCases[n](rng, ships)).appendTo(nil), nil
	}
	lengths := slices.Compact(slices.Sorted(slices.Values(fleet)))
	length := lengths[(n-len(edgeCases))%len(lengths)]
	var best scoutMap
	bestScore := -1.0
	for range candidates {
		p := puzzle{scoutMap: mapOf(ships, hideLength(rng, ships, length)), fleet: fleet}
		if score := p.misleadingScore(length); score > bestScore {
			best, bestScore = p.scoutMap, score
		}
	}
	return best.appendTo(nil), nil
}

// hideLength chooses lost squares that make a length the answer: none of a
// longer ship, and at least one of a ship of that length.
func hideLength(rng *rand.Rand, ships squares, length int) squares {
	var longer, equal squares
	for s := range ships.ships() {
		if s.length > length {
			longer = longer.or(s.squares())
		} else if s.length == length {
			equal = equal.or(s.squares())
		}
	}
	// Losing much of the fleet but little water leaves the ships few places to be.
	others, water := ships.without(longer), bay.without(ships)
	return pick(rng, equal, 1).or(pick(rng, others, 1+rng.IntN(others.count()))).or(pick(rng, water, rng.IntN(water.count()/2+1)))
}

// misleadingScore is highest for a map on which each position that fits a ship
// by itself leaves no room for the fleet. Programs mostly take the first or the
// last that they find, so each of those counts as much as all together.
func (p *puzzle) misleadingScore(length int) float64 {
	var misleads []float64 // 1 or 0 for each position, in reading order
	sum := 0.0
	for start := range bay.all() {
		for _, d := range []direction{across, down}[:min(length, 2)] {
			if body := (ship{start, length, d}).squares(); p.fitsAlone(body) {
				score := 0.0
				if p.leavesNoRoom(body) {
					score = 1
				}
				misleads, sum = append(misleads, score), sum+score
			}
		}
	}
	return misleads[0] + misleads[len(misleads)-1] + sum/float64(len(misleads))
}

// fitsAlone reports whether a ship covers a lost square and no water, and
// touches no mark.
func (m scoutMap) fitsAlone(body squares) bool {
	return body.within(bay.without(m.water)) && !body.within(m.marks) && !body.withNeighbours().without(body).meets(m.marks)
}

// leavesNoRoom is true only if a brief search proves it. A budget of steps,
// unlike one of time, keeps the files reproducible.
func (p *puzzle) leavesNoRoom(body squares) bool {
	const steps = 200
	rest, err := (&puzzle{scoutMap: scoutMap{p.marks.or(body), p.water}, fleet: p.fleet}).reduce()
	return err != nil || new(search).runBriefly(context.Background(), rest, steps) == deadEnd
}
