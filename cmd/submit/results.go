package main

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"sync/atomic"
	"time"

	"puzzleq/cmd/submit/internal/archive"
	"puzzleq/cmd/submit/internal/report"
	"puzzleq/jobs"
)

// stopGrace is how long a stopped run goes on reading inputs, to report them
// as cancelled.
const stopGrace = time.Second

var errFailFast = exit{exitNotAllOK, errors.New("stopped at the first failure")}

// An output takes a run's results to all of its reporters.
type output struct {
	inOrder  *report.ReorderBuffer // calls report
	reporter report.Reporter

	// These are told of jobs as well as results.
	console *report.Terminal
	plain   *report.Listing     // nil unless answers go to standard output
	files   *report.AnswerFiles // nil without --out
	page    *report.Page        // nil without --html
	sources *report.Sources     // nil unless a reporter names files

	// stopped ends at the deadline, or at the first failure with --fail-fast.
	// Puzzles without a result are then reported as cancelled.
	stopped context.Context
	stop    context.CancelCauseFunc
	// running ends stopGrace after stopped, or at once on Ctrl-C or a failed write.
	running context.Context
	abort   context.CancelCauseFunc

	failFast bool
	failed   bool // a result was not OK
	writeErr atomic.Pointer[error]
}

// jobs yields the tests' jobs, and tells the reporters of each one first.
func (o *output) jobs(tests *tests) jobs.Jobs {
	if o.sources != nil {
		tests.onJob = func(entry archive.Entry) {
			o.sources.Add(sourceOf(entry.Name, entry.File), sourceOf(entry.AnswerName, entry.AnswerFile))
		}
	}
	return func(yield func(jobs.Job, error) bool) {
		count := 0
		for job, err := range tests.jobs(o.running) {
			if err != nil {
				yield(job, err)
				return
			}
			o.expect(count, job)
			count++
			if !yield(job, nil) {
				return
			}
		}
		o.setTotal(count)
	}
}

func sourceOf(name, file string) report.Source {
	return report.Source{Path: file, Archive: path.Base(name) != filepath.Base(file)}
}

// expect prepares the reporters for the result of a job that is about to be sent.
func (o *output) expect(index int, job jobs.Job) {
	o.inOrder.WaitForRoom()
	if o.page != nil {
		o.page.Keep(index, job.Input)
	}
	if o.files != nil {
		o.files.Reserve(job.Name)
	}
	if o.plain != nil && index == 1 {
		o.plain.Several()
	}
}

func (o *output) setTotal(total int) {
	o.console.SetTotal(total)
	if total > 1 && o.plain != nil {
		o.plain.Several()
	}
}

// add takes a result from any goroutine, in any order: from the cache, or from
// a tested program. The queue gives each result to arrived and later to addInOrder.
func (o *output) add(result jobs.Result) {
	o.arrived(&result)
	o.abortOn(o.inOrder.Add(&result))
}

// arrived writes a result's answer file, which waits for no earlier result.
func (o *output) arrived(result *jobs.Result) {
	if o.files != nil {
		o.abortOn(o.files.Arrived(result))
	}
}

// addInOrder reports a result that no earlier one will follow.
func (o *output) addInOrder(result *jobs.Result) { o.abortOn(o.inOrder.AddNow(result)) }

func (o *output) report(result *jobs.Result) error {
	if o.failed = o.failed || !result.Status.OK(); o.failed && o.failFast {
		o.stop(errFailFast)
	}
	return o.reporter.Add(result)
}

func (o *output) abortOn(writeErr error) {
	if writeErr != nil {
		o.writeErr.CompareAndSwap(nil, new(writeErr))
		o.abort(writeErr)
	}
}

// close completes the reports, and returns the command's error.
func (o *output) close(end report.End) error {
	defer o.abort(nil)
	o.abortOn(o.inOrder.Flush())
	if writeErr := o.writeErr.Load(); writeErr != nil {
		end.Err = *writeErr
	}
	closeErr := o.reporter.Close(end)
	switch {
	case end.Err != nil && closeErr != nil && closeErr.Error() != end.Err.Error():
		return errors.Join(end.Err, closeErr)
	case end.Err != nil:
		return end.Err
	case closeErr != nil:
		return closeErr
	case o.failed:
		return exit{exitNotAllOK, context.Cause(o.stopped)}
	}
	return nil
}
