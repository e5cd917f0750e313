package report

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"puzzleq/jobs"
	"puzzleq/solvers"
)

// ConsoleOptions adjust a [Console].
type ConsoleOptions struct {
	Quiet bool // only problems and notices: no bar and no summary

	// Annotate, if set, makes each problem's line an annotation for GitHub
	// Actions, on the file that it gives.
	Annotate *Sources
}

// A Terminal is the [Reporter] that [Console] returns.
type Terminal struct {
	opts  ConsoleOptions
	lines stream
	bar   *bar
	tally tally
}

// Console writes a line for each problem, and a summary at the end.
// If stderr is a terminal, a progress bar stands below them meanwhile.
func Console(stderr *os.File, opts ConsoleOptions) *Terminal {
	bar := &bar{screen: stderr, started: time.Now()}
	if fd := int(stderr.Fd()); !opts.Quiet && term.IsTerminal(fd) {
		bar.show(func() int {
			width, _, _ := term.GetSize(fd) // zero if unknown
			return width
		})
	}
	return &Terminal{opts: opts, bar: bar, lines: stream{name: "to standard error", w: bar.above(stderr)}}
}

// Beside wraps standard output, so that the bar is erased before each write if
// they share a terminal. Give the result to [Plain] or [JSON].
func (t *Terminal) Beside(stdout *os.File) io.Writer {
	if !term.IsTerminal(int(stdout.Fd())) {
		return stdout
	}
	return t.bar.above(stdout)
}

// SetTotal says how many puzzles the run has. It is safe from any goroutine.
func (t *Terminal) SetTotal(n int) { t.bar.total.Store(int64(n)) }

// Notice writes a line, even if Quiet is set. It is safe from any goroutine.
func (t *Terminal) Notice(text string) {
	t.lines.recordUnchecked(func() { t.lines.text(Text(text), "\n") })
}

// Add implements [Reporter].
func (t *Terminal) Add(result *jobs.Result) error {
	t.tally.add(result)
	t.bar.done.Add(1)
	if !t.tally.shouldList(result.Status) {
		t.opts.Annotate.take(result.Index)
		return nil
	}
	line := Text(result.Name + ": " + verdict(result.Outcome))
	if t.opts.Annotate != nil && result.Status != solvers.Cancelled {
		line = annotation(line, result, t.opts.Annotate)
	}
	return t.lines.record(func() { t.lines.text(line, "\n") })
}

// Close implements [Reporter]. It leaves end.Err itself for the caller to
// print. There is no summary without results, or after a broken pipe.
func (t *Terminal) Close(end End) error {
	t.bar.hide()
	if !t.opts.Quiet && t.tally.Puzzles > 0 && !errors.Is(end.Err, syscall.EPIPE) {
		t.Notice(t.summary(end))
	}
	return t.lines.close()
}

func (t *Terminal) summary(end End) string {
	done, elapsed := t.tally.Puzzles, time.Since(t.bar.started)
	scope := solvers.Counted(done, "puzzle")
	if end.Err != nil {
		if total := int(t.bar.total.Load()); total > done {
			scope = number(done) + " of " + solvers.Counted(total, "puzzle")
		}
		scope = "ended early after " + scope
	}
	parts := []string{scope + ": " + t.tally.ByStatus()}
	if end.Cached > 0 {
		parts = append(parts, number(end.Cached)+" from the cache")
	}
	if end.Skipped > 0 {
		parts = append(parts, solvers.Counted(end.Skipped, "file")+" skipped")
	}
	parts = append(parts, brief(elapsed)+", "+rate(done, elapsed))
	if slowest := t.tally.Slowest; slowest.Elapsed > 0 {
		parts = append(parts, fmt.Sprintf("slowest %s (%s)", slowest.Name, brief(slowest.Elapsed)))
	}
	if end.Note != "" {
		parts = append(parts, end.Note)
	}
	return strings.Join(parts, "; ")
}

// verdict gives a status and any reason, as in "wrong: 3 lights stay on".
func verdict(outcome solvers.Outcome) string {
	if outcome.Reason == "" {
		return string(outcome.Status)
	}
	return string(outcome.Status) + ": " + outcome.Reason
}
