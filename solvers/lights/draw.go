package lights

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"puzzleq/solvers"
)

// Draw yields one frame: the lights, with the answer's presses marked.
func (p *puzzle) Draw(answer []byte) iter.Seq[solvers.Frame] {
	return slices.Values([]solvers.Frame{p.drawPresses("", answer, cell{})})
}

// DrawWrong implements [solvers.WrongDrawer]. It pictures the answer's presses,
// the lights that they leave on, and the right answer. A large board is cropped
// around the first of those lights.
func (p *puzzle) DrawWrong(answer, right []byte) iter.Seq[solvers.Frame] {
	var frames []solvers.Frame
	var focus cell
	presses := newGrid(p.lights.shape)
	if _, err := readPresses(context.Background(), answer, &presses); err == nil {
		left := p.lights.clone()
		left.press(presses)
		for focus = range left.cells() {
			frames = append(frames, p.frame("after them, "+solvers.Counted(left.count(), "light")+" on", focus, func(at cell) solvers.Cell {
				return solvers.Cell{Fill: left.fillAt(at), Wrong: left.has(at)}
			}))
			break
		}
	}
	frames = slices.Insert(frames, 0, p.drawPresses("", answer, focus))
	if right != nil {
		frames = append(frames, p.drawPresses("a right answer: ", right, focus))
	}
	return slices.Values(frames)
}

func (p *puzzle) drawPresses(title string, answer []byte, focus cell) solvers.Frame {
	rows, columns := p.lights.size()
	caption := fmt.Sprintf("%s%d x %d, %s on", title, rows, columns, solvers.Counted(p.lights.count(), "light"))
	presses := newGrid(p.lights.shape)
	if listed, err := readPresses(context.Background(), answer, &presses); err != nil {
		caption += "; " + err.Error()
	} else if answer != nil {
		caption += ", " + solvers.Counted(listed, "press")
	}
	return p.frame(caption, focus, func(at cell) solvers.Cell {
		return solvers.Cell{Fill: p.lights.fillAt(at), Marked: presses.has(at)}
	})
}

func (g *grid) fillAt(at cell) solvers.Fill {
	if g.has(at) {
		return solvers.Filled
	}
	return solvers.Empty
}

// frame pictures the board or, if it is too large, the part around focus.
func (p *puzzle) frame(caption string, focus cell, cellAt func(cell) solvers.Cell) solvers.Frame {
	allRows, allColumns := p.lights.size()
	rows, columns := min(allRows, solvers.MaxFrameSide), min(allColumns, solvers.MaxFrameSide)
	corner := cell{max(0, min(focus.row-rows/2, allRows-rows)), max(0, min(focus.column-columns/2, allColumns-columns))}
	if corner != (cell{}) {
		caption += fmt.Sprintf(" (cropped to %d x %d from %s)", rows, columns, corner)
	} else if rows < allRows || columns < allColumns {
		caption += fmt.Sprintf(" (cropped to the top left %d x %d)", rows, columns)
	}
	frame := solvers.Frame{Caption: caption, Rows: make([][]solvers.Cell, rows)}
	for row := range rows {
		for column := range columns {
			frame.Rows[row] = append(frame.Rows[row], cellAt(cell{corner.row + row, corner.column + column}))
		}
	}
	return frame
}
