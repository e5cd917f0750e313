package lights

import (
	"context"

	"puzzleq/solvers"
)

// A solver solves boards of n rows and m columns.
//
// Let S be the adjacency matrix of a column, and U_0 = 1, U_1 = s,
// U_(k+1) = s U_k + U_(k-1). Chasing from first-column presses x leaves
// U_m(S + I) x + r on, where r is what chasing from no presses leaves. So a
// solution is an x with U_m(S + I) x = r: n equations over GF(2).
//
// They need no elimination. Cell k of a column is U_k(S) applied to cell 0, and
// U_n(S) is 0, so columns are polynomials modulo U_n(s), and S multiplies by s.
// The equations are then one congruence,
//
//	U_m(s + 1) x = r  modulo U_n(s),
//
// which Euclid's algorithm solves if the gcd of the two divides r. Multiples of
// U_n / gcd are the first columns of the quiet patterns. Two solutions differ
// by one of those, and the gcd's degree is the nullity.
// Every step costs O(mn/64) word operations.
type solver struct {
	chaser
	*congruence // of the present width

	start      vector // the first column of a solution
	temp, rest vector // scratch

	byWidth [wordBits]congruence // by width mod 64, so that a pooled solver sets up each once
}

// A congruence is the part of the equations that depends only on a board's shape.
type congruence struct {
	gcd    vector
	factor vector   // the column whose polynomial, times U_m(s + 1), gives the gcd
	quiet  []vector // first columns of a basis of the quiet patterns
	batch  *batch   // made by the first exhaustive search
}

// solverBytes bounds a solver's memory: its presses, its quiet patterns, which
// take about as much at most, and its tables of rows.
func solverBytes(s shape) solvers.Bytes { return 2*s.bytes() + solvers.Bytes(128*s.height) }

func (s *solver) bytes() solvers.Bytes {
	if s.batch != nil {
		return exhaustiveBytes(s.presses.shape)
	}
	return solverBytes(s.presses.shape)
}

func newSolver(sh shape) *solver {
	n := sh.height
	s := &solver{chaser: newChaser(sh), start: newVector(n), temp: newVector(n), rest: newVector(n)}
	s.setWidth(sh.width)
	return s
}

// setWidth sets m. Only a small solver may have it changed: all its widths need
// the same one strip.
func (s *solver) setWidth(width int) {
	s.presses.width = width
	if s.congruence = &s.byWidth[width%wordBits]; s.gcd == nil {
		*s.congruence = s.newCongruence()
	}
}

func (s *solver) newCongruence() congruence {
	n := s.presses.height
	unit := func(k int) vector {
		v := newVector(n)
		v.addBit(k, 1)
		return v
	}
	cell0 := unit(0) // the column that stands for the polynomial 1

	um, un := newVector(n), newVector(n)
	s.chaseDark(cell0)
	s.residual(s.rest) // U_m(S + I) applied to cell 0
	um.setPolynomial(s.rest, s.temp)
	un.setPolynomial(unit(n), s.temp)

	gcd, factor, cofactor := euclid(um, un)
	c := congruence{gcd: gcd, factor: newVector(n), quiet: make([]vector, gcd.degree())}
	c.factor.setProduct(factor, cell0, n)

	// The basis is the cofactor times 1, s, s^2 and so on.
	multiplier, column, timesS := cofactor, cell0, unit(1)
	for i := range c.quiet {
		c.quiet[i] = newVector(n)
		c.quiet[i].setProduct(multiplier, column, n)
		multiplier, column = timesS, c.quiet[i]
	}
	return c
}

// solve sets presses to a solution. It is a shortest one if that is asked for,
// or if all solutions can be weighed in one batch.
func (s *solver) solve(ctx context.Context, memory solvers.Bytes, lights grid, fewest bool) error {
	if err := s.findStart(lights); err != nil {
		return err
	}
	if nullity := len(s.quiet); nullity > 0 && (fewest || nullity <= batchBits) {
		if _, err := s.minimize(ctx, memory, lights, 0); err != nil {
			return err
		}
	}
	s.chase(lights, s.start)
	return nil
}

// findStart sets start to x = (r / gcd) factor, or returns an
// [*solvers.UnsolvableError].
func (s *solver) findStart(lights grid) error {
	clear(s.start)
	s.chase(lights, s.start)
	residual, r, quotient := s.start, s.rest, s.temp // start is free until the last step
	s.residual(residual)
	if s.findProof(residual) {
		return unsolvable(lights, s.presses)
	}
	r.setPolynomial(residual, s.temp)
	quotient.divide(r, s.gcd)
	s.start.setProduct(quotient, s.factor, lights.height)
	return nil
}
