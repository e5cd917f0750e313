package peg

// mirrors are reflections and rotations that take a region onto itself. They
// take lines to lines, so a position and its images have equally long plays.
type mirrors []*unionTable

// canonical returns the least of a position's images, itself included.
func (ms mirrors) canonical(pegs holeSet) holeSet {
	least := pegs
	for _, m := range ms {
		least = min(least, m.union(pegs))
	}
	return least
}

// A symmetry is one of the eight reflections and rotations of a square.
type symmetry uint8

const (
	flipRows symmetry = 1 << iota
	flipColumns
	transpose
	symmetryCount
)

// apply maps a cell of the rectangle with the corners low and high.
func (y symmetry) apply(c, low, high cell) cell {
	if y&flipRows != 0 {
		c.row = low.row + high.row - c.row
	}
	if y&flipColumns != 0 {
		c.column = low.column + high.column - c.column
	}
	if y&transpose != 0 {
		c = cell{low.row + c.column - low.column, low.column + c.row - low.row}
	}
	return c
}

// mirrorsKeeping returns the region's mirrors that keep the class of pegs.
// Under the others, no position in its search has an image there.
func (s *shape) mirrorsKeeping(pegs, region holeSet) (ms mirrors) {
	low, high := s.bounds(region)
	for y := symmetry(1); y < symmetryCount; y++ {
		var images [maxHoles]holeSet
		var regionImage, pegsImage holeSet
		for hole := range region.all() {
			image, _ := s.span(y.apply(s.cells[hole], low, high))
			images[hole] = image.byRow
			regionImage |= image.byRow
			if pegs.has(hole) {
				pegsImage |= image.byRow
			}
		}
		if regionImage == region && s.class(pegsImage) == s.class(pegs) {
			ms = append(ms, newUnionTable(&images))
		}
	}
	return ms
}

// bounds returns the corners of the smallest rectangle around some holes.
func (s *shape) bounds(holes holeSet) (low, high cell) {
	low = cell{maxSide, maxSide}
	for hole := range holes.all() {
		c := s.cells[hole]
		low = cell{min(low.row, c.row), min(low.column, c.column)}
		high = cell{max(high.row, c.row), max(high.column, c.column)}
	}
	return low, high
}
