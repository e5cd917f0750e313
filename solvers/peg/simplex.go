package peg

import "math"

const (
	// tolerance is how far a value may stray from its bounds, and the smallest
	// pivot. A negligible difference, which is larger, is not branched on.
	tolerance  = 1e-6
	negligible = 1e-5
	// pivotsPerReset limits the rounding errors that gather in the inverse.
	pivotsPerReset = 5000
	pivotsPerRow   = 20
)

// A feasibility is what solving a program showed.
type feasibility uint8

const (
	feasible   feasibility = iota // lp.values is a solution, up to rounding
	infeasible                    // exactly so, by a certificate
	failed                        // rounding errors or cycling left it open
)

// solve looks for counts that lead from start to ending. If there are none, it
// returns a certificate against the ending, good until the next call.
//
// This is the revised dual simplex method, with bounded variables and
// steepest-edge pricing. Each pivot takes a basic variable that is outside its
// bounds, fixes it at the nearer one, and brings another into the basis in its
// place. It ends when all are within their bounds, or when one cannot be moved.
func (lp *linearProgram) solve(start, ending holeSet) (*certificate, feasibility) {
	if lp.pivots < pivotsPerReset {
		if result := lp.iterate(start, ending); result != failed {
			return &lp.proof, result
		}
	}
	lp.reset()
	return &lp.proof, lp.iterate(start, ending)
}

// iterate pivots from the present basis.
func (lp *linearProgram) iterate(start, ending holeSet) feasibility {
	lp.setValues(start, ending)
	for range pivotsPerRow * lp.rows() {
		row, excess := lp.leaving()
		if excess == 0 {
			for i, v := range lp.basis[:lp.rows()] {
				if v != artificial {
					lp.values[v] = lp.basicValues[i]
				}
			}
			return feasible
		}
		weights := lp.inverse[row]
		if excess > 0 {
			scale(weights[:lp.rows()], -1)
		}
		in, ratio, ok := lp.entering(&weights)
		if !ok {
			// By Farkas's lemma, a row that no variable can move towards its bounds is the proof.
			if lp.proof.set(lp, weights[:lp.rows()], start); lp.proof.allows(ending) {
				return failed
			}
			return infeasible
		}
		if out := lp.basis[row]; out != artificial {
			lp.values[out] = math.Round(lp.basicValues[row] - excess)
			lp.atMost[out], lp.reducedCosts[out] = excess > 0, ratio
		}
		lp.pivot(row, in, excess)
	}
	return failed
}

// setValues puts the variables that are not basic at a bound, and solves for the
// others. With no objective, any reduced costs will do; unequal ones keep the
// pivots from cycling.
func (lp *linearProgram) setValues(start, ending holeSet) {
	var rhs [maxRows]float64 // the right-hand side, less the columns that are not basic
	for hole := range start.all() {
		rhs[hole]++
	}
	for hole := range ending.all() {
		rhs[hole]--
	}
	for v, bounds := range lp.bounds {
		if lp.basic[v] {
			continue
		}
		lp.reducedCosts[v] = 1 + float64(v*v%257)/257
		value := float64(bounds.least)
		lp.atMost[v] = lp.atMost[v] && bounds.most < unbounded
		if lp.atMost[v] {
			value = float64(bounds.most)
		}
		lp.values[v] = value
		if !lp.isMove(v) {
			rhs[lp.cutRow(v)] += value
		} else if value != 0 {
			m := lp.moves[v]
			rhs[m.from] -= value
			rhs[m.over] -= value
			rhs[m.to] += value
			for _, row := range lp.cutsOf[v] {
				rhs[row] -= value
			}
		}
	}
	n := lp.rows()
	for row := range n {
		lp.basicValues[row] = dot(lp.inverse[row][:n], rhs[:n])
	}
	lp.work += n * n
}

// leaving returns the row whose variable is furthest outside its bounds, and by
// how much it is above them; below them, that is negative. Zero means none is.
func (lp *linearProgram) leaving() (row int, excess float64) {
	steepest := 0.0
	for i, value := range lp.basicValues[:lp.rows()] {
		var bounds interval
		if v := lp.basis[i]; v != artificial {
			bounds = lp.bounds[v]
		}
		e := value - float64(bounds.least)
		if e > -tolerance {
			if e = value - float64(bounds.most); e < tolerance {
				continue
			}
		}
		if slope := e * e / lp.squaredNorm(i); slope > steepest {
			row, excess, steepest = i, e, slope
		}
	}
	return row, excess
}

func (lp *linearProgram) squaredNorm(row int) float64 {
	r := lp.inverse[row][:lp.rows()]
	return dot(r, r)
}

// entering is the ratio test. Of the variables that can move the leaving one
// towards its bounds, it returns the cheapest, and updates the reduced costs.
func (lp *linearProgram) entering(weights *[maxRows]float64) (in int, ratio float64, ok bool) {
	var gains [maxVariables]float64
	ratio = math.Inf(1)
	for v, bounds := range lp.bounds {
		if lp.basic[v] || bounds.least == bounds.most {
			continue
		}
		gain := timesColumn(lp, weights, v)
		if !lp.atMost[v] {
			gain = -gain
		}
		if gains[v] = gain; gain > tolerance && lp.reducedCosts[v] < ratio*gain {
			in, ratio, ok = v, lp.reducedCosts[v]/gain, true
		}
	}
	if ok {
		addMultiple(lp.reducedCosts[:len(lp.bounds)], -ratio, gains[:])
	}
	return in, ratio, ok
}

// pivot makes a variable basic in a row, whose old variable moves by -excess.
func (lp *linearProgram) pivot(row, in int, excess float64) {
	const zero = 1e-11
	n := lp.rows()
	source, reciprocal := lp.inverse[row][:n], 1/timesColumn(lp, &lp.inverse[row], in)
	scale(source, reciprocal)
	step := excess * reciprocal
	for i := range n {
		if factor := timesColumn(lp, &lp.inverse[i], in); i != row && math.Abs(factor) > zero {
			lp.basicValues[i] -= factor * step
			addMultiple(lp.inverse[i][:n], -factor, source)
		}
	}
	if out := lp.basis[row]; out != artificial {
		lp.basic[out] = false
	}
	lp.basicValues[row], lp.basis[row], lp.basic[in] = lp.values[in]+step, in, true
	lp.pivots++
	lp.work += n * n
}
