// Package runner runs a user's program on tests, on this machine, and judges
// what it prints. It is no sandbox: the program has all the user's rights.
package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"puzzleq/jobs"
	"puzzleq/solvers"
)

// A Config says what to run, and how to judge it.
type Config struct {
	Command   string // a line for the system's shell
	TimeLimit time.Duration
	Parallel  int // runs at once

	// The program finds its input on standard input and under each of
	// InputFiles. Its answer is the first of OutputFiles that it made, or else
	// its standard output.
	InputFiles, OutputFiles []string

	// Check judges an answer to an input.
	Check func(ctx context.Context, input, answer []byte) solvers.Outcome
}

// A Runner tests one program.
type Runner struct {
	Config
	command command
	layout  layout
}

// New fails if the command names a program that is missing.
func New(config Config) (*Runner, error) {
	command, err := parseCommand(config.Command)
	if err != nil {
		return nil, err
	}
	layout, err := newLayout(config)
	if err != nil {
		return nil, err
	}
	return &Runner{Config: config, command: command, layout: layout}, nil
}

// Run gives each job's result to onResult as it finishes, from several
// goroutines. Once stop ends, each job without a result gets a cancelled one.
// Once ctx ends, they get none. If tests yields an error, the jobs before it
// get their results first.
//
// No process that Run started outlives it. On Linux it kills all children of
// this process to be sure of that, so the caller must have no others.
func (r *Runner) Run(ctx, stop context.Context, tests jobs.Jobs, onResult func(jobs.Result)) error {
	scratch, err := os.MkdirTemp("", "puzzleq-run-")
	if err == nil {
		scratch, err = filepath.Abs(scratch)
	}
	if err != nil {
		return fmt.Errorf("cannot make a folder for the program: %w", err)
	}
	defer removeScratch(scratch)
	adoptOrphans()
	defer killOrphans()

	group, ctx := errgroup.WithContext(ctx)
	running, cancel := context.WithCancel(stop)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()

	queue := startQueue(ctx, tests)
	for range r.Parallel {
		group.Go(func() error {
			folder := &workFolder{layout: r.layout, scratch: scratch}
			for {
				test, ok := queue.next(ctx)
				if !ok {
					return context.Cause(ctx)
				}
				outcome, err := r.test(running, folder, test.Job)
				if err != nil {
					return err
				}
				if outcome.Status != solvers.Cancelled || ctx.Err() == nil {
					onResult(jobs.Result{Index: test.index, Name: test.Name, Outcome: outcome})
				}
			}
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return queue.err
}

// test returns an error only if the fault is not the program's or the test's.
func (r *Runner) test(ctx context.Context, folder *workFolder, job jobs.Job) (solvers.Outcome, error) {
	cancelled := solvers.Outcome{Status: solvers.Cancelled, Reason: "the run was stopped"}
	if job.Status != "" {
		return solvers.Outcome{Status: job.Status, Reason: job.Reason}, nil
	}
	if ctx.Err() != nil {
		return cancelled, nil //nolint:nilerr // it is the outcome
	}
	run, err := r.execute(ctx, folder, job.Input)
	if err != nil {
		return solvers.Outcome{}, err
	}
	if run.cancelled {
		return cancelled, nil
	}
	// Check even after a fault, so that a broken test is not blamed on the program.
	outcome := r.Check(ctx, job.Input, run.answer)
	if run.fault != nil && outcome.Status != solvers.Invalid && outcome.Status != solvers.Unsolvable {
		outcome = solvers.Outcome{Kind: outcome.Kind, Status: solvers.Wrong, Reason: run.withStderr(run.fault.Error())}
	} else if outcome.Status == solvers.Wrong && len(run.answer) == 0 {
		outcome.Reason = run.withStderr(outcome.Reason + "; " + r.whyEmpty(run))
	}
	outcome.Elapsed = run.elapsed
	return outcome, nil
}

// whyEmpty says where an empty answer was read, since the program may have
// written its answer elsewhere.
func (r *Runner) whyEmpty(run *execution) string {
	if run.file != "" {
		return fmt.Sprintf("the program left %s empty", run.file)
	}
	return fmt.Sprintf("the program left no %s, and printed nothing", strings.Join(r.OutputFiles, " or "))
}

// A queue numbers the tests and shares them out. It reads on a goroutine of its
// own, since reading standard input cannot be interrupted.
type queue struct {
	tests chan numberedJob
	err   error // set before tests is closed
}

type numberedJob struct {
	jobs.Job
	index int
}

func startQueue(ctx context.Context, tests jobs.Jobs) *queue {
	q := &queue{tests: make(chan numberedJob)}
	go func() {
		defer close(q.tests)
		index := 0
		for job, err := range tests {
			if q.err = err; err != nil {
				return
			}
			select {
			case q.tests <- numberedJob{job, index}:
				index++
			case <-ctx.Done():
				return
			}
		}
	}()
	return q
}

func (q *queue) next(ctx context.Context) (test numberedJob, ok bool) {
	select {
	case test, ok = <-q.tests:
	case <-ctx.Done():
	}
	return test, ok
}
