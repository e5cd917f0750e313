package lights

import (
	"context"
	"errors"

	"puzzleq/solvers"
)

// Check accepts any presses that turn every light off. If the fewest were asked
// for, the answer must also list no more than that.
func (p *puzzle) Check(ctx context.Context, memory solvers.Bytes, answer []byte) error {
	if need := 2 * p.lights.bytes(); need > memory {
		return &solvers.UnfinishedError{Need: need, Progress: "the board is read, but not the answer"}
	}
	listed, verdict := p.replay(ctx, answer)
	_, stopped := errors.AsType[*solvers.UnfinishedError](verdict)
	if stopped || verdict == nil && !p.fewest {
		return verdict
	}

	// Only solving tells whether the board has any answer, or a shorter one.
	s, err := solverFor(p.lights.shape, memory)
	if err != nil {
		return err
	}
	defer s.release()
	if err := s.findStart(p.lights); err != nil {
		return err
	}
	if verdict != nil || listed <= minPresses(p.lights) {
		return verdict
	}
	shortest, err := s.minimize(ctx, memory, p.lights, listed-1)
	if err == nil && shortest < listed {
		return solvers.Wrongf("%d presses listed, but it can be done in %d", listed, shortest)
	}
	return err
}

// replay makes an answer's presses, and counts them if no light stays on.
func (p *puzzle) replay(ctx context.Context, answer []byte) (listed int, err error) {
	presses := newGrid(p.lights.shape)
	if listed, err = readPresses(ctx, answer, &presses); err != nil {
		return 0, err
	}
	lights := p.lights.clone()
	lights.press(presses)
	for first := range lights.cells() {
		if on := lights.count(); on > 1 {
			return 0, solvers.Wrongf("%d lights stay on, the first at %s", on, first)
		}
		return 0, solvers.Wrongf("1 light stays on, at %s", first)
	}
	return listed, nil
}

// readPresses toggles a cell for each line of an answer, and counts the lines.
func readPresses(ctx context.Context, answer []byte, presses *grid) (listed int, err error) {
	rows, columns := presses.size()
	lines := solvers.NewLinesContext(ctx, answer)
	for line, ok := lines.Next(); ok; line, ok = lines.Next() {
		if isBlank(line.Text) {
			continue
		}
		row, column, misfit := scanPair(line.Text)
		if misfit >= 0 {
			return 0, solvers.Unreadable(line.Unexpected(misfit, "just a row and a column"))
		}
		if row.value < 1 || row.value > rows || column.value < 1 || column.value > columns {
			return 0, solvers.Wrongf("line %d: the press is off the board, which runs from 1,1 to %d,%d", line.Number, rows, columns)
		}
		presses.toggle(cell{row.value - 1, column.value - 1})
		listed++
	}
	return listed, lines.Err()
}
