package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"puzzleq/cmd/submit/internal/archive"
	"puzzleq/cmd/submit/internal/report"
	"puzzleq/solvers"
	"puzzleq/solvers/all"
)

type outputFlags struct {
	JSON  bool   `group:"Output" help:"Print a JSON line for each puzzle."`
	JUnit string `group:"Output" name:"junit" placeholder:"FILE" help:"Write a JUnit report."`
	HTML  string `group:"Output" placeholder:"FILE" help:"Write a report as one web page."`
	Quiet bool   `group:"Output" short:"q" help:"Print no progress and no summary, only problems."`

	FailFast bool          `group:"Run" help:"Stop at the first puzzle that is not solved or correct."`
	Deadline time.Duration `group:"Run" placeholder:"10m" help:"Stop the whole run after this long, and exit 1."`
}

type answerFlags struct {
	Out    string `placeholder:"DIR" help:"Write each answer to a file in DIR."`
	Force  bool   `help:"With --out, replace files that have other content."`
	Suffix string `placeholder:".ans" help:"With --out, the answers' ending."`
}

func (f outputFlags) open(ctx context.Context, s settings, task solvers.Task, options solvers.Options, files answerFlags) (*output, error) {
	if files.Out == "" && files != (answerFlags{}) {
		return nil, errors.New("--force and --suffix go with --out")
	}
	if f.HTML != "" && filepath.Clean(f.HTML) == filepath.Clean(f.JUnit) {
		return nil, errors.New("--junit and --html name the same file")
	}
	o := &output{failFast: f.FailFast}
	if f.JUnit != "" || s.onGitHub() {
		o.sources = report.NewSources(s.GitHub.Workspace)
	}
	console := report.ConsoleOptions{Quiet: f.Quiet}
	if s.onGitHub() {
		console.Annotate = o.sources
	}
	o.console = report.Console(os.Stderr, console)
	reporters, err := f.fileReporters(o, options, files)
	if err != nil {
		return nil, errors.Join(err, report.All(reporters...).Close(report.End{Err: err}))
	}
	if stdout := o.console.Beside(os.Stdout); f.JSON {
		reporters = append(reporters, report.JSON(stdout))
	} else if files.Out == "" && task == solvers.Solve {
		o.plain = report.Plain(stdout)
		reporters = append(reporters, o.plain)
	}
	o.reporter = report.All(append(reporters, o.console)...)
	o.inOrder = report.NewReorderBuffer(o.report)

	o.running, o.abort = context.WithCancelCause(ctx)
	o.stopped, o.stop = f.withDeadline(context.WithoutCancel(ctx))
	context.AfterFunc(o.stopped, func() {
		time.AfterFunc(stopGrace, func() { o.abort(context.Cause(o.stopped)) })
	})
	return o, nil
}

// withDeadline returns a context that ends at --deadline, if there is one.
func (f outputFlags) withDeadline(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, stop := context.WithCancelCause(ctx)
	if f.Deadline > 0 {
		time.AfterFunc(f.Deadline, func() { stop(exit{exitNotAllOK, fmt.Errorf("the deadline of %s has passed", f.Deadline)}) })
	}
	return ctx, stop
}

// fileReporters returns those that it could open, even with an error.
func (f outputFlags) fileReporters(o *output, options solvers.Options, files answerFlags) (reporters []report.Reporter, err error) {
	add := func(reporter report.Reporter, failure error) {
		if err = errors.Join(err, failure); failure == nil {
			reporters = append(reporters, reporter)
		}
	}
	if files.Out != "" {
		answers, failure := report.Files(files.Out, files.Force, func(name string) string { return archive.AnswerName(name, files.Suffix) })
		o.files = answers
		add(answers, failure)
	}
	if f.JUnit != "" {
		add(report.JUnit(f.JUnit, o.sources))
	}
	if f.HTML != "" {
		page, failure := report.HTML(f.HTML, all.Kinds(), options)
		o.page = page
		add(page, failure)
	}
	return reporters, err
}
