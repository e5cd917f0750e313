package battleship

// usableIfEnough is [domains.usable], but false if, for some length, the ships
// that are at least so long cannot fit the squares that they can use.
func (d *domains) usableIfEnough(ships *shipCounts) (usable squares, ok bool) {
	var need demand
	var alternates squares
	for length := d.longest; length > 0; length-- {
		if ships[length] == 0 {
			continue
		}
		need.add(length, int(ships[length]))
		usable = usable.or(d.placements[length].squares(length))
		alternates = addAlternates(alternates, d.placements[length], length)
		if !need.mayFit(usable, alternates) {
			return squares{}, false
		}
	}
	return usable, true
}

// A demand is what some ships take up, wherever they lie. It gives two counting
// bounds.
//
// Ships that do not touch share no grid point, and the squares of a ship of
// length k have 2(k+1) corners.
//
// Nor do two ships meet the same block of 2 x 2 squares. A ship's alternates
// are every second one of its squares: ceil(k/2), no two in one block. So any
// blocks that cover the alternates of all positions are at least as many as the
// alternates of the ships.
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

// mayFit is false if there are too few corners or blocks. It counts the blocks
// of five covers: the four regular tilings, and a greedy one.
func (d *demand) mayFit(usable, alternates squares) bool {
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
