package lights

import "math"

// A parityClass is the cells of one row parity and one column parity.
//
// Let N add to each cell its four neighbours. A quiet pattern q has Nq = q, so
// its black squares, as on a chessboard, decide its white ones. It is enough
// that the black part b has N^2 b = b. Over GF(2) the diagonal steps of N^2
// cancel in pairs, and what remains links cells two apart, which are of one
// class. So the two black classes are independent, their ranks add up to the
// nullity d, and the same holds for white. Each rank is within 1 of d/2.
//
// So the 2^d solutions have only about 2^(d/2) different parts in one class. A
// [message] identifies each part, as in coding theory. Its weight is the part's number of presses,
// less a constant of the class.
type parityClass struct {
	// Each cell has a set of the quiet patterns that press it, and basis spans
	// those sets. The sum of a set of patterns has the message whose bit k is
	// the dot product of that set and row k.
	basis     echelon
	terms     []term
	maxWeight int // the sum of the terms' absolute gains
	weight0   int // of message 0
}

// A message holds the coordinates of a quiet pattern's part in one class.
type message uint32

const (
	maxRank  = 32            // the bits in a message
	maxCells = math.MaxInt32 // so that every gain and weight fits in 32 bits
)

// A term is a set of cells that every quiet pattern toggles all or none of.
type term struct {
	mask message // a message toggles the cells if its dot product with this is 1
	gain int32   // the presses that toggling them adds
}

const termBytes = 8

func (c *parityClass) rank() int { return len(c.basis) }

// weight sums the gains of the terms that m toggles.
func (c *parityClass) weight(m message) int {
	weight := c.weight0
	for _, t := range c.terms {
		weight += int(t.gain) * int(dot(uint64(t.mask), uint64(m)))
	}
	return weight
}

// message returns the class's part of the sum of a set of quiet patterns.
func (c *parityClass) message(patterns uint64) (m message) {
	for k, row := range c.basis {
		m |= message(dot(row.vector, patterns)) << k
	}
	return m
}

// add adds the term for cells that a set of quiet patterns press.
func (c *parityClass) add(patterns uint64, gain int32) {
	remainder, mask := c.basis.reduce(patterns)
	if remainder != 0 {
		unit := uint64(1) << c.rank()
		c.basis = append(c.basis, echelonRow{remainder, unit})
		mask |= unit
	}
	if mask != 0 && gain != 0 {
		c.terms = append(c.terms, term{message(mask), gain})
		c.maxWeight += int(max(gain, -gain))
		c.weight0 += int(max(0, -gain))
	}
}
