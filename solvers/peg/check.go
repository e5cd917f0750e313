package peg

import (
	"context"
	"fmt"

	"puzzleq/solvers"
)

// Check compares each claim with the proved result, and replays its jumps if
// it has any. If the jumps were asked for, they must be there.
func (p *puzzle) Check(ctx context.Context, memory solvers.Bytes, answer []byte) error {
	if err := p.checkForm(ctx, answer); err != nil {
		return err
	}
	s := p.newSearch(ctx, memory, 0)
	r := p.readAnswer(ctx, answer)
	return p.eachBoard(ctx, func(i int, b *board) error {
		if _, err := p.solveBoard(&s, i, b, false); err != nil {
			return err
		}
		c, ok := r.next()
		if !ok {
			return r.err // only a stop, since the form is checked
		}
		if fault := p.judge(b, int(b.fewest), c); fault != "" {
			return solvers.Wrongf("board %d: %s", i+1, fault)
		}
		return nil
	})
}

// checkForm makes sure that the answer is one claim for each board, before any
// time goes into solving.
func (p *puzzle) checkForm(ctx context.Context, answer []byte) error {
	r := p.readAnswer(ctx, answer)
	_, found := r.next()
	for p.selected == 0 && r.more() {
		r.next()
	}
	switch {
	case r.err != nil:
		return solvers.Unreadable(r.err)
	case p.selected > 0 && !found:
		return solvers.Wrongf("the answer has %s, and none for board %d", solvers.Counted(r.claims, "result"), p.selected)
	case p.selected == 0 && r.claims != p.count:
		return solvers.Wrongf("the answer has %s for %s", solvers.Counted(r.claims, "result"), solvers.Counted(p.count, "board"))
	}
	return nil
}

// judge returns what is wrong with a claim about a board on which fewest pegs
// can remain, if anything.
func (p *puzzle) judge(b *board, fewest int, c claim) (fault string) {
	switch moves := b.pegs.count() - fewest; {
	case c.pegs > fewest:
		return fmt.Sprintf("%s claimed, %d is possible", solvers.Counted(c.pegs, "peg"), fewest)
	case c.pegs < fewest:
		return fmt.Sprintf("%s claimed, at least %d must remain", solvers.Counted(c.pegs, "peg"), fewest)
	case c.moves != moves:
		return fmt.Sprintf("%s claimed, leaving %s takes %d", solvers.Counted(c.moves, "move"), solvers.Counted(fewest, "peg"), moves)
	}
	pegs := b.pegs
	for i, j := range c.jumps {
		changed, fault := b.shape.try(pegs, j)
		if fault != "" {
			return fmt.Sprintf("jump %d (%s) %s", i+1, j, fault)
		}
		pegs ^= changed
	}
	if p.listJumps && len(c.jumps) == 0 && c.moves > 0 {
		return fmt.Sprintf("%s claimed, but --moves demands the jumps and none is listed", solvers.Counted(c.moves, "move"))
	}
	if len(c.jumps) > 0 && len(c.jumps) != c.moves {
		return fmt.Sprintf("%s claimed, %d listed", solvers.Counted(c.moves, "move"), len(c.jumps))
	}
	return ""
}
