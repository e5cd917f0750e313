package main

import (
	"context"
	"fmt"
	"os"

	"puzzleq/jobs"
)

type deleteCommand struct {
	Batch  jobs.BatchID `arg:"" help:"An id that --detach printed, or that status lists."`
	Broker brokerFlags  `embed:""`
}

func (c *deleteCommand) Run(ctx context.Context, s settings) error {
	queue, err := c.Broker.connectExisting(ctx, s, "delete", jobs.ClientConfig{}, nil)
	if err != nil {
		return err
	}
	defer queue.close()
	freed, err := queue.Delete(ctx, c.Batch)
	if err == nil && !freed {
		fmt.Fprintln(os.Stderr, "no worker is running; the batch is marked, and the next worker will free its space")
	}
	return fromQueue(err)
}
