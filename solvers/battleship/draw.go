package battleship

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"puzzleq/solvers"
)

var fills = map[byte]solvers.Fill{
	markChar:  solvers.Filled,
	waterChar: solvers.Empty,
	lostChar:  solvers.Unknown,
}

// Draw yields one frame: the map, with the squares that the answer adds marked.
func (p *puzzle) Draw(answer []byte) iter.Seq[solvers.Frame] {
	return slices.Values([]solvers.Frame{p.drawAnswer(answer)})
}

func (p *puzzle) drawAnswer(answer []byte) solvers.Frame {
	if metres, drawn, err := readAnswer(context.Background(), answer); err == nil {
		if found, err := p.addedShip(drawn); err == nil {
			return drawn.frame(fmt.Sprintf("%d m: %s", metres, found), drawn.marks.without(p.marks), squares{})
		}
	}
	return p.frame("the scout's map", squares{}, squares{})
}

// DrawWrong implements [solvers.WrongDrawer]. It pictures the answer's map and
// then a right one. The wrong squares are those that it changed or, if there are
// none, those that it added.
func (p *puzzle) DrawWrong(answer, right []byte) iter.Seq[solvers.Frame] {
	frames := []solvers.Frame{p.drawAnswer(nil)}
	if metres, drawn, err := readAnswer(context.Background(), answer); err == nil {
		added, wrong := drawn.marks.and(p.lost()), p.changedIn(drawn)
		if wrong.empty() {
			wrong = added
		}
		frames[0] = drawn.frame(fmt.Sprintf("the answer: %d m", metres), added, wrong)
	}
	if right != nil {
		frame := p.drawAnswer(right)
		frame.Caption = "a right answer: " + frame.Caption
		frames = append(frames, frame)
	}
	return slices.Values(frames)
}

func (m scoutMap) frame(caption string, marked, wrong squares) solvers.Frame {
	rows := make([][]solvers.Cell, side)
	for row := range rows {
		rows[row] = make([]solvers.Cell, side)
		for column := range side {
			at := squareAt(row, column)
			rows[row][column] = solvers.Cell{Fill: fills[m.char(at)], Marked: marked.has(at), Wrong: wrong.has(at)}
		}
	}
	return solvers.Frame{Caption: caption, Rows: rows}
}
