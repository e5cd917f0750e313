package lights

import (
	"fmt"
	"testing"
)

func TestPressesPrintAtEveryNumberOfDigits(t *testing.T) {
	presses, want := newGrid(shapeOf(1, maxSide)), ""
	for power := 10; power <= maxSide+1; power *= 10 {
		for _, column := range []int{power/10 + 1, power - 1, power} {
			if column <= maxSide {
				presses.toggle(cell{0, column - 1})
				want += fmt.Sprintln(1, column)
			}
		}
	}
	if got, err := printPresses(t.Context(), presses, printedSize(presses)); err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
