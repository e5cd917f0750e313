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
	lines := startingOn(open) // of open squares, and of each length in turn
	for length := 1; length <= d.longest; length++ {
		d.placements[length] = lines.and(allowed[length])
		if ships[length] == 0 {
			d.placements[length] = placements{}
		}
		lines = lines.and(lines.back())
	}
	if d.lines != nil && (!d.lines.prune(d, marks, ships) || !d.haveRoom(ships)) {
		return squares{}, false
	}

	// Each step down in length spreads the longer ships over one more square.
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

// haveRoom is false if, for some length, the ships that are at least so long
// cannot fit the squares that they can use.
func (d *domains) haveRoom(ships *shipCounts) bool {
	var need demand
	var usable, alternates squares
	for length := d.longest; length > 0; length-- {
		if ships[length] == 0 {
			continue
		}
		need.add(length, int(ships[length]))
		usable = usable.or(d.placements[length].squares(length))
		alternates = addAlternates(alternates, d.placements[length], length)
		if !need.metBy(usable, alternates) {
			return false
		}
	}
	return true
}

// A demand is what some ships take up, wherever they lie.
//
// Ships that do not touch share no corner, and a ship of length k has 2(k+1)
// corners. Nor do they share a block of 2 x 2 squares. Take the alternate
// squares of a ship: it has ceil(k/2), no two in one block. So any blocks that
// cover the alternates of all positions are at least as many as the ships have.
type demand struct{ corners, blocks int }

func (d *demand) add(length, count int) {
	d.corners += count * 2 * (length + 1)
	d.blocks += count * ((length + 1) / 2)
}

// addAlternates adds the alternates of some positions. They are counted from the end,
// but a ship of two squares uses its start if that is in the set already:
// the fewer the alternates, the fewer the blocks that cover them.
func addAlternates(alternates squares, p placements, length int) squares {
	if length == 2 {
		p = p.without(startingOn(alternates))
	}
	for toEnd := length - 1; toEnd > 0; toEnd-- {
		if toEnd%2 == 0 {
			alternates = alternates.or(p.starts())
		}
		p = p.forward()
	}
	return alternates.or(p.starts())
}

// metBy is false if there are too few corners or blocks. It counts the blocks
// of five covers: the four regular tilings, and a greedy one.
func (d *demand) metBy(usable, alternates squares) bool {
	if usable.corners().count() < d.corners {
		return false
	}
	for _, centres := range &tilings {
		if alternates.corners().and(centres).count() < d.blocks {
			return false
		}
	}
	return takesBlocks(alternates, d.blocks)
}

// tilings holds the centres of the blocks of each way to tile the plane.
var tilings = [...]squares{tiling(0, 0), tiling(0, 1), tiling(1, 0), tiling(1, 1)}

func tiling(top, left int) squares {
	return where(func(row, column int) bool { return row%2 == top && column%2 == left })
}

// takesBlocks reports whether a greedy cover takes count blocks or more.
func takesBlocks(area squares, count int) bool {
	block := only(0).corners()
	for range count {
		if area.empty() {
			return false
		}
		p := area.first()
		if !area.has(p+1) && area.has(p+stride-1) {
			p-- // nothing on the right, but something below on the left
		}
		area = area.without(block.movedTo(p))
	}
	return true
}
