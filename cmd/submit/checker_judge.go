package main

import (
	"context"
	"errors"
	"fmt"

	"puzzleq/cmd/internal/config"
	"puzzleq/solvers"
)

// judge returns Correct or Wrong for the contestant's output. An error means
// that the fault is not the contestant's.
func judge(ctx context.Context, flags puzzleFlags, inputPath, juryPath, outputPath string) (solvers.Outcome, error) {
	endOnSignal()
	// A judge's machine may have set the other variables for another program.
	var s struct {
		Puzzleq struct{ Memory solvers.Bytes }
	}
	if err := config.Read(&s); err != nil {
		return solvers.Outcome{}, err
	}
	solver, err := newInProcess(s.Puzzleq.Memory)
	if err != nil {
		return solvers.Outcome{}, err
	}
	input, err := solver.readFile(inputPath, 0)
	if err != nil {
		return solvers.Outcome{}, err
	}
	check := func(answer []byte) (solvers.Outcome, error) {
		outcome := solver.run(ctx, solvers.Request{Task: solvers.Check, Input: input, Answer: answer, Options: flags.options()})
		if outcome.Status != solvers.Correct && outcome.Status != solvers.Wrong {
			return outcome, fmt.Errorf("%s: %s: %s", inputPath, outcome.Status, outcome.Reason)
		}
		return outcome, nil
	}

	jury, err := solver.readFile(juryPath, len(input))
	if err != nil {
		return solvers.Outcome{}, err
	}
	if outcome, err := check(jury); err != nil {
		return outcome, err
	} else if outcome.Status == solvers.Wrong {
		return outcome, fmt.Errorf("the jury's answer %s is wrong: %s", juryPath, outcome.Reason)
	}

	output, err := solver.readFile(outputPath, len(input))
	if errors.Is(err, errNoMemory) {
		return solvers.Outcome{}, err
	} else if err != nil {
		return solvers.Outcome{Status: solvers.Wrong, Reason: err.Error(), Unreadable: true}, nil //nolint:nilerr // it is the verdict
	}
	return check(output)
}
