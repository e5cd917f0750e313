package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"puzzleq/cmd/submit/internal/status"
	"puzzleq/jobs"
)

func (c *statusCommand) serve(ctx context.Context, s settings) error {
	server, err := status.Listen(c.Serve, s.Puzzleq.StatusPassword)
	if errors.Is(err, status.ErrNoPassword) {
		return fmt.Errorf("--serve %s: %w; set PUZZLEQ_STATUS_PASSWORD, or use an address such as 127.0.0.1:8080", c.Serve, err)
	} else if err != nil {
		return fmt.Errorf("--serve needs a free address such as 127.0.0.1:8080: %w", err)
	}
	queue, err := c.Broker.connectExisting(ctx, s, "status", jobs.ClientConfig{}, nil)
	if err != nil {
		return err
	}
	defer queue.close()
	watcher, err := status.Watch(ctx, queue.Client, queue.conn.IsConnected)
	if err != nil {
		return fromQueue(err)
	}
	fmt.Fprintln(os.Stderr, "serving the status page at", server.URL())
	return server.Serve(ctx, watcher, s.Puzzleq.Namespace)
}
