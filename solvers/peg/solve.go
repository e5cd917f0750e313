package peg

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"puzzleq/solvers"
)

// boardsPerPoll is how many boards may pass between checks of the context.
const boardsPerPoll = 64

// Solve returns a line "P M" for each board, with its jumps under it if they
// were asked for.
func (p *puzzle) Solve(ctx context.Context, memory solvers.Bytes) ([]byte, error) {
	size := p.answerSize
	if need := size + minSearchMemory; memory < need {
		return nil, &solvers.UnfinishedError{Need: need, Progress: "no room for the answer to " + solvers.Counted(p.count, "board")}
	}
	s := p.newSearch(ctx, memory, size)
	answer := make([]byte, 0, size)
	err := p.eachBoard(ctx, func(i int, b *board) error {
		jumps, err := p.solveBoard(&s, i, b, p.listJumps)
		if err != nil {
			return err
		}
		answer = append(strconv.AppendInt(answer, int64(b.fewest), 10), ' ')
		answer = append(strconv.AppendInt(answer, int64(b.pegs.count()-int(b.fewest)), 10), '\n')
		if p.listJumps {
			answer = b.shape.appendJumps(answer, b.pegs, jumps)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return answer, nil
}

// answerSize bounds the length of one board's answer.
func answerSize(pegs int, listJumps bool) solvers.Bytes {
	size := len("32 32\n")
	if pegs < 10 {
		size = len("1 8\n")
	}
	if listJumps {
		size += max(pegs-1, 0) * len("16,16 -> 16,14\n")
	}
	return solvers.Bytes(size)
}

// newSearch returns a search that leaves some of the memory to its caller.
func (p *puzzle) newSearch(ctx context.Context, memory, reserved solvers.Bytes) search {
	return search{ctx: ctx, memory: memory - reserved, reserved: reserved, noMoreMemory: memory < p.asked}
}

// solveBoard sets a board's fewest and, if asked to, returns jumps that leave
// so many. They are good until s is used again.
func (p *puzzle) solveBoard(s *search, i int, b *board, wantJumps bool) ([]line, error) {
	if b.fewest > 0 && !wantJumps {
		return nil, nil
	}
	s.shape, s.played.length = b.shape, 0
	if i%boardsPerPoll == boardsPerPoll-1 && s.ctx.Err() != nil {
		return nil, p.unfinished(s, i, b.pegs, s.regions, s.ctx.Err())
	}
	for done, region := range s.regions {
		if err := s.solveRegion(b.pegs, region); err != nil {
			return nil, p.unfinished(s, i, b.pegs, s.regions[done:], err)
		}
	}
	b.fewest = uint8(b.pegs.count() - s.played.length)
	return s.played.jumps(), nil
}

// unfinished reports the bounds on a board with some regions still unproved.
func (p *puzzle) unfinished(s *search, i int, pegs holeSet, unproved []holeSet, cause error) error {
	most := pegs.count() - s.played.length
	least := most
	for _, region := range unproved {
		least -= (pegs & region).count() - s.classBound(pegs, region)
	}
	if s.prover != nil {
		// The first of them is being searched, and has tighter bounds by now.
		least += s.start.byRow.count() - s.enough - s.classBound(pegs, s.region)
		most -= s.best.length
	}
	err := &solvers.UnfinishedError{Progress: fmt.Sprintf("board %d: %d to %d pegs remain", i+1, least, most)}
	if errors.Is(cause, errTableFull) {
		p.asked = s.nextMemory()
		err.Need = p.asked
	}
	return err
}
