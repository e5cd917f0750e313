package main

import (
	"cmp"
	"context"

	"github.com/alecthomas/kong"

	"puzzleq/cmd/submit/internal/archive"
	"puzzleq/solvers"
)

type checkCommand struct {
	Batch   batchFlags   `embed:""`
	Answers string       `group:"Input" placeholder:"DIR" help:"Judge the files in DIR, named as --out names them, not those beside the inputs."`
	Suffix  string       `group:"Input" placeholder:".ans" help:"The answers' ending, if it is not a usual one."`
	Program programFlags `embed:"" group:"Testing a program"`
}

func (c *checkCommand) Run(ctx context.Context, s settings, parsed *kong.Context) error {
	if err := c.checkFlags(parsed); err != nil {
		return err
	}
	if c.Program.Command != "" {
		return c.testProgram(ctx, s)
	}
	reading := archive.Options{Answers: true, AnswerDir: c.Answers, Suffix: c.Suffix}
	return c.Batch.run(ctx, s, solvers.Check, reading, answerFlags{})
}

// checkFlags refuses the flags that would have no effect.
func (c *checkCommand) checkFlags(parsed *kong.Context) error {
	if c.Program.Command == "" {
		return refuseFlags(parsed, "goes with --run", "time-limit", "input-file", "output-file")
	}
	return cmp.Or(
		refuseFlags(parsed, "cannot go with --run, since both say what to judge", "answers"),
		refuseFlags(parsed, "cannot go with --run, which uses no queue", "detach", "priority", "label", "patience"),
	)
}
