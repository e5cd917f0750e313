package solvers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// DefaultMaxInput is the largest file that is taken, unless a limit is set.
const DefaultMaxInput = 64 * MiB

// BaseMemory is what every puzzle may use without asking its [Allowance].
const BaseMemory = 16 * MiB

// DefaultMemory is the limit of one puzzle whose [Limits] have no [Allowance].
// It is not a worker's budget, which all of the worker's puzzles share.
const DefaultMemory = 2 * GiB

// A Task is what to do with a puzzle.
type Task uint8

// The tasks.
const (
	Solve Task = iota
	Check
)

// A Request is one puzzle to solve, or to check an answer to.
type Request struct {
	Task    Task
	Input   []byte // the file as it was saved
	Answer  []byte // the file to judge, if Task is Check
	Board   int    // if not 0, the only board to solve or check; see [SelectBoard]
	Options Options
	Limits  Limits
}

// Limits are set by whoever runs a puzzle, and override what its sender asks.
type Limits struct {
	MaxTimeout time.Duration // zero: none
	Memory     Allowance     // nil: up to DefaultMemory for this puzzle
}

// An Allowance divides memory among the puzzles that run at once.
type Allowance interface {
	// Raise gives up what the puzzle holds, waits until need is free, and
	// returns it, or returns the most that any puzzle can have if that is less.
	Raise(ctx context.Context, need Bytes) (Bytes, error)
}

// Run takes a request to its outcome. Whatever goes wrong, a panic included,
// becomes a status and a reason.
func (ks Kinds) Run(ctx context.Context, req Request) (out Outcome) {
	r := run{Request: req, started: time.Now()}
	r.setDeadline(ctx)
	var kind Name
	defer func() {
		if cause := recover(); cause != nil {
			out.Status, out.Reason = Failed, fmt.Sprintf("the solver panicked: %v", cause)
		}
		r.deadline.release()
		out.Kind, out.Elapsed = kind, time.Since(r.started)
	}()

	var puzzle Puzzle
	text, err := decodeShared(r.deadline, req.Input)
	if err == nil {
		kind, puzzle, err = ks.parse(r.deadline, req.Input, text, req.Options)
	}
	if err == nil && req.Board != 0 {
		err = SelectBoard(r.deadline, puzzle, req.Board)
	}
	if unfinished, ok := errors.AsType[*UnfinishedError](err); ok {
		return stopped(ctx, r.timeLimit(), unfinished)
	} else if err != nil {
		return Outcome{Status: Invalid, Reason: err.Error()}
	}
	return r.complete(ctx, puzzle)
}

// A run is a request in progress.
type run struct {
	Request
	started  time.Time // advanced by any wait for memory, which is not timed
	deadline *lazyDeadline
	answer   []byte // Answer, once decoded
}

func (r *run) setDeadline(ctx context.Context) {
	r.deadline = &lazyDeadline{Context: ctx, at: r.started.Add(r.timeout())}
}

// complete attempts the puzzle with more memory each time that it asks. Between
// attempts it holds none, so puzzles that wait cannot block each other.
func (r *run) complete(ctx context.Context, puzzle Puzzle) Outcome {
	memory := BaseMemory
	for {
		output, err := r.attempt(puzzle, memory)
		unfinished, ok := errors.AsType[*UnfinishedError](err)
		if !ok {
			return r.finished(output, err)
		}
		if unfinished.Need == 0 {
			return stopped(ctx, r.timeLimit(), unfinished)
		}
		granted, err := r.raise(ctx, unfinished.Need)
		if err != nil || granted <= memory {
			return stopped(ctx, fmt.Sprintf("the memory limit of %s (from PUZZLEQ_MEMORY)", memory), unfinished)
		}
		memory = granted
	}
}

func (r *run) attempt(puzzle Puzzle, memory Bytes) (output []byte, err error) {
	if r.Task == Solve {
		return puzzle.Solve(r.deadline, memory)
	}
	if r.answer == nil {
		r.answer, err = decodeShared(r.deadline, r.Answer)
	}
	if err != nil {
		return nil, Unreadable(err)
	}
	return nil, puzzle.Check(r.deadline, memory, r.answer)
}

// raise waits for more memory, and moves the deadline by as long as that took.
func (r *run) raise(ctx context.Context, need Bytes) (Bytes, error) {
	if r.Limits.Memory == nil {
		return min(need, DefaultMemory), nil
	}
	asked := time.Now()
	granted, err := r.Limits.Memory.Raise(ctx, need)
	r.started = r.started.Add(time.Since(asked))
	r.deadline.release()
	r.setDeadline(ctx)
	return granted, err
}

func (r *run) timeout() time.Duration {
	asked := cmp.Or(r.Options.Timeout, DefaultTimeout)
	return min(asked, cmp.Or(r.Limits.MaxTimeout, asked))
}

// timeLimit describes the timeout for a message, with the setting that it came from.
func (r *run) timeLimit() string {
	source := "--timeout"
	if r.timeout() == r.Limits.MaxTimeout {
		source = "PUZZLEQ_MAX_TIMEOUT"
	}
	return fmt.Sprintf("the time limit of %s (%s)", r.timeout(), source)
}

// finished is the outcome of an attempt that was not stopped.
func (r *run) finished(output []byte, err error) Outcome {
	if err == nil && r.Task == Check {
		return Outcome{Status: Correct}
	}
	if err == nil {
		return Outcome{Status: Solved, Output: output}
	}
	if wrong, ok := errors.AsType[*WrongError](err); ok {
		return Outcome{Status: Wrong, Reason: err.Error(), Unreadable: wrong.Unreadable}
	}
	if _, ok := errors.AsType[*UnsolvableError](err); ok {
		return Outcome{Status: Unsolvable, Reason: err.Error()}
	}
	return Outcome{Status: Failed, Reason: err.Error()}
}

// stopped is the outcome of a run that was cancelled, or reached a limit.
func stopped(ctx context.Context, limit string, unfinished *UnfinishedError) Outcome {
	if ctx.Err() != nil {
		return Outcome{Status: Cancelled, Reason: "cancelled while it ran; " + unfinished.Progress}
	}
	return Outcome{Status: Timeout, Reason: "reached " + limit + "; " + unfinished.Progress}
}
