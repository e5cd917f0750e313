package client

import (
	"context"

	"puzzleq/jobs/internal/store"
)

// Detach stores a batch, and returns its id.
func (c *Client) Detach(ctx context.Context, batch Batch, items Items) (store.BatchID, error) {
	id := store.NewBatchID()
	ctx, watchdog := c.startWatchdog(ctx, id, false)
	packer := c.startPacker(ctx, batch, items)
	defer packer.wait()
	defer watchdog.stop()
	go func() {
		select {
		case <-batch.Stop:
			watchdog.fail(ErrStopped)
		case <-ctx.Done():
		}
	}()
	heartbeat := c.startHeartbeat(watchdog, id, batch.Description, true)
	if err := c.storeAll(ctx, batch, watchdog, heartbeat, packer); err != nil {
		heartbeat.close(false)
		if err = watchdog.rootCause(err); batch.OnAbort != nil {
			batch.OnAbort(err)
		}
		return "", err
	}
	return id, nil
}

func (c *Client) storeAll(ctx context.Context, batch Batch, watchdog *watchdog, heartbeat *heartbeat, packer *packer) error {
	if err := heartbeat.write(ctx, store.Open); err != nil {
		return err
	}
	sender := c.startSender(ctx, store.Detached, heartbeat, watchdog, packer.packs)
	defer sender.stop()
	<-sender.done
	select {
	case <-batch.Stop: // the jobs may have ended early for that reason
		return ErrStopped
	case <-ctx.Done():
		return context.Cause(ctx)
	default:
	}
	if packer.err != nil {
		return packer.err
	}
	heartbeat.stop()
	return heartbeat.write(ctx, store.Sealed)
}
