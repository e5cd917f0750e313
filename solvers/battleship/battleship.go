// Package battleship solves Sea Battle: on a 10 x 10 map that has lost some
// squares, find the longest ship that is not fully marked, and a place for it
// that leaves room for the rest of the fleet.
//
// A mark ('*') is a square that is known to hold a ship. The marks alone give
// the wanted ship's length (reduce.go). Its position comes from a layout of the
// whole fleet (search.go).
package battleship

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"puzzleq/solvers"
)

const metresPerSquare = 100

// Kind is the battleship puzzle.
type Kind struct{}

// Name returns "battleship".
func (Kind) Name() solvers.Name { return "battleship" }

// Detect accepts a text of nothing but '*', '.', spaces and line ends. It also
// accepts tabs, which an editor may put for spaces, so that Parse points at them.
func (Kind) Detect(text []byte) (misfit int, ok bool) {
	for offset, char := range text {
		if meanings[char] == 0 && !isLineEnd(char) && char != '\t' {
			return offset, false
		}
	}
	return 0, true
}

func isLineEnd(char byte) bool { return char == '\n' || char == '\r' }

// Parse reads a map. It also refuses a fleet that is outside the limits.
func (k Kind) Parse(text []byte, opts solvers.Options) (solvers.Puzzle, error) {
	return k.ParseContext(context.Background(), text, opts)
}

// ParseContext implements [solvers.ContextParser].
func (Kind) ParseContext(ctx context.Context, text []byte, opts solvers.Options) (solvers.Puzzle, error) {
	fleet, err := fleetOrClassic(opts.Fleet)
	if err != nil {
		return nil, err
	}
	if opts.Kind == "" && !slices.ContainsFunc(text, func(char byte) bool { return !isLineEnd(char) }) {
		return nil, &solvers.InputError{Line: 1, Column: 1, Cause: "the file has only line ends; " +
			"if it is a wholly lost Sea Battle map of 10 rows, pass --kind battleship"}
	}
	lines := solvers.NewLinesContext(ctx, text)
	m, rows, err := readMap(&lines, opts.Strict)
	if err != nil {
		return nil, err
	}
	if rows < side {
		end, _ := lines.Next()
		return nil, end.Errorf(0, "the map ends after %d of its %d rows; empty last rows may have been stripped", rows, side)
	}
	p := &puzzle{scoutMap: m, fleet: fleet}
	if opts.Kind == "" {
		if p.maybeTrimmed, err = checkTrimming(text); err != nil {
			return nil, err
		}
	}
	return p, nil
}

var classicFleet = solvers.Fleet{4, 3, 3, 2, 2, 2, 1, 1, 1, 1}

func fleetOrClassic(fleet solvers.Fleet) (solvers.Fleet, error) {
	if len(fleet) == 0 {
		return classicFleet, nil
	}
	if err := fleet.Validate(); err != nil {
		return nil, fmt.Errorf("--fleet: %w", err)
	}
	return fleet, nil
}

// describeFleet names a fleet in a message, with the flag that changes it.
func describeFleet(fleet solvers.Fleet) string { return fmt.Sprintf("the fleet %s (--fleet)", fleet) }

type puzzle struct {
	scoutMap
	fleet        solvers.Fleet
	maybeTrimmed bool // see [checkTrimming]
}

// Solve never asks for more memory: its cache of dead ends evicts what does not fit.
func (p *puzzle) Solve(ctx context.Context, memory solvers.Bytes) ([]byte, error) {
	found, err := p.locate(ctx, memory)
	if err != nil {
		return nil, p.withTrimmingHint(err)
	}
	answer := make([]byte, 0, len("1000\n")+len(lostText))
	answer = strconv.AppendInt(answer, int64(found.length*metresPerSquare), 10)
	return scoutMap{p.marks.or(found.squares()), p.water}.appendTo(append(answer, '\n')), nil
}

// locate returns a possible position of the longest ship not fully marked.
func (p *puzzle) locate(ctx context.Context, memory solvers.Bytes) (ship, error) {
	start, err := p.reduce()
	if err != nil {
		return ship{}, err
	}
	if start.ships == (shipCounts{}) {
		return ship{}, solvers.Unsolvablef("every ship of %s is fully marked", describeFleet(p.fleet))
	}
	var s search
	switch s.run(ctx, start, memory) {
	case fits:
		return s.longest, nil
	case deadEnd:
		return ship{}, solvers.Unsolvablef("no room for %s: no layout covers every '*' and no '.'", describeFleet(p.fleet))
	default:
		return ship{}, p.unfinished()
	}
}

func (p *puzzle) unfinished() error {
	return &solvers.UnfinishedError{Progress: "no layout of " + describeFleet(p.fleet) + " found yet, and not all ruled out"}
}
