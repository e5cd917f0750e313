package main

import (
	"context"

	"puzzleq/jobs"
)

type cancelCommand struct {
	Batch  jobs.BatchID `arg:"" help:"An id that --detach printed, or that status lists."`
	Broker brokerFlags  `embed:""`
}

func (c *cancelCommand) Run(ctx context.Context, s settings) error {
	queue, err := c.Broker.connectExisting(ctx, s, "cancel", jobs.ClientConfig{}, nil)
	if err != nil {
		return err
	}
	defer queue.close()
	return fromQueue(queue.Cancel(ctx, c.Batch))
}
