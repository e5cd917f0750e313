package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"golang.org/x/term"

	"puzzleq/cmd/submit/internal/archive"
	"puzzleq/cmd/submit/internal/draw"
	"puzzleq/cmd/submit/internal/report"
	"puzzleq/jobs"
	"puzzleq/solvers"
	"puzzleq/solvers/all"
)

type showCommand struct {
	File   string      `arg:"" help:"A puzzle file, or - for standard input. Of a folder or archive, every puzzle is drawn."`
	Board  int         `placeholder:"N" help:"Solve and draw only board N of a peg file."`
	Answer string      `placeholder:"FILE" help:"Judge and draw this answer, with what is wrong in it. - is standard input."`
	Puzzle puzzleFlags `embed:""`
}

func (c *showCommand) Run(ctx context.Context, s settings) error {
	solver, err := newInProcess(s.Puzzleq.Memory)
	if err != nil {
		return err
	}
	req := solvers.Request{Board: c.Board, Options: c.Puzzle.options()}
	tests, err := inputFlags{Paths: []string{c.File}}.open(s, solvers.Solve, req.Options, archive.Options{})
	if err != nil {
		return err
	}
	puzzles := tests.jobs(ctx)
	if c.Answer != "" {
		req.Task = solvers.Check
		if puzzles, err = onlyJob(puzzles); err != nil {
			return err
		}
		if req.Answer, err = c.readAnswer(ctx, solver); err != nil {
			return oneLine{err}
		}
	}
	var failure error
	for job, err := range puzzles {
		if err != nil {
			return err
		}
		outcome := solvers.Outcome{Status: job.Status, Reason: job.Reason}
		if req.Input = job.Input; job.Status == "" {
			if outcome, err = show(ctx, solver, job.Name, req); err != nil {
				return err
			}
		}
		if !outcome.Status.OK() {
			fmt.Fprintln(os.Stderr, report.Text(fmt.Sprintf("%s: %s: %s", job.Name, outcome.Status, outcome.Reason)))
			failure = exit{code: exitNotAllOK}
		}
	}
	return failure
}

// onlyJob reads ahead, and refuses a second job.
func onlyJob(puzzles jobs.Jobs) (jobs.Jobs, error) {
	var first *jobs.Job
	for job, err := range puzzles {
		if err != nil {
			return nil, err
		}
		if first != nil {
			return nil, errors.New("--answer is for one puzzle, but the path holds several")
		}
		first = &job
	}
	return jobs.Of(*first), nil
}

func (c *showCommand) readAnswer(ctx context.Context, solver inProcess) ([]byte, error) {
	path := c.Answer
	if path == "-" {
		if c.File == "-" {
			return nil, errors.New("the puzzle and --answer cannot both be standard input")
		}
		endOnSignal()
		path = standardInput
	}
	answer, err := solver.readFile(path, 0)
	if err != nil {
		return nil, err
	}
	if answer, err = archive.Decompress(ctx, answer, min(solver.maxFiles(), maxJudged)); err != nil {
		return nil, fmt.Errorf("--answer %s: %w", c.Answer, err)
	}
	return answer, nil
}

// show solves or checks one puzzle in this process, and draws whatever can be drawn.
func show(ctx context.Context, solver inProcess, name string, req solvers.Request) (solvers.Outcome, error) {
	// A picture of a peg solution needs its jumps, whatever --moves says.
	solve := req
	solve.Task, solve.Options.Moves = solvers.Solve, true
	if req.Task == solvers.Solve {
		req = solve
	}
	outcome := solver.run(ctx, req)
	if outcome.Kind == "" || outcome.Status == solvers.Cancelled {
		return outcome, nil
	}
	var right []byte
	if outcome.Status == solvers.Wrong {
		right = solver.run(ctx, solve).Output
	}
	_, puzzle, err := all.Kinds().Parse(req.Input, req.Options)
	if err != nil {
		return outcome, nil //nolint:nilerr // the outcome says why it is invalid
	}
	if err := solvers.SelectBoard(ctx, puzzle, req.Board); err != nil {
		return outcome, oneLine{fmt.Errorf("%s: %w", name, err)}
	}

	heading, answer := fmt.Sprintf("%s (%s)", report.Text(name), outcome.Kind), outcome.Output
	if req.Task == solvers.Check {
		heading += ": " + string(outcome.Status)
		answer, _ = solvers.Decode(req.Answer) // or else the outcome says that it is unreadable
	}
	frames := puzzle.Draw(answer)
	if drawer, ok := puzzle.(solvers.WrongDrawer); ok && outcome.Status == solvers.Wrong {
		frames = drawer.DrawWrong(answer, right)
	}
	if _, err := fmt.Printf("%s\n\n", heading); err != nil {
		return outcome, err
	}
	untilStopped := func(yield func(solvers.Frame) bool) {
		frames(func(frame solvers.Frame) bool { return ctx.Err() == nil && yield(frame) })
	}
	if err := cmp.Or(draw.Terminal(os.Stdout, untilStopped, terminalStyle(os.Stdout)), ctx.Err()); err != nil {
		return outcome, err
	}
	_, err = fmt.Println()
	return outcome, err
}

func terminalStyle(out *os.File) draw.Style {
	width, _, err := term.GetSize(int(out.Fd()))
	return draw.Style{Width: width, Color: err == nil && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}
