package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"puzzleq/cmd/internal/cache"
	"puzzleq/cmd/submit/internal/archive"
	"puzzleq/cmd/submit/internal/report"
	"puzzleq/jobs"
	"puzzleq/solvers"
)

type solveCommand struct {
	Batch batchFlags  `embed:""`
	Files answerFlags `embed:"" group:"Output"`
}

func (c *solveCommand) Run(ctx context.Context, s settings) error {
	return c.Batch.run(ctx, s, solvers.Solve, archive.Options{Suffix: c.Files.Suffix}, c.Files)
}

// batchFlags are what solving and checking share.
type batchFlags struct {
	Input  inputFlags  `embed:""`
	Puzzle puzzleFlags `embed:"" group:"Puzzles"`
	Output outputFlags `embed:""`
	Broker brokerFlags `embed:"" group:"Run"`
	Queue  queueFlags  `embed:"" group:"Run"`
	Detach bool        `group:"Run" help:"Print the batch's id once the broker has stored it, and leave."`
}

func (f batchFlags) run(ctx context.Context, s settings, task solvers.Task, reading archive.Options, files answerFlags) error {
	options := f.Puzzle.options()
	tests, err := f.Input.open(s, task, options, reading)
	if err != nil {
		return err
	}
	batch := f.Queue.newBatch(s, task, options, f.Input.Paths[0])
	switch {
	case f.Input.List:
		return tests.list(ctx, f.Output)
	case f.Detach:
		return f.detach(ctx, s, batch, tests, files)
	}

	out, err := f.Output.open(ctx, s, task, options, files)
	if err != nil {
		return err
	}
	var cached *cache.Cache
	if dir := s.cacheDir(); dir != "" {
		cached = cache.Open(dir, batch)
	}
	end := report.End{Err: f.send(s, batch, tests, cached, out)}
	end.Skipped, end.Cached = int(tests.skipped.Load()), cached.Close()
	if s.NATS.URL == nil {
		end.Note = "private broker"
	}
	return out.close(end)
}

// send takes what it can from the cache, and the rest from workers.
func (f batchFlags) send(s settings, batch jobs.Batch, tests *tests, cached *cache.Cache, out *output) error {
	client := jobs.ClientConfig{KeepArrived: true, OnArrival: func(result jobs.Result) error {
		cached.Store(&result)
		out.arrived(&result)
		return nil
	}}
	queue, err := f.Broker.connect(out.running, s, client, out.console.Notice)
	if err != nil {
		return err
	}
	defer queue.close()
	batch.Stop = out.stopped.Done()
	results := queue.Run(out.running, batch, cached.Misses(out.jobs(tests), out.add))
	return forEach(results, func(result *jobs.Result) {
		cached.Renumber(result)
		out.addInOrder(result)
	})
}

func (f batchFlags) detach(ctx context.Context, s settings, batch jobs.Batch, tests *tests, files answerFlags) error {
	if o := f.Output; o.JSON || o.JUnit != "" || o.HTML != "" || o.FailFast || files != (answerFlags{}) {
		return errors.New("--detach prints only the batch's id; give the output flags to `submit wait`")
	}
	if err := needBroker(s, "--detach"); err != nil {
		return err
	}
	ctx, cancel := f.Output.withDeadline(ctx)
	defer cancel(nil)
	queue, err := f.Broker.connect(ctx, s, jobs.ClientConfig{}, func(line string) { fmt.Fprintln(os.Stderr, report.Text(line)) })
	if err != nil {
		return err
	}
	defer queue.close()
	id, err := queue.detach(ctx, batch, tests.jobs(ctx))
	if err != nil {
		return fromQueue(err)
	}
	if skipped := tests.skipped.Load(); skipped > 0 && !f.Output.Quiet {
		fmt.Fprintf(os.Stderr, "%s skipped; --list says why\n", solvers.Counted(int(skipped), "file"))
	}
	_, err = fmt.Println(id)
	return err
}
