package client

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"puzzleq/jobs/internal/wire"
	"puzzleq/solvers"
)

// linger is the longest that a job waits for others to share its message.
const linger = 5 * time.Millisecond

// A packer groups jobs into packs. A pack leaves when it is full, when the
// jobs end, or when they are slow in coming.
type packer struct {
	packs chan wire.Pack // closed after the last
	done  chan struct{}
	err   error // why the jobs ended early; set before packs is closed

	maxInput wire.Limit
	maxSize  int // of a pack
	maxText  int // of a name or a reason

	mu   sync.Mutex
	open wire.Pack // being filled
	size int
}

func (c *Client) startPacker(ctx context.Context, batch Batch, items Items) *packer {
	p := &packer{
		packs:    make(chan wire.Pack),
		done:     make(chan struct{}),
		maxInput: c.MaxInput,
		maxSize:  c.Store.MessageLimit(),
		maxText:  c.Store.InlineLimit(),
		open:     batch.Template,
	}
	go func() {
		defer close(p.done)
		defer close(p.packs)
		p.err = p.run(ctx, items)
	}()
	return p
}

func (p *packer) run(ctx context.Context, items Items) error {
	flush := func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.flush(ctx)
	}
	timer := time.AfterFunc(linger, flush)
	defer timer.Stop()
	defer flush()
	for item, err := range items {
		if err != nil {
			return err
		}
		if first := p.add(ctx, p.admit(item)); first {
			timer.Reset(linger)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

// admit returns the item to send. One that is past a limit, or has a status
// already, goes without its files.
func (p *packer) admit(item wire.Item) wire.Item {
	switch tooLarge := p.maxInput.Refuse(len(item.Input.Bytes)); {
	case len(item.Name) > p.maxText:
		item.Status, item.Reason = solvers.Invalid, fmt.Sprintf("the name is longer than %d bytes", p.maxText)
	case tooLarge != "":
		item.Status, item.Reason = solvers.Invalid, tooLarge
	case item.Status == "":
		return item
	case !wire.KnownStatus(item.Status):
		item.Status, item.Reason = solvers.Invalid, fmt.Sprintf("the job has the unknown status %.20q", item.Status)
	}
	return wire.Item{Name: wire.Clip(item.Name, p.maxText), Status: item.Status, Reason: wire.Clip(item.Reason, p.maxText)}
}

// wait returns when the caller's iterator has, which is at its next job once
// the packer's context has ended.
func (p *packer) wait() { <-p.done }

// add reports whether the item began a pack. An item too large for a message
// ends up alone in its pack.
func (p *packer) add(ctx context.Context, item wire.Item) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	size := item.Size()
	if p.size+size > p.maxSize {
		p.flush(ctx)
	}
	p.open.Items = append(p.open.Items, item)
	p.size += size
	if p.size >= p.maxSize || len(p.open.Items) == wire.MaxItems {
		p.flush(ctx)
	}
	return len(p.open.Items) == 1
}

func (p *packer) flush(ctx context.Context) {
	if len(p.open.Items) == 0 {
		return
	}
	pack := p.open
	pack.Items = slices.Clone(pack.Items)
	clear(p.open.Items) // so that it keeps no file alive
	p.open.First, p.open.Items, p.size = pack.Span().End(), p.open.Items[:0], 0
	select {
	case p.packs <- pack:
	case <-ctx.Done():
	}
}
