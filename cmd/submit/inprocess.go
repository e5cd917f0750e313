package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"puzzleq/cmd/internal/config"
	"puzzleq/solvers"
	"puzzleq/solvers/all"
)

// An inProcess solver runs one puzzle at a time with no queue, within
// PUZZLEQ_MEMORY. Like a worker, it leaves a quarter of that to the runtime, and
// counts a file twice: as read, and as decoded.
type inProcess struct{ usable solvers.Bytes }

// newInProcess takes PUZZLEQ_MEMORY, which is zero if it is not set.
func newInProcess(memory solvers.Bytes) (inProcess, error) {
	worker, err := config.Shared{Concurrency: 1, Memory: memory}.Worker()
	if err != nil {
		return inProcess{}, err
	}
	config.LimitMemory(worker.Memory)
	return inProcess{usable: worker.Memory / 4 * 3}, nil
}

// maxFiles is the most that a puzzle's input and answer may have together.
func (p inProcess) maxFiles() solvers.Bytes { return (p.usable - solvers.BaseMemory) / 2 }

var errNoMemory = errors.New("too large for PUZZLEQ_MEMORY")

func (p inProcess) tooLarge(size solvers.Bytes) error {
	return fmt.Errorf("%w: the puzzle's files have %s, and there is room for %s", errNoMemory, size, p.maxFiles())
}

func (p inProcess) run(ctx context.Context, req solvers.Request) solvers.Outcome {
	size := solvers.Bytes(len(req.Input) + len(req.Answer))
	if size > p.maxFiles() {
		return solvers.Outcome{Status: solvers.Invalid, Reason: p.tooLarge(size).Error()}
	}
	req.Limits.Memory = fixedAllowance(p.usable - 2*size)
	return all.Kinds().Run(ctx, req)
}

// maxJudged bounds each file that is judged, since a contestant's
// program can print without end.
const maxJudged = solvers.GiB

// standardInput stands for a path. No argument can hold a NUL.
const standardInput = "\x00"

// readFile reads a file that must fit in memory beside held bytes of others.
func (p inProcess) readFile(path string, held int) ([]byte, error) {
	file := os.Stdin
	if path != standardInput {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	room := min(p.maxFiles()-solvers.Bytes(held), maxJudged)
	bounded := io.LimitReader(file, int64(maxJudged)+1)
	content := new(bytes.Buffer)
	if info, err := file.Stat(); err == nil { // growing the buffer would cost more than the check
		content = bytes.NewBuffer(solvers.NewBuffer(int(min(info.Size(), int64(room))) + 2*bytes.MinRead)[:0])
	}
	read, err := content.ReadFrom(io.LimitReader(bounded, int64(room)+1))
	if err != nil || solvers.Bytes(read) <= room {
		return content.Bytes(), err
	}
	// Count the rest: past maxJudged is the contestant's fault, and less the judge's.
	rest, err := io.Copy(io.Discard, bounded)
	size := solvers.Bytes(read + rest)
	switch {
	case err != nil:
		return nil, err
	case size > maxJudged:
		return nil, fmt.Errorf("%s is larger than %s", file.Name(), maxJudged)
	}
	return nil, fmt.Errorf("%s: %w", file.Name(), p.tooLarge(size+solvers.Bytes(held)))
}

// endOnSignal lets Ctrl-C end the process at once. With no queue there is
// nothing to clean up, and nothing else would end a wait for input.
func endOnSignal() { signal.Reset(os.Interrupt, syscall.SIGTERM) }

// A fixedAllowance grants up to its own size, at once.
type fixedAllowance solvers.Bytes

func (a fixedAllowance) Raise(_ context.Context, need solvers.Bytes) (solvers.Bytes, error) {
	return min(need, solvers.Bytes(a)), nil
}
