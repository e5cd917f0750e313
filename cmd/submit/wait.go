package main

import (
	"context"

	"puzzleq/cmd/submit/internal/report"
	"puzzleq/jobs"
	"puzzleq/solvers"
)

type waitCommand struct {
	Batch  jobs.BatchID `arg:"" help:"The id that --detach printed."`
	Output outputFlags  `embed:""`
	Files  answerFlags  `embed:"" group:"Output"`
	Broker brokerFlags  `embed:"" group:"Run"`
}

func (*waitCommand) Help() string {
	return "It never cancels or deletes the batch: Ctrl-C, --deadline and --fail-fast only stop the waiting."
}

func (c *waitCommand) Run(ctx context.Context, s settings) error {
	if err := needBroker(s, "wait"); err != nil {
		return err
	}
	out, err := c.Output.open(ctx, s, solvers.Solve, solvers.Options{}, c.Files)
	if err != nil {
		return err
	}
	// There are no inputs to report as cancelled, so a stop needs no grace.
	context.AfterFunc(out.stopped, func() { out.abort(context.Cause(out.stopped)) })
	return out.close(report.End{Err: c.collect(out.running, s, out)})
}

func (c *waitCommand) collect(ctx context.Context, s settings, out *output) error {
	queue, err := c.Broker.connectExisting(ctx, s, "wait", jobs.ClientConfig{KeepArrived: true}, out.console.Notice)
	if err != nil {
		return err
	}
	defer queue.close()
	total, err := queue.Size(ctx, c.Batch)
	if err != nil {
		return fromQueue(err)
	}
	out.setTotal(total)
	return forEach(queue.Wait(ctx, c.Batch), out.addInOrder)
}
