package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"puzzleq/cmd/submit/internal/report"
	"puzzleq/cmd/submit/internal/status"
	"puzzleq/jobs"
)

type statusCommand struct {
	Batch  *jobs.BatchID `arg:"" optional:"" help:"Show only this batch, with its first problems and its running puzzles."`
	JSON   bool          `xor:"json" help:"Print one JSON object; with --watch, one for each poll."`
	Watch  bool          `xor:"live" help:"Keep the view live, until Ctrl-C."`
	Serve  string        `xor:"json,live" placeholder:"ADDRESS" help:"Serve a live page and /metrics, at an address such as 127.0.0.1:8080."`
	Broker brokerFlags   `embed:""`
}

// Validate is called by the flag parser.
func (c *statusCommand) Validate() error {
	if c.Serve != "" && c.Batch != nil {
		return errors.New("--serve takes no batch, since it has a page for each")
	}
	return nil
}

func (c *statusCommand) Run(ctx context.Context, s settings) error {
	if c.Serve != "" {
		return c.serve(ctx, s)
	}
	queue, err := c.Broker.connectExisting(ctx, s, "status", jobs.ClientConfig{}, nil)
	if err != nil {
		return err
	}
	defer queue.close()
	switch {
	case c.Watch:
		return c.watch(ctx, queue)
	case c.Batch != nil:
		return c.printBatch(ctx, queue)
	default:
		return c.printQueue(ctx, queue)
	}
}

func (c *statusCommand) printQueue(ctx context.Context, queue session) error {
	now, err := queue.Status(ctx)
	if err != nil {
		return fromQueue(err)
	}
	if c.JSON {
		return writeJSON(os.Stdout, now)
	}
	view := status.View{Status: now}
	if _, err := io.WriteString(os.Stdout, view.Tables()); err != nil {
		return err
	}
	for _, alert := range view.Alerts() {
		fmt.Fprintln(os.Stderr, report.Text(alert))
	}
	return nil
}

func (c *statusCommand) printBatch(ctx context.Context, queue session) error {
	detail, err := queue.Inspect(ctx, *c.Batch)
	if err != nil {
		return fromQueue(err)
	}
	if c.JSON {
		return writeJSON(os.Stdout, detail)
	}
	_, err = io.WriteString(os.Stdout, status.BatchText(detail))
	return err
}
