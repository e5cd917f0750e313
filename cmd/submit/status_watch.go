package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"puzzleq/cmd/submit/internal/report"
	"puzzleq/cmd/submit/internal/status"
	"puzzleq/jobs"
)

// watch shows the queue until ctx ends, or a batch until it is gone.
func (c *statusCommand) watch(ctx context.Context, queue session) error {
	var first jobs.BatchDetail
	if c.Batch != nil {
		var err error
		if first, err = queue.Inspect(ctx, *c.Batch); err != nil {
			return fromQueue(err)
		}
	}
	watcher, err := status.Watch(ctx, queue.Client, queue.conn.IsConnected)
	if err != nil {
		return fromQueue(err)
	}
	show := c.appendPolls()
	if !c.JSON && term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("TERM") != "dumb" {
		show = c.redraw()
	}
	if c.Batch != nil {
		watcher.Follow(first)
	}
	ticker := time.NewTicker(time.Second / 4)
	defer ticker.Stop()
	for {
		view, detail := watcher.View(), first
		if c.Batch != nil {
			var found bool
			if detail, found = watcher.Detail(view, *c.Batch); !found {
				fmt.Fprintln(os.Stderr, "the batch is no longer on the broker: it was collected, deleted or has expired")
				return nil
			}
		}
		if err := show(view, detail); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
	}
}

func (c *statusCommand) render(view status.View, detail jobs.BatchDetail, lines int) string {
	if c.Batch != nil {
		return view.BatchScreen(detail, lines)
	}
	return view.Screen(lines)
}

// appendPolls returns a function that prints each poll once, for a log or a
// program, and each outage once, on standard error.
func (c *statusCommand) appendPolls() func(status.View, jobs.BatchDetail) error {
	var last status.View
	return func(view status.View, detail jobs.BatchDetail) (err error) {
		if view.Stale != nil && last.Stale == nil {
			fmt.Fprintln(os.Stderr, report.Text(view.Notice()))
		}
		switch {
		case view.Taken.Equal(last.Taken):
		case !c.JSON:
			_, err = fmt.Printf("== %s\n%s\n", view.Time.Format(time.RFC3339), c.render(view, detail, math.MaxInt))
		case c.Batch != nil:
			err = writeJSON(os.Stdout, detail)
		default:
			err = writeJSON(os.Stdout, view.Status)
		}
		last = view
		return err
	}
}

// redraw returns a function that replaces the last view on a terminal. The
// final one stays, and no mode is left set, however the process ends.
func (c *statusCommand) redraw() func(status.View, jobs.BatchDetail) error {
	const (
		home, eraseLine, eraseBelow = "\x1b[H", "\x1b[K", "\x1b[J"
		wrapOff, wrapOn             = "\x1b[?7l", "\x1b[?7h" // for lines of wide characters
	)
	var last string
	return func(view status.View, detail jobs.BatchDetail) error {
		width, height, _ := term.GetSize(int(os.Stdout.Fd())) // zero if it is unknown
		room := max(cmp.Or(height, 24)-1, 1)
		lines := strings.Split(strings.TrimSuffix(c.render(view, detail, room), "\n"), "\n")
		lines = lines[:min(len(lines), room)]
		for i, line := range lines {
			lines[i] = eraseLine + status.Shorten(line, cmp.Or(width, 80)) + "\n"
		}
		frame := home + wrapOff + strings.Join(lines, "") + wrapOn + eraseBelow
		if frame == last {
			return nil
		}
		var scroll string // moves what was on the screen into the history
		if last == "" {
			scroll = strings.Repeat("\n", room)
		}
		last = frame
		_, err := io.WriteString(os.Stdout, scroll+frame)
		return err
	}
}
