//go:build linux

package e2e

import (
	"encoding/json/v2"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"
	"time"

	"puzzleq/jobs"
)

// A crossing is one batch's way over a slow link.
type crossing struct {
	who   string // "submit", "detach", "wait" or "worker" is behind the link
	work  string
	mbits int

	puzzles corpus
	path    string

	output string
	took   time.Duration
	link   *tap
}

func (c *crossing) String() string { return fmt.Sprintf("%s, %s, %d Mbit", c.who, c.work, c.mbits) }

func crossings(rates ...int) (all []*crossing) {
	for _, mbits := range rates {
		for _, row := range [][2]string{
			{"submit", "one file"}, {"submit", "large inputs"}, {"submit", "large answers"}, {"submit", "small puzzles"},
			{"worker", "one file"}, {"worker", "large inputs"}, {"worker", "large answers"}, {"worker", "small puzzles"},
			{"detach", "large inputs"}, {"detach", "small puzzles"}, {"wait", "large answers"}, {"wait", "small puzzles"},
		} {
			all = append(all, &crossing{who: row[0], work: row[1], mbits: mbits})
		}
	}
	return all
}

func (c *crossing) bytesPerSecond() float64 { return float64(c.mbits) * 125_000 }

// prepare makes work that keeps the link busy for about so long.
func (c *crossing) prepare(tb testing.TB, busyFor time.Duration) {
	tb.Helper()
	size := int(c.bytesPerSecond() * busyFor.Seconds())
	copies := func(count int, input []byte) (puzzles corpus) {
		for i := range count {
			puzzles = append(puzzles, jobs.Job{Name: fmt.Sprintf("%d.in", i), Input: input})
		}
		return puzzles
	}
	switch c.work {
	case "one file":
		c.puzzles = copies(1, darkSquare(size))
	case "large inputs":
		c.puzzles = copies(8, darkSquare(size/8))
	case "large answers":
		const perPress = 7.5
		c.puzzles = copies(8, pressedEverywhere(int(math.Sqrt(float64(size/8)/perPress))).Input)
	default:
		c.puzzles = smallPuzzles(tb, 1, size/200)
	}
	c.path = c.puzzles.tarGz(tb)
}

// run sends the batch, and fails the test on a false alarm.
func (c *crossing) run(tb testing.TB) {
	tb.Helper()
	broker := startJetStream(tb)
	c.link = broker.behind(tb, linkSpec{mbits: c.mbits, roundTrip: 30 * time.Millisecond}).tapped(tb, nil)
	at := func(who string) env {
		if who == c.who {
			return c.link.env()
		}
		return broker.env()
	}
	worker := startWorker(tb, at("worker"))
	defer worker.kill()
	submit := func(who string, args ...string) string {
		started := time.Now()
		p := startSubmit(tb, at(who), append(args, impatient)...).expectExit(0)
		if who == c.who || c.who == "worker" {
			c.took = time.Since(started)
		}
		if strings.Contains(p.stderr.String(), "waiting:") {
			tb.Errorf("%s: submit raised a false alarm:\n%s", c, &p.stderr)
		}
		return p.stdout.String()
	}
	if c.who == "detach" || c.who == "wait" {
		c.output = submit("wait", "wait", "--json", strings.TrimSpace(submit("detach", "--detach", c.path)))
	} else {
		c.output = submit("submit", "--json", c.path)
	}
	if log := worker.stderr.String(); strings.Contains(log, `"level":"warn"`) || strings.Contains(log, `"level":"error"`) {
		tb.Errorf("%s: the worker raised a false alarm:\n%s", c, log)
	}
}

// figures compare a crossing with its payload: the names, inputs and answers
// that had to cross.
type figures struct {
	payload, carried float64 // bytes, both ways together
	rate             float64 // the larger direction's payload, as a share of what the link could carry
}

// measure also checks the answers.
func (c *crossing) measure(tb testing.TB) figures {
	tb.Helper()
	c.puzzles.expectAnswers(tb, strings.NewReader(c.output))
	var inputs, answers int
	for i, line := range slices.Collect(strings.Lines(c.output)) {
		var result struct{ Output string }
		must(tb, json.Unmarshal([]byte(line), &result, json.MatchCaseInsensitiveNames(true)))
		if c.who != "wait" {
			inputs += len(c.puzzles[i].Name) + len(c.puzzles[i].Input)
		}
		if c.who != "detach" {
			answers += len(c.puzzles[i].Name) + len(result.Output)
		}
	}
	return figures{
		payload: float64(inputs + answers), carried: float64(c.link.up.Load() + c.link.down.Load()),
		rate: float64(max(inputs, answers)) / c.bytesPerSecond() / c.took.Seconds(),
	}
}

// crossAll runs every crossing at some rates. Each is bound by its own link, so
// they run at once. The proxies are in this process, and would stall if it made
// inputs or checked answers meanwhile.
func crossAll(tb testing.TB, busyFor time.Duration, rates []int, run func(*crossing)) []*crossing {
	tb.Helper()
	all := crossings(rates...)
	for i, c := range all {
		if same := slices.IndexFunc(all, func(o *crossing) bool { return o.work == c.work && o.mbits == c.mbits }); same < i {
			c.puzzles, c.path = all[same].puzzles, all[same].path
		} else {
			c.prepare(tb, busyFor)
		}
	}
	// Those with the most puzzles to solve would take the processors from the rest.
	for _, heavy := range []bool{false, true} {
		var running sync.WaitGroup
		for _, c := range all {
			if (len(c.puzzles) > 100_000) == heavy {
				running.Go(func() { run(c) })
			}
		}
		running.Wait()
	}
	return all
}

func TestASlowLinkCarriesEachByteOnce(t *testing.T) {
	parallelIfQuick(t)
	all := crossAll(t, sized(3*time.Second, 30*time.Second), sized([]int{4}, []int{1, 10}), func(c *crossing) {
		t.Run(c.String(), func(t *testing.T) { c.run(t) })
	})
	for _, c := range all {
		const framing = 36 // of a puzzle and its result: lengths, kind, status and time
		got := c.measure(t)
		t.Logf("%s: %.0f%% of the link's rate, %.3f times the bytes", c, 100*got.rate, got.carried/got.payload)
		if got.carried > sized(1.15, 1.05)*got.payload+float64(framing*len(c.puzzles)) {
			t.Errorf("%s: too many bytes crossed the link", c)
		}
	}
}

func BenchmarkSlowLinks(b *testing.B) {
	all := crossAll(b, 25*time.Second, []int{1, 10}, func(c *crossing) { c.run(b) })
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nBEHIND THE LINK\tWORK\tMBIT/S\tMB\tOF THE RATE\tTIMES THE BYTES")
	for _, c := range all {
		got := c.measure(b)
		fmt.Fprintf(table, "%s\t%s\t%d\t%.1f\t%.0f%%\t%.3f\n", c.who, c.work, c.mbits, got.payload/1e6, 100*got.rate, got.carried/got.payload)
	}
	must(b, table.Flush())
}
