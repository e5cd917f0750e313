package peg

import "math"

const (
	// certificateScale is the largest weight. Sums stay far below 2^63.
	certificateScale = 1 << 40
	// A loss smaller than certificateNoise is taken for a rounding error.
	certificateNoise = 1 << 16
)

// A certificate of infeasibility gives each hole a weight, and limits what an
// ending can weigh. It is a [pagoda] that also uses a program's bounds and cuts.
//
// A move loses the weight of the two holes that it empties, less that of the
// hole that it fills. A play's ending weighs what the start does, less all such
// losses, and the bounds on the counts say how small their sum can be. A cut has
// a weight too: it is added to the loss of each of its moves and taken from that
// of its own variable, which cancels.
//
// The limit is right for any weights, and is computed in integers. So a rounding
// error in finding the weights can make a certificate useless, but never wrong.
type certificate struct {
	weights   [maxRows]int64
	limit     int64
	dependsOn moveSet // the moves whose narrowed bounds lower the limit
}

// set makes c the certificate with about the given weights, for plays from
// start within the program's bounds.
func (c *certificate) set(lp *linearProgram, weights []float64, start holeSet) {
	largest := math.SmallestNonzeroFloat64
	for _, weight := range weights {
		largest = max(largest, math.Abs(weight))
	}
	for row, weight := range weights {
		// The clamp is for a weight that is not a number.
		c.weights[row] = max(-certificateScale, min(int64(weight/largest*certificateScale), certificateScale))
	}
	c.limit, c.dependsOn = c.weigh(start), moveSet{}
	for v, bounds := range lp.bounds {
		loss := timesColumn(lp, &c.weights, v)
		c.limit -= min(loss*int64(bounds.least), loss*int64(bounds.most))
		if lp.isMove(v) && (loss > certificateNoise && bounds.least > 0 || loss < -certificateNoise) {
			c.dependsOn = c.dependsOn.with(v)
		}
	}
}

func (c *certificate) weigh(pegs holeSet) (sum int64) {
	for hole := range pegs.all() {
		sum += c.weights[hole]
	}
	return sum
}

func (c *certificate) allows(ending holeSet) bool { return c.weigh(ending) <= c.limit }
