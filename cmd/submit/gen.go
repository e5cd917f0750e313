package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"

	"github.com/alecthomas/kong"

	"puzzleq/cmd/submit/internal/report"
	"puzzleq/solvers"
	"puzzleq/solvers/all"
)

type genCommand struct {
	Kind  solvers.Name `arg:"" help:"${kinds}."`
	Count int          `default:"1" help:"How many files to make."`
	Seed  uint64       `default:"1" help:"The same seed and sizes give the same files."`
	Out   string       `placeholder:"DIR" help:"Write KIND-1.in, KIND-2.in and so on in DIR. Without it, one puzzle is printed."`
	Hard  bool         `help:"Make distinct tests that catch faulty programs: edge cases, then the usual mistakes."`
	Force bool         `help:"Replace files that have other content."`

	// Each size is in the group of the kind that reads it.
	Boards  int       `group:"peg" placeholder:"N" help:"Boards in each file."`
	Pegs    int       `group:"peg" placeholder:"N" help:"Pegs on each board."`
	Rows    int       `group:"lights" placeholder:"N" help:"Rows."`
	Columns int       `group:"lights" placeholder:"N" help:"Columns."`
	Lost    int       `group:"battleship" placeholder:"N" help:"Lost squares."`
	Fleet   fleetFlag `group:"battleship" placeholder:"4,3,3,..." help:"The ships' lengths."`
}

func (*genCommand) Help() string {
	return "Every puzzle has a solution. A size that is not given varies within the contest's limits, so the files pass --strict."
}

func (c *genCommand) Run(ctx context.Context, parsed *kong.Context) error {
	kind, err := all.Kinds().Find(c.Kind)
	err = cmp.Or(err, c.checkSizes(parsed))
	switch {
	case err != nil:
		return err
	case c.Out == "" && c.Count > 1:
		return errors.New("more than one puzzle needs --out DIR")
	}
	next, stop := iter.Pull2(c.files(kind))
	defer stop()
	if c.Out == "" {
		text, err, _ := next()
		if err == nil {
			_, err = os.Stdout.Write(text)
		}
		return err
	}
	dir, err := report.OpenDir(c.Out, c.Force)
	if err != nil {
		return err
	}
	for n := 1; n <= c.Count && err == nil; n++ {
		var text []byte
		if text, err, _ = next(); err == nil {
			err = errors.Join(dir.Write(fmt.Sprintf("%s-%d.in", c.Kind, n), text), ctx.Err())
		}
	}
	return cmp.Or(err, dir.Close())
}

func (c *genCommand) checkSizes(parsed *kong.Context) error {
	for _, flag := range givenFlags(parsed) {
		if flag.Group != nil && flag.Group.Key != string(c.Kind) {
			return fmt.Errorf("--%s is a size of %s, not of %s", flag.Name, flag.Group.Key, c.Kind)
		}
		if flag.Group != nil && c.Hard && flag.Name != "fleet" {
			return fmt.Errorf("--hard chooses the sizes, so it cannot take --%s", flag.Name)
		}
	}
	return nil
}

// files yields files without end, so that none depends on --count.
func (c *genCommand) files(kind solvers.Kind) iter.Seq2[[]byte, error] {
	shape := solvers.Shape{Boards: c.Boards, Pegs: c.Pegs, Rows: c.Rows, Columns: c.Columns, Lost: c.Lost, Fleet: c.Fleet.Fleet}
	if c.Hard {
		return solvers.HardTests(kind, c.Seed, shape)
	}
	return func(yield func([]byte, error) bool) {
		for n := uint64(1); yield(kind.Generate(rand.New(rand.NewPCG(c.Seed, n)), shape)); {
			n++
		}
	}
}
