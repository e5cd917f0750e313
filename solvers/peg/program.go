package peg

import (
	"math"
	"slices"
)

const (
	maxCuts      = 64
	maxRows      = maxHoles + maxCuts
	maxVariables = maxMoves + maxCuts

	// unbounded is more jumps than any play has.
	unbounded = maxHoles
	// artificial is the basic variable of a row that has no other yet. Its
	// bounds are zero, and it never enters the basis again once it has left.
	artificial = -1
)

// An interval holds the values that a variable may take.
type interval struct {
	least, most int
}

// A boundChange records the bounds that a move had before they were narrowed.
type boundChange struct {
	move   int
	bounds interval
}

// A linearProgram is the state equation with fractional counts allowed, and no
// objective. It has a row for each hole and a variable for each move's count. A
// cut, which asks for at least one of some moves, adds a row and a variable for
// the sum of their counts.
//
// It keeps a basis and its inverse for the simplex method (simplex.go), so that
// each solution starts from the last.
type linearProgram struct {
	holes  int
	moves  []move
	cuts   []moveSet
	cutsOf [maxMoves][]uint8 // the rows of the cuts that each move is in
	bounds []interval        // of each variable
	trail  []boundChange     // for undoing narrowed bounds
	values [maxVariables]float64
	work   int // multiplications so far, roughly

	basis   [maxRows]int              // each row's variable
	inverse [maxRows][maxRows]float64 // of the basis
	pivots  int                       // since the last reset
	basic   [maxVariables]bool
	atMost  [maxVariables]bool // whether one that is not basic is at its upper bound

	basicValues  [maxRows]float64
	reducedCosts [maxVariables]float64 // their absolute values
	proof        certificate
}

func newLinearProgram(holes int, moves []move) *linearProgram {
	lp := &linearProgram{holes: holes, moves: moves}
	for range moves {
		lp.bounds = append(lp.bounds, interval{0, unbounded})
	}
	lp.reset()
	return lp
}

func (lp *linearProgram) rows() int          { return lp.holes + len(lp.cuts) }
func (lp *linearProgram) isMove(v int) bool  { return v != artificial && v < len(lp.moves) }
func (lp *linearProgram) cutRow(sum int) int { return lp.holes + sum - len(lp.moves) }

// narrow sets the bounds on a move's count, until restore is called with an
// earlier mark.
func (lp *linearProgram) narrow(move int, bounds interval) {
	lp.trail = append(lp.trail, boundChange{move, lp.bounds[move]})
	lp.bounds[move] = bounds
}

func (lp *linearProgram) mark() int { return len(lp.trail) }

func (lp *linearProgram) restore(mark int) {
	for _, c := range slices.Backward(lp.trail[mark:]) {
		lp.bounds[c.move] = c.bounds
	}
	lp.trail = lp.trail[:mark]
}

// reset returns to the basis that has no move in it.
func (lp *linearProgram) reset() {
	lp.basic, lp.pivots = [maxVariables]bool{}, 0
	for row := range lp.rows() {
		clear(lp.inverse[row][:])
		lp.inverse[row][row], lp.basis[row] = 1, artificial
	}
	for sum := len(lp.moves); sum < len(lp.bounds); sum++ {
		row := lp.cutRow(sum)
		lp.inverse[row][row], lp.basis[row], lp.basic[sum] = -1, sum, true
	}
}

// timesColumn multiplies a weight for each row by a variable's column.
func timesColumn[T int64 | float64](lp *linearProgram, weights *[maxRows]T, v int) T {
	if v >= len(lp.moves) {
		return -weights[lp.cutRow(v)]
	}
	m := &lp.moves[v]
	sum := weights[m.from] + weights[m.over] - weights[m.to]
	for _, row := range lp.cutsOf[v] {
		sum += weights[row]
	}
	return sum
}

// pushCut asks for at least one of some moves. Their sum joins the basis.
func (lp *linearProgram) pushCut(moves moveSet) {
	n, sum := lp.rows(), len(lp.bounds)
	clear(lp.inverse[n][:])
	for row, v := range lp.basis[:n] {
		lp.inverse[row][n] = 0
		if lp.isMove(v) && moves.has(v) {
			addMultiple(lp.inverse[n][:n], 1, lp.inverse[row][:n])
		}
	}
	lp.inverse[n][n], lp.basis[n], lp.basic[sum] = -1, sum, true
	lp.bounds, lp.cuts = append(lp.bounds, interval{1, unbounded}), append(lp.cuts, moves)
	for move := range moves.all() {
		lp.cutsOf[move] = append(lp.cutsOf[move], uint8(n))
	}
}

// popCut removes the last cut. Its sum is made basic, and leaves with its row.
func (lp *linearProgram) popCut() {
	last, sum, row := lp.rows()-1, len(lp.bounds)-1, 0
	for i, v := range lp.basis[:last+1] {
		if v == sum {
			row = i
			break
		}
		if math.Abs(lp.inverse[i][last]) > math.Abs(lp.inverse[row][last]) {
			row = i
		}
	}
	if !lp.basic[sum] {
		lp.pivot(row, sum, 0)
	}
	lp.inverse[row], lp.basis[row] = lp.inverse[last], lp.basis[last]
	for move := range lp.cuts[len(lp.cuts)-1].all() {
		lp.cutsOf[move] = lp.cutsOf[move][:len(lp.cutsOf[move])-1]
	}
	lp.bounds, lp.cuts = lp.bounds[:sum], lp.cuts[:len(lp.cuts)-1]
}
