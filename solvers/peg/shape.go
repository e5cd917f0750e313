package peg

import "slices"

// The limits of a shape.
const (
	maxHoles = 64
	maxSide  = 16
)

// The contest's limits.
const (
	contestBoards = 100
	contestPegs   = 8
)

var (
	contestOutline = outline{
		height: 5,
		width:  9,
		rows:   [maxSide]uint16{0b000111000, 0b111111111, 0b111111111, 0b111111111, 0b000111000},
	}
	contestShape = newShape(contestOutline)
)

// A cell is a place on a board, from 0.
type cell struct {
	row, column int8
}

// An outline says which cells are holes.
type outline struct {
	height, width int8
	rows          [maxSide]uint16 // bit c is column c
}

func (o *outline) isHole(c cell) bool {
	return c.row >= 0 && c.row < o.height && c.column >= 0 && o.rows[c.row]>>c.column&1 != 0
}

// A shape is an outline with the tables that play on it needs.
type shape struct {
	outline
	holes   holeSet
	cells   [maxHoles]cell
	numbers [maxSide][maxSide]uint8 // of the holes, in reading order
	onePeg  [maxHoles]position      // with a peg in that hole only
	lines   lineSet
	spans   [maxLines]position // each line's three holes
	classes [classCount]holeSet
	// regions are the parts of the shape that no line joins. Each is a game of
	// its own.
	regions []holeSet
}

func shapeOf(o outline) *shape {
	if o == contestOutline {
		return contestShape
	}
	return newShape(o)
}

func newShape(o outline) *shape {
	s := &shape{outline: o}
	s.numberHoles()
	for hole := range s.holes.all() {
		c := s.cells[hole]
		s.classes[c.class()] |= only(hole)
		if span, ok := s.span(cell{c.row, c.column - 1}, c, cell{c.row, c.column + 1}); ok {
			s.lines.across |= only(hole)
			s.spans[hole] = span
		}
		if span, ok := s.span(cell{c.row - 1, c.column}, c, cell{c.row + 1, c.column}); ok {
			middle := s.onePeg[hole].byColumn
			s.lines.down |= middle
			s.spans[maxHoles+middle.first()] = span
		}
	}
	for rest := s.holes; rest != 0; {
		region := s.regionOf(rest.first())
		s.regions = append(s.regions, region)
		rest &^= region
	}
	return s
}

func (s *shape) numberHoles() {
	hole := 0
	for row := range s.height {
		for column := range s.width {
			if c := (cell{row, column}); s.isHole(c) {
				s.cells[hole], s.numbers[row][column] = c, uint8(hole)
				s.holes |= only(hole)
				hole++
			}
		}
	}
	byColumn := 0
	for column := range s.width {
		for row := range s.height {
			if c := (cell{row, column}); s.isHole(c) {
				s.onePeg[s.number(c)] = position{only(s.number(c)), only(byColumn)}
				byColumn++
			}
		}
	}
}

func (s *shape) number(hole cell) int { return int(s.numbers[hole.row][hole.column]) }

// span returns the cells as a position, if all are holes.
func (s *shape) span(cells ...cell) (span position, ok bool) {
	for _, c := range cells {
		if !s.isHole(c) {
			return span, false
		}
		span = span.toggle(s.onePeg[s.number(c)])
	}
	return span, true
}

func (s *shape) regionOf(hole int) holeSet {
	for region := only(hole); ; {
		before := region
		for l := range s.lines.all() {
			if span := s.spans[l].byRow; span&region != 0 {
				region |= span
			}
		}
		if region == before {
			return region
		}
	}
}

func (s *shape) position(pegs holeSet) (p position) {
	for hole := range pegs.all() {
		p = p.toggle(s.onePeg[hole])
	}
	return p
}

// open returns the lines along which a peg can jump: those with a peg in the
// middle and at exactly one end.
func (s *shape) open(p position) lineSet {
	return lineSet{
		across: s.lines.across & p.byRow & (p.byRow<<1 ^ p.byRow>>1),
		down:   s.lines.down & p.byColumn & (p.byColumn<<1 ^ p.byColumn>>1),
	}
}

// after returns the position after the jump along an open line, which changes
// all three of its holes.
func (s *shape) after(p position, l line) position { return p.toggle(s.spans[l]) }

// holesOf returns a line's holes in reading order.
func (s *shape) holesOf(l line) (first, middle, last int) {
	holes := slices.AppendSeq(make([]int, 0, 3), s.spans[l].byRow.all())
	return holes[0], holes[1], holes[2]
}
