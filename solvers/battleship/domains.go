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
		d.placements[length] = onOpen.and(allowed[length])
		if ships[length] == 0 {
			d.placements[length] = placements{}
		}
		onOpen = onOpen.and(onOpen.back())
	}
	if d.lines != nil && (!d.lines.prune(d, marks, ships) || !d.mayHaveRoom(ships)) {
		return squares{}, false
	}

	// A position that joins at length k is then extended k-1 times, to its k squares.
	var covered placements
	for length := d.longest; length > 0; length-- {
		if ships[length] > 0 && d.placements[length].empty() {
			return squares{}, false
		}
		covered = covered.or(covered.forward()).or(d.placements[length])
	}
	usable = covered.starts()
	return usable, marks.within(usable)
}
