// Package lights solves Lights Out: pressing a light toggles it and its four
// neighbours, and every light must end up off.
//
// This is a linear system over GF(2). Light chasing (chase.go) reduces it to the
// presses of the first column, which Euclid's algorithm finds (solver.go).
// A quiet pattern is a set of presses that changes no light; these patterns are
// the system's null space. One of them is the proof that a board has no
// solution (proof.go), and adding them gives all solutions, among which
// fewest.go finds a shortest.
package lights

import (
	"context"
	"fmt"

	"puzzleq/solvers"
)

// Kind is the Lights Out puzzle.
type Kind struct{}

// Name returns "lights".
func (Kind) Name() solvers.Name { return "lights" }

type puzzle struct {
	lights grid
	fewest bool  // only a shortest answer will do
	solved *grid // the presses, kept while Solve waits for the memory to print them
}

// Solve lists the presses in row-major order.
func (p *puzzle) Solve(ctx context.Context, memory solvers.Bytes) ([]byte, error) {
	if p.solved != nil {
		return p.print(ctx, memory, *p.solved, p.solved.bytes())
	}
	s, err := solverFor(p.lights.shape, memory)
	if err != nil {
		return nil, err
	}
	defer s.release()
	if err := s.solve(ctx, memory, p.lights, p.fewest); err != nil {
		return nil, err
	}
	return p.print(ctx, memory, s.presses, s.bytes())
}

// print writes the answer if there is room for it beside the memory in use.
func (p *puzzle) print(ctx context.Context, memory solvers.Bytes, presses grid, inUse solvers.Bytes) ([]byte, error) {
	size := printedSize(presses)
	if need := solvers.Bytes(size) + inUse; need > memory {
		p.solved = new(presses.clone())
		return nil, &solvers.UnfinishedError{
			Need:     need,
			Progress: fmt.Sprintf("solved, but the answer takes %s", solvers.Bytes(size)),
		}
	}
	return printPresses(ctx, presses, size)
}
