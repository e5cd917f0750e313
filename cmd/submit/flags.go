package main

import (
	"time"

	"puzzleq/solvers"
	"puzzleq/solvers/all"
)

// puzzleFlags travel with each job. There is one for each row of
// [solvers.OptionTable].
type puzzleFlags struct {
	Kind    kindFlag      `placeholder:"KIND" help:"Read every file as ${kinds}, whatever its content."`
	Timeout time.Duration `default:"${timeout}" help:"Time for each puzzle."`
	Strict  bool          `help:"Refuse what is outside the contest's limits or format."`
	Moves   bool          `help:"Peg: list, or demand, the jumps under each board's line."`
	Fewest  bool          `help:"Lights: give, or demand, a provably shortest solution."`
	Fleet   fleetFlag     `placeholder:"4,3,3,..." help:"Battleship: the ships' lengths, if not 4,3,3,2,2,2,1,1,1,1."`
}

// fleetFlag keeps the flag parser from splitting the list itself.
type fleetFlag struct{ solvers.Fleet }

type kindFlag solvers.Name

// Validate is called by the flag parser.
func (k kindFlag) Validate() error {
	_, err := all.Kinds().Find(solvers.Name(k))
	return err
}

func (f puzzleFlags) options() solvers.Options {
	return solvers.Options{
		Kind: solvers.Name(f.Kind), Timeout: f.Timeout, Strict: f.Strict,
		Moves: f.Moves, Fewest: f.Fewest, Fleet: f.Fleet.Fleet,
	}
}

// brokerFlags belong to every command that uses the queue.
type brokerFlags struct {
	Patience time.Duration `default:"${patience}" help:"How long to wait while nothing can move, as with no broker or no worker."`
}
