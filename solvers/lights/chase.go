package lights

import "math/bits"

// A chaser chases lights along the rows: once the presses of the first column
// are chosen, a light that is left on can only be put out from the next column,
// so all other presses follow.
//
// It does 64 columns at a time, however few the rows. Let T = S + I be what
// presses do within their column, and y a shift by one column. Chasing says
//
//	D presses = start + y lights,  where D = 1 + yT + y^2.
//
// Squaring over GF(2) squares each term, so for d a power of two
// D^d = 1 + y^d T^d + y^2d, and T^d adds to each row those that are d away.
// Within a word y^64 is 0, so D^64 is 1, and dividing by D is multiplying by
// D, D^2, D^4, D^8, D^16 and D^32: six passes over a strip.
type chaser struct {
	presses grid // of the last chase

	neighbours [maxPasses][]rowPair // for each d and row, the rows at distance d
	// These two have a word for each row, and then a zero for the border.
	work, spare []uint64
	// carry holds, for each row, the presses in the next strip's first column
	// (bit 0) and in the column before it (bit 1).
	carry []uint64
}

type rowPair struct{ above, below uint32 }

func newChaser(s shape) chaser {
	c := chaser{
		presses: newGrid(s),
		work:    make([]uint64, s.height+1),
		spare:   make([]uint64, s.height+1),
		carry:   make([]uint64, s.height),
	}
	for pass := range c.neighbours {
		d := 1 << pass
		c.neighbours[pass] = make([]rowPair, s.height)
		for row := range s.height {
			c.neighbours[pass][row] = rowPair{mirrored(row-d, s.height), mirrored(row+d, s.height)}
		}
	}
	return c
}

const maxPasses = 6 // for a strip of full width

// passes counts the powers of D that a strip needs.
func passes(width int) int { return bits.Len(uint(width - 1)) }

// mirrored maps any index into 0 to n by reflecting it in the borders at -1 and
// n. Either border is returned as n. A line extended by its reflections behaves
// like an endless one, since a cell and its image cancel on the border.
func mirrored(i, n int) uint32 {
	period := 2 * (n + 1)
	i = (i%period + period) % period
	switch {
	case i == period-1:
		return uint32(n)
	case i > n:
		return uint32(2*n - i)
	}
	return uint32(i)
}

// chase sets presses, given the presses of the first column.
func (c *chaser) chase(lights grid, start vector) {
	for row := range c.carry {
		c.carry[row] = start.bit(row)
	}
	for k := range lights.strips() {
		c.chaseStrip(c.presses.strip(k), lights.strip(k), lights.stripWidth(k))
	}
}

// residual sets v to the lights that the last chase left on, which are all in
// the last column.
func (c *chaser) residual(v vector) { v.setBits(c.carry, 0) }

// lastPresses sets v to the last chase's presses in the last column.
func (c *chaser) lastPresses(v vector) { v.setBits(c.carry, 1) }

// chaseDark chases on a board with no light on.
func (c *chaser) chaseDark(start vector) {
	clear(c.presses.words)
	c.chase(c.presses, start)
}

// chaseStrip allows presses and lights to be the same words.
func (c *chaser) chaseStrip(presses, lights []uint64, width int) {
	work, spare, carry := c.work, c.spare, c.carry
	for row, word := range lights {
		work[row] = carry[row] ^ word<<1
	}
	for pass, neighbours := range c.neighbours[:passes(width)] {
		timesPowerOfD(spare, work, neighbours, 1<<pass)
		work, spare = spare, work
	}
	// What stays on in the strip's last column is pressed in the next one.
	last := uint(width - 1)
	for row, next := range c.neighbours[0] {
		word := work[row]
		before := word<<1 | carry[row]>>1
		on := lights[row] ^ before ^ word ^ work[next.above] ^ work[next.below]
		carry[row] = (on >> last & 1) | (word>>last&1)<<1
		presses[row] = word & (2<<last - 1)
	}
}

// timesPowerOfD sets to = D^d from, where a shift by d multiplies by y^d.
func timesPowerOfD(to, from []uint64, neighbours []rowPair, d uint) {
	d %= wordBits // so that the compiler omits a range check on each shift
	to = to[:len(neighbours)]
	for row, word := range from[:len(neighbours)] {
		pair := neighbours[row]
		to[row] = word ^ (word^from[pair.above]^from[pair.below]^word<<d)<<d
	}
}
