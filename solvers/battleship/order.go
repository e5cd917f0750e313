package battleship

import "math"

// A searchOrder is an order in which to try positions. Each picks a square and
// tries the longest ship over it.
type searchOrder uint8

const (
	firstMark           searchOrder = iota // the cheapest to work out
	mostConstrainedMark                    // finds a mark that cannot be covered
	longestShip                            // finds long ships that get in each other's way
	byRows                                 // leaves few different states, so dead ends recur
	byColumns                              // likewise, for a map that is narrower down its columns
)

// portfolio holds the orders that a long search restarts with, in turn.
var portfolio = [...]searchOrder{mostConstrainedMark, byRows, longestShip, byColumns}

// choose returns the position to try next. Some ship can cover each open square.
func (o searchOrder) choose(d *domains, open, marks squares) ship {
	switch {
	case o == firstMark && !marks.empty():
		return d.longestOver(marks.first())
	case o == mostConstrainedMark && !marks.empty():
		return d.longestOver(d.mostConstrained(marks))
	case o == byRows:
		return d.longestOver(open.first())
	case o == byColumns:
		column := shipsAtOrigin[side][down]
		for !column.meets(open) {
			column = column.right()
		}
		return d.longestOver(open.and(column).first())
	}
	return d.longestOver(d.placements[d.longest].starts().first())
}

// longestOver returns the longest ship that can cover an open square.
func (d *domains) longestOver(p square) ship {
	for length := d.longest; ; length-- {
		if over := d.placements[length].and(placementsOver[p][length]); !over.empty() {
			return over.first(length)
		}
	}
}

// mostConstrained returns the mark that the fewest positions cover.
func (d *domains) mostConstrained(marks squares) (mark square) {
	fewest := math.MaxInt
	for p := range marks.all() {
		ways := 0
		for length := 1; length <= d.longest; length++ {
			ways += d.placements[length].and(placementsOver[p][length]).count()
		}
		if ways < fewest {
			mark, fewest = p, ways
		}
	}
	return mark
}
