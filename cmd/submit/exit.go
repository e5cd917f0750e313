package main

import (
	"errors"
	"strings"
	"syscall"

	"puzzleq/cmd/internal/config"
	"puzzleq/cmd/submit/internal/report"
	"puzzleq/jobs"
)

type exitCode int

const (
	exitOK          exitCode = 0
	exitNotAllOK    exitCode = 1
	exitUsage       exitCode = 2 // also an unreadable path, an unwritable output, or no puzzle
	exitBroker      exitCode = 3
	exitInterrupted exitCode = 130
)

// An exit is an error with an exit code. Any other error is exitUsage.
type exit struct {
	code exitCode
	err  error // nil if there is no message to print
}

func (e exit) Error() string {
	if e.err == nil {
		return ""
	}
	return e.err.Error()
}

func (e exit) Unwrap() error { return e.err }

// fromQueue gives an error from the queue its exit code, unless it has one.
func fromQueue(err error) error {
	if _, has := errors.AsType[exit](err); has || err == nil {
		return err
	}
	if err = config.WithRemedy(err); errors.Is(err, jobs.ErrUnknownBatch) || errors.Is(err, jobs.ErrNoQueue) {
		return exit{exitUsage, err}
	}
	return exit{exitBroker, err}
}

// oneLine escapes the line breaks in an error that quotes a user's text. Those of
// any other error are printed.
type oneLine struct{ err error }

func (e oneLine) Error() string { return report.Text(e.err.Error()) }
func (e oneLine) Unwrap() error { return e.err }

// explain returns an error's exit code, and its message made safe to print.
func explain(err error) (exitCode, string) {
	if err == nil {
		return exitOK, ""
	}
	code := exitUsage
	if e, ok := errors.AsType[exit](err); ok {
		code = e.code
	}
	if errors.Is(err, syscall.EPIPE) && code == exitUsage {
		return code, "" // whoever closed the pipe has read enough
	}
	lines := strings.Split(err.Error(), "\n")
	for i, line := range lines {
		lines[i] = report.Text(line)
	}
	return code, strings.Join(lines, "\n  ")
}
