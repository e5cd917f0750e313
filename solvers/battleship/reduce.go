package battleship

import (
	"slices"

	"puzzleq/solvers"
)

// A subproblem is what remains to be laid out.
type subproblem struct {
	ships shipCounts
	open  squares // where they may lie
	marks squares // the open squares that they must cover
}

// reduce takes out of the puzzle the ships that are plainly complete, or says
// why its marks cannot be the fleet's.
//
// Go down the lengths while the map has as many lines of marks as the fleet
// has ships. Each such line is a whole ship, since no longer ship is left for
// it to be part of. That also holds at the first length with too few lines. So
// in every layout a ship of that length is the longest that is not fully
// marked, and it is the longest of the subproblem. A shorter line is a whole
// ship if it has no lost square to grow into.
func (p *puzzle) reduce() (subproblem, error) {
	if err := checkStraight(p.marks); err != nil {
		return subproblem{}, err
	}
	lines := slices.AppendSeq(make([]ship, 0, solvers.MaxShips), p.marks.ships())
	var marked shipCounts
	for _, line := range lines {
		marked[line.length]++
	}
	fleet := countShips(p.fleet)
	certain := maxLength // lines of this length or more are whole ships
	for certain > 1 && marked[certain] == fleet[certain] {
		certain--
	}

	rest := subproblem{ships: fleet, open: bay.without(p.water).without(p.marks.diagonals())}
	canGrow := rest.open.without(p.marks).withNeighbours()
	for _, line := range lines {
		body := line.squares()
		if line.length < certain && body.meets(canGrow) {
			continue
		}
		if rest.ships[line.length] == 0 {
			return subproblem{}, solvers.Unsolvablef("too many ships of length %d: %s has %d, and %s is one more",
				line.length, describeFleet(p.fleet), fleet[line.length], line)
		}
		rest.ships[line.length]--
		rest.open = rest.open.without(body.withNeighbours())
	}
	rest.marks = p.marks.and(rest.open)
	return rest, nil
}

// checkStraight refuses marks that do not form straight lines, all apart.
// Any other shape has two marks that meet at a corner.
func checkStraight(marks squares) error {
	touching := marks.and(marks.diagonals())
	if touching.empty() {
		return nil
	}
	if bends := marks.and(marks.leftAndRight()).and(marks.upAndDown()); !bends.empty() {
		return solvers.Unsolvablef("a ship bends at %s", bends.first())
	}
	p := touching.first()
	return solvers.Unsolvablef("ships touch at %s and %s", p, only(p).diagonals().and(marks).first())
}
