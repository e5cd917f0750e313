package battleship

// domains say where the ships of one state of the search can still lie.
type domains struct {
	longest    int
	placements [maxLength + 1]placements // by length; empty if no such ship is left
	// lines is nil in a brief search, which skips the costlier bounds.
	lines *lineCounts
}

// propagate finds the positions of the ships and returns the squares that they
// can use, or false if it can prove that the ships do not fit.
func (d *domains) propagate(open, marks squares, ships *shipCounts, allowed *[maxLength + 1]placements) (usable squares, ok bool) {
	d.longest = ships.longest()
	onOpen := startingOn(open) // the positions of each length that cover only open squares
	for length := 1; length <= d.longest; length++ {
		positions := onOpen.and(allowed[length])
		if ships[length] == 0 {
			positions = placements{}
		} else if positions.empty() {
			return squares{}, false
		}
		d.placements[length] = positions
		onOpen = onOpen.and(onOpen.back())
	}
	if d.lines == nil {
		usable, ok = d.usable(), true
	} else if d.lines.prune(d, marks, ships) {
		usable, ok = d.usableIfEnough(ships)
	}
	return usable, ok && marks.within(usable)
}

// usable returns the squares that some position covers. One that joins the loop
// at length k is then extended k-1 times, to its k squares.
func (d *domains) usable() squares {
	var covered placements
	for length := d.longest; length > 0; length-- {
		covered = covered.or(covered.forward()).or(d.placements[length])
	}
	return covered.starts()
}
