package lights

import (
	"bytes"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"puzzleq/solvers"
)

// A plainBoard has a byte for each light, and shares no code with the solver.
type plainBoard [][]byte

func darkBoard(rows, columns int) plainBoard {
	return boardOf(rows, columns, func(int, int) byte { return 0 })
}

func litBoard(rows, columns int) plainBoard {
	return boardOf(rows, columns, func(int, int) byte { return 1 })
}

func randomBoard(rng *rand.Rand, rows, columns int) plainBoard {
	return boardOf(rows, columns, func(int, int) byte { return byte(rng.IntN(2)) })
}

func solvableBoard(rng *rand.Rand, rows, columns int) plainBoard {
	b := darkBoard(rows, columns)
	for cell := range rows * columns {
		if rng.IntN(2) == 1 {
			b.press(cell/columns, cell%columns)
		}
	}
	return b
}

func boardOf(rows, columns int, light func(row, column int) byte) plainBoard {
	cells := make([]byte, rows*columns)
	for i := range cells {
		cells[i] = light(i/columns, i%columns)
	}
	return slices.Collect(slices.Chunk(cells, columns))
}

func (b plainBoard) clone() plainBoard {
	return boardOf(len(b), len(b[0]), func(row, column int) byte { return b[row][column] })
}

func (b plainBoard) press(row, column int) {
	for _, step := range [...][2]int{{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}} {
		if r, c := row+step[0], column+step[1]; r >= 0 && r < len(b) && c >= 0 && c < len(b[r]) {
			b[r][c] ^= 1
		}
	}
}

func (b plainBoard) isDark() bool {
	return !slices.ContainsFunc(b, func(row []byte) bool { return slices.Contains(row, 1) })
}

func (b plainBoard) text() []byte {
	text := fmt.Appendf(nil, "%d %d\n", len(b), len(b[0]))
	for _, row := range b {
		for _, light := range row {
			text = append(text, '0'+light, ' ')
		}
		text[len(text)-1] = '\n'
	}
	return text
}

// chase presses start in the top row, and then below each light that is on. It
// returns the presses, and the last row's lights as bits.
func (b plainBoard) chase(start *big.Int) (presses [][2]int, leftover *big.Int) {
	b = b.clone()
	for row := range b {
		for column := range b[row] {
			if row == 0 && start.Bit(column) == 1 || row > 0 && b[row-1][column] == 1 {
				b.press(row, column)
				presses = append(presses, [2]int{row, column})
			}
		}
	}
	leftover = new(big.Int)
	for column, light := range b[len(b)-1] {
		leftover.SetBit(leftover, column, uint(light))
	}
	return presses, leftover
}

// eliminate finds a solution's top row, or nil, and a basis of the top rows
// that change nothing, by Gaussian elimination on the chasing equations.
func (b plainBoard) eliminate() (start *big.Int, quiet []*big.Int) {
	n := len(b[0])
	// An equation has the lights left on in its bits from n, and the presses below.
	pivots := make([]*big.Int, 2*n+1)
	reduce := func(equation *big.Int) *big.Int {
		for pivots[equation.BitLen()] != nil {
			equation.Xor(equation, pivots[equation.BitLen()])
		}
		return equation
	}
	for column := range n {
		equation := unitLeftover(len(b), n, column)
		if reduce(equation.Lsh(equation, uint(n)).SetBit(equation, column, 1)).BitLen() > n {
			pivots[equation.BitLen()] = equation
		} else {
			quiet = append(quiet, equation)
		}
	}
	_, leftover := b.chase(new(big.Int))
	if reduce(leftover.Lsh(leftover, uint(n))).BitLen() > n {
		return nil, quiet
	}
	return leftover, quiet
}

// unitLeftover chases one press in the top row down a dark board.
func unitLeftover(rows, columns, column int) *big.Int {
	above, row, shifted := new(big.Int), new(big.Int), new(big.Int)
	row.SetBit(row, column, 1)
	for range rows {
		above.Xor(above, row).Xor(above, shifted.Lsh(row, 1)).Xor(above, shifted.Rsh(row, 1))
		above, row = row, above.SetBit(above, columns, 0)
	}
	return row
}

// fewest tries every solution of a solvable board.
func (b plainBoard) fewest() int {
	start, quiet := b.eliminate()
	best := len(b) * len(b[0])
	for set := range 1 << len(quiet) {
		top := new(big.Int).Set(start)
		for i, pattern := range quiet {
			if set>>i&1 == 1 {
				top.Xor(top, pattern)
			}
		}
		presses, _ := b.chase(top)
		best = min(best, len(presses))
	}
	return best
}

// verify fails unless an answer is in the contest's format, is in row-major
// order and turns the board dark. It counts the presses.
func (b plainBoard) verify(tb testing.TB, answer []byte) int {
	tb.Helper()
	after, last := b.clone(), -1
	for line := range bytes.Lines(answer) {
		rowText, columnText, _ := strings.Cut(strings.TrimSpace(string(line)), " ")
		row, _ := strconv.Atoi(rowText)
		column, _ := strconv.Atoi(columnText)
		cell := (row-1)*len(b[0]) + column - 1
		if string(line) != strconv.Itoa(row)+" "+strconv.Itoa(column)+"\n" || cell <= last ||
			row > len(b) || column < 1 || column > len(b[0]) {
			tb.Fatalf("%d x %d: line %q is malformed or out of order", len(b), len(b[0]), line)
		}
		after.press(row-1, column-1)
		last = cell
	}
	if !after.isDark() {
		tb.Fatalf("lights stay on after the answer to\n%.600s", b.text())
	}
	return bytes.Count(answer, []byte("\n"))
}

// verifyProof fails unless every press changes an even number of a set of
// lights, and an odd number of them are on.
func (b plainBoard) verifyProof(tb testing.TB, set []cell) {
	tb.Helper()
	touched, on := darkBoard(len(b), len(b[0])), 0
	for _, at := range set {
		touched.press(at.row, at.column) // marks the presses that change this light
		on += int(b[at.row][at.column])
	}
	if !touched.isDark() || on%2 == 0 {
		tb.Fatalf("%v proves nothing about\n%.600s", set, b.text())
	}
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func mustParse(tb testing.TB, text []byte, opts solvers.Options) *puzzle {
	tb.Helper()
	p, err := Kind{}.Parse(text, opts)
	if err != nil {
		tb.Fatalf("%.200q: %v", text, err)
	}
	return p.(*puzzle)
}

func mustSolve(tb testing.TB, b plainBoard, opts solvers.Options) []byte {
	tb.Helper()
	answer, err := mustParse(tb, b.text(), opts).Solve(tb.Context(), solvers.DefaultMemory)
	if err != nil {
		tb.Fatalf("%d x %d: %v", len(b), len(b[0]), err)
	}
	return answer
}
