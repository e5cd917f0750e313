package lights

import (
	"math/rand/v2"
	"sync"

	"puzzleq/solvers"
)

type dimensions struct{ rows, columns int }

// edgeCases are the first hard tests. Every light on is solvable at any size.
var edgeCases = [...]struct {
	dimensions
	lit bool
}{
	{dimensions{1, 1}, false},
	{dimensions{1, 1}, true},
	{dimensions{1, 2}, true},
	{dimensions{2, 1}, true},
	{dimensions{2, 2}, true},
	{dimensions{1, maxChosenSide}, true},
	{dimensions{maxChosenSide, 1}, true},
	{dimensions{4, 4}, true},
	{dimensions{5, 5}, true},
	{dimensions{maxChosenSide, maxChosenSide}, false},
	{dimensions{maxChosenSide, maxChosenSide}, true},
}

// hardSizes lists sizes by the mistake that they show. A size is singular if
// its boards have several solutions, which leaves elimination short of a pivot.
var hardSizes = sync.OnceValue(func() (sizes [7][]dimensions) {
	const singularSquare, oneRow, singularWide, oneColumn, singularTall, regularLarge, singularLine = 0, 1, 2, 3, 4, 5, 6
	for rows := 1; rows <= maxChosenSide; rows++ {
		for columns := 1; columns <= maxChosenSide; columns++ {
			var class int
			switch singular := len(newSolver(shapeOf(rows, columns)).quiet) > 0; {
			case singular && min(rows, columns) == 1:
				class = singularLine
			case rows == 1:
				class = oneRow
			case columns == 1:
				class = oneColumn
			case singular && rows == columns:
				class = singularSquare
			case singular && rows < columns:
				class = singularWide
			case singular:
				class = singularTall
			case min(rows, columns) > maxChosenSide*3/4:
				class = regularLarge
			default:
				continue
			}
			sizes[class] = append(sizes[class], dimensions{rows, columns})
		}
	}
	return sizes
})

// GenerateHard implements [solvers.HardGenerator].
func (k Kind) GenerateHard(rng *rand.Rand, n int, _ solvers.Shape) ([]byte, error) {
	if n < len(edgeCases) {
		c := edgeCases[n]
		return boardText(c.rows, c.columns, func(cell) bool { return c.lit }), nil
	}
	classes := hardSizes()
	sizes := classes[(n-len(edgeCases))%len(classes)]
	size := sizes[rng.IntN(len(sizes))]
	return k.Generate(rng, solvers.Shape{Rows: size.rows, Columns: size.columns})
}
