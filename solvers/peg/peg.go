// Package peg solves peg solitaire exactly, on any shape of up to 64 holes
// within 16 x 16: it finds the fewest pegs that can remain, and proves it.
//
// A depth-first search (search.go) solves small boards, and stops early at the
// bound that the position's class sets (class.go). A search that runs long
// (prover.go) adds a table of visited positions and pagoda functions. It also
// takes turns with a beam search for longer plays (beam.go), and with branch and
// cut on the counts of the moves, which proves higher bounds (branch.go).
package peg

import (
	"cmp"
	"context"

	"puzzleq/solvers"
)

// Kind is peg solitaire.
type Kind struct{}

// Name returns "peg".
func (Kind) Name() solvers.Name { return "peg" }

// Detect accepts a text that starts with one integer, unless a row of lights
// follows, or that has a row with o, O or # in it before anything that no board
// holds.
func (Kind) Detect(text []byte) (misfit int, ok bool) {
	start := solvers.SkipBlank(text)
	if n := digits(text[start:]); n > 0 {
		lines := solvers.NewLines(text[start+n:])
		line, _ := lines.Next()
		next := lines.Rest()[solvers.SkipBlank(lines.Rest()):]
		lightsFollow := len(next) > 0 && (next[0] == '0' || next[0] == '1')
		return start + n, solvers.SkipBlank(line.Text) == len(line.Text) && !lightsFollow
	}
	for offset := start; offset < len(text); offset++ {
		switch char := text[offset]; {
		case char == '\n' && ok:
			return 0, true
		case neutral[char]:
		case symbols[char] == notASymbol:
			return offset, false
		default:
			ok = true
		}
	}
	return 0, ok
}

// neutral marks the characters that a Sea Battle map may have too.
var neutral = [256]bool{'.': true, ' ': true, '\t': true, '\r': true, '\n': true}

// Parse reads a file of boards.
func (k Kind) Parse(text []byte, opts solvers.Options) (solvers.Puzzle, error) {
	return k.ParseContext(context.Background(), text, opts)
}

// ParseContext implements [solvers.ContextParser].
func (Kind) ParseContext(ctx context.Context, text []byte, opts solvers.Options) (solvers.Puzzle, error) {
	p := &puzzle{listJumps: opts.Moves}
	r := reader{lines: solvers.NewLinesContext(ctx, text), strict: opts.Strict}
	if err := r.file(ctx, p, opts.Kind != ""); err != nil || r.lines.Err() != nil {
		return nil, cmp.Or(r.lines.Err(), err)
	}
	return p, nil
}
