package peg

import (
	"context"
	"errors"

	"puzzleq/solvers"
)

// A board in memory takes several times as much as its text, and a shape some
// kilobytes. So a puzzle keeps only this many, and reads the rest again.
const (
	maxKeptBoards = 1 << 14
	maxKeptShapes = 64
)

// A puzzle is a file of boards.
type puzzle struct {
	count  int     // of boards
	boards []board // the first ones
	rest   []byte  // the text of the others, known to be well formed

	selected int // from 1; if not 0, that is the only board kept

	shape  *shape             // of the board last read
	shapes map[outline]*shape // the recent ones, if there are several

	listJumps  bool
	answerSize solvers.Bytes // an upper bound
	asked      solvers.Bytes // the memory last asked for
}

type board struct {
	shape *shape
	pegs  holeSet
	// fewest is kept once proved, for when a later board asks for more memory.
	fewest uint8
}

// add records a board that has been read from the start of text.
func (p *puzzle) add(b *parsedBoard, text []byte) {
	p.count++
	p.answerSize += answerSize(b.pegs.count(), p.listJumps)
	switch {
	case p.rest != nil:
	case len(p.boards) == maxKeptBoards || len(p.shapes) == maxKeptShapes:
		p.rest = text
	default:
		p.boards = append(p.boards, board{shape: p.shapeFor(&b.outline), pegs: b.pegs})
	}
}

// Boards implements [solvers.BoardFile].
func (p *puzzle) Boards() int { return p.count }

// Select implements [solvers.BoardFile].
func (p *puzzle) Select(ctx context.Context, number int) error {
	var chosen board
	err := p.eachBoard(ctx, func(i int, b *board) error {
		if chosen = *b; i+1 == number {
			return errStop
		}
		return nil
	})
	if !errors.Is(err, errStop) {
		return err
	}
	p.selected, p.count, p.boards, p.rest = number, 1, []board{chosen}, nil
	p.answerSize = answerSize(chosen.pegs.count(), p.listJumps)
	return nil
}

// shapeFor shares one shape among the boards that have the same outline.
func (p *puzzle) shapeFor(o *outline) *shape {
	switch {
	case p.shape == nil:
		p.shape = shapeOf(*o)
	case p.shape.outline != *o:
		if p.shapes == nil || len(p.shapes) > maxKeptShapes {
			p.shapes = map[outline]*shape{p.shape.outline: p.shape}
		}
		if p.shapes[*o] == nil {
			p.shapes[*o] = shapeOf(*o)
		}
		p.shape = p.shapes[*o]
	}
	return p.shape
}

// errStop ends [puzzle.eachBoard] early.
var errStop = errors.New("no more boards are wanted")

// eachBoard calls visit for each board and its index, until that fails or, in
// a large file, ctx ends.
func (p *puzzle) eachBoard(ctx context.Context, visit func(i int, b *board) error) error {
	for i := range p.boards {
		if err := visit(max(p.selected-1, 0)+i, &p.boards[i]); err != nil {
			return err
		}
	}
	if p.rest == nil {
		return nil
	}
	i, current := len(p.boards), new(board)
	return reread(ctx, p.rest, func(b *parsedBoard) error {
		*current = board{shape: p.shapeFor(&b.outline), pegs: b.pegs}
		i++
		return visit(i-1, current)
	})
}
