package main

import (
	"cmp"
	"context"
	"fmt"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"puzzleq/cmd/submit/internal/archive"
	"puzzleq/cmd/submit/internal/report"
	"puzzleq/cmd/submit/internal/runner"
	"puzzleq/solvers"
)

type programFlags struct {
	Command    string        `name:"run" placeholder:"COMMAND" help:"Run COMMAND on each test, on this machine, and judge its output. This is no sandbox."`
	TimeLimit  time.Duration `default:"2s" help:"Time for each run."`
	InputFile  string        `placeholder:"NAME" help:"The file that it reads, if not standard input, light.in or input.txt."`
	OutputFile string        `placeholder:"NAME" help:"The file that it writes, if not standard output, light.out or output.txt."`
}

func (c *checkCommand) testProgram(ctx context.Context, s settings) error {
	options := c.Batch.Puzzle.options()
	// As when solving, the tests need no answers.
	tests, err := c.Batch.Input.open(s, solvers.Solve, options, archive.Options{Suffix: c.Suffix})
	if err != nil {
		return err
	}
	if c.Batch.Input.List {
		return tests.list(ctx, c.Batch.Output)
	}
	program, err := c.Program.runner(s, options)
	if err != nil {
		return oneLine{err}
	}
	out, err := c.Batch.Output.open(ctx, s, solvers.Check, options, answerFlags{})
	if err != nil {
		return err
	}
	defer abortOnHangup(out)()
	err = program.Run(out.running, out.stopped, out.jobs(tests), out.add)
	return out.close(report.End{Skipped: int(tests.skipped.Load()), Err: err})
}

// abortOnHangup ends the run if its terminal closes. The tested programs would
// not be told, since each has a process group of its own.
func abortOnHangup(out *output) (stop func()) {
	if signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		return func() {}
	}
	hangup, stop := signal.NotifyContext(context.Background(), syscall.SIGHUP)
	context.AfterFunc(hangup, func() { out.abort(errInterrupted) })
	return stop
}

func (f programFlags) runner(s settings, options solvers.Options) (*runner.Runner, error) {
	for _, name := range []string{f.InputFile, f.OutputFile} {
		if name != "" && (name != filepath.Base(name) || !filepath.IsLocal(name) || name == ".") {
			return nil, fmt.Errorf("%q must be the name of a file, with no folder", name)
		}
	}
	inputs, outputs := orElse(f.InputFile, "light.in", "input.txt"), orElse(f.OutputFile, "light.out", "output.txt")
	for _, name := range inputs {
		if slices.Contains(outputs, name) {
			return nil, fmt.Errorf("%q cannot be both the program's input and its output", name)
		}
	}
	checker, err := newInProcess(s.Puzzleq.Memory)
	if err != nil {
		return nil, err
	}
	parallel := cmp.Or(s.Puzzleq.Concurrency, runtime.GOMAXPROCS(0))
	// Each of the runs at once is judged within an equal share of the memory.
	checker.usable = max(checker.usable/solvers.Bytes(parallel), 2*solvers.BaseMemory)
	return runner.New(runner.Config{
		Command:     f.Command,
		TimeLimit:   f.TimeLimit,
		Parallel:    parallel,
		InputFiles:  inputs,
		OutputFiles: outputs,
		Check: func(ctx context.Context, input, answer []byte) solvers.Outcome {
			limits := solvers.Limits{MaxTimeout: s.Puzzleq.MaxTimeout}
			return checker.run(ctx, solvers.Request{Task: solvers.Check, Input: input, Answer: answer, Options: options, Limits: limits})
		},
	})
}

func orElse(given string, defaults ...string) []string {
	if given == "" {
		return defaults
	}
	return []string{given}
}
