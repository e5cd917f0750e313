//go:build linux

package e2e

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"puzzleq/jobs"
	"puzzleq/solvers"
)

const megabyte solvers.Bytes = 1e6

var highWaterMark = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// peakSoFar is the most memory that a live process has had resident. The
// figure that comes with the exit status would include the test's own.
func (p *process) peakSoFar() solvers.Bytes {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid)) // it may have exited
	match := highWaterMark.FindSubmatch(status)
	if match == nil {
		return 0
	}
	kib, err := strconv.Atoi(string(match[1]))
	must(p.tb, err)
	return solvers.Bytes(kib) * solvers.KiB
}

// peakAtExit follows a process to its end.
func (p *process) peakAtExit(tb testing.TB) (peak solvers.Bytes) {
	tb.Helper()
	eventually(tb, "the process exits", func() bool {
		peak = max(peak, p.peakSoFar())
		return !p.running()
	})
	return peak
}

func expectPeak(t *testing.T, who string, peak, limit solvers.Bytes) {
	t.Helper()
	t.Logf("%s peaked at %d MB (limit %d MB)", who, peak/megabyte, limit/megabyte)
	if peak == 0 || peak > limit {
		t.Errorf("%s is not within its limit", who)
	}
}

// pressedEverywhere is the grid with the longest answer of its size: a light
// is on if it has an even number of neighbours.
func pressedEverywhere(side int) jobs.Job {
	edge := "1" + strings.Repeat(" 0", side-2) + " 1\n"
	inner := "0" + strings.Repeat(" 1", side-2) + " 0\n"
	return jobs.Job{Name: "grid.in", Input: fmt.Appendf(nil, "%d %d\n%s%s%s", side, side, edge, strings.Repeat(inner, side-2), edge)}
}

func TestAHugeGridPassesADefaultServer(t *testing.T) {
	onlyIfLong(t)
	settings, grid, out := startJetStream(t).env(), pressedEverywhere(5000), t.TempDir()
	worker, path, started := startWorker(t, settings), corpus{grid}.folder(t), time.Now()
	submit := startSubmit(t, settings, "--out", out, path)
	expectPeak(t, "submit", submit.peakAtExit(t), 500*megabyte)
	took := time.Since(started)
	submit.expectExit(0)
	expectPeak(t, "the worker", worker.peakSoFar(), 500*megabyte)

	answer, err := os.ReadFile(filepath.Join(out, "grid.out"))
	must(t, err)
	t.Logf("%d MB in and %d MB out took %s", len(grid.Input)/1e6, len(answer)/1e6, took.Round(time.Millisecond))
	expectRight(t, grid, answer)
	newOperator(t, settings).awaitEmpty()
}

// copies returns a folder with a file under the names 0.in, 1.in and so on.
func copies(t *testing.T, input []byte, count int) string {
	t.Helper()
	dir := corpus{{Name: "0.in", Input: input}}.folder(t)
	for i := 1; i < count; i++ {
		must(t, os.Link(filepath.Join(dir, "0.in"), filepath.Join(dir, fmt.Sprintf("%d.in", i))))
	}
	return dir
}

// A worker that loaded a file for each slot would be past its budget.
func TestLargeFilesStayWithinTheBudget(t *testing.T) {
	parallelIfQuick(t)
	const slots, fileSize, budget = 8, 32e6, 256 * solvers.MiB
	settings := startJetStream(t).env()
	batch := detachBatch(t, settings, copies(t, darkSquare(fileSize), slots+1))
	worker := startWorker(t, settings.with(fmt.Sprint("PUZZLEQ_CONCURRENCY=", slots), fmt.Sprintf("PUZZLEQ_MEMORY=%d", budget)))
	startSubmit(t, settings, "wait", "--json", batch).expectExit(0).expectStatuses("solved", slots+1)
	expectPeak(t, "the worker", worker.peakSoFar(), budget)
}

func TestTwentyHugeGridsStayWithinTheBudget(t *testing.T) {
	onlyIfLong(t)
	const budget = solvers.GiB
	settings, grid, out := startJetStream(t).env(), randomGrid(t, "0.in", 5000), t.TempDir()
	// Detached, all twenty are there for the worker to take at once.
	batch := detachBatch(t, settings, copies(t, grid.Input, 20))
	worker := startWorker(t, settings.with("PUZZLEQ_CONCURRENCY=8", fmt.Sprintf("PUZZLEQ_MEMORY=%d", budget)))
	started := time.Now()
	submit := startSubmit(t, settings, "wait", "--out", out, batch)
	t.Logf("submit peaked at %d MB, and took %s", submit.peakAtExit(t)/megabyte, time.Since(started).Round(time.Millisecond))
	submit.expectExit(0)
	expectPeak(t, "the worker", worker.peakSoFar(), budget)

	var checked []byte
	for i := range 20 {
		answer, err := os.ReadFile(filepath.Join(out, fmt.Sprintf("%d.out", i)))
		must(t, err)
		if i == 0 || !bytes.Equal(answer, checked) {
			expectRight(t, grid, answer)
			checked = answer
		}
	}
}

func TestTenProofsStopWhenTold(t *testing.T) {
	t.Parallel()
	settings, path := startJetStream(t).env(), endlessProofs(10).folder(t)
	worker := startWorker(t, settings.with(withMetrics, "PUZZLEQ_CONCURRENCY=10", "PUZZLEQ_MEMORY=1GiB"))
	startSubmit(t, settings, "--json", "--timeout=500ms", path).expectExit(1).expectStatuses("timeout", 10)

	batch := worker.startProofs(settings, path)
	startSubmit(t, settings, "cancel", batch).expectExit(0)
	worker.awaitBusy(0)
	startSubmit(t, settings, "wait", "--json", batch).expectExit(1).expectStatuses("cancelled", 10)
}

// A proof asks for a large table only after some seconds.
func TestProofsStayWithinTheBudget(t *testing.T) {
	onlyIfLong(t)
	const slots, budget = 4, 160 * solvers.MiB
	settings := startJetStream(t).env()
	worker := startWorker(t, settings.with(fmt.Sprint("PUZZLEQ_CONCURRENCY=", slots), fmt.Sprintf("PUZZLEQ_MEMORY=%d", budget)))
	startSubmit(t, settings, "--json", "--timeout=12s", endlessProofs(slots).folder(t)).expectExit(1).expectStatuses("timeout", slots)
	expectPeak(t, "the worker", worker.peakSoFar(), budget)
}

// startProofs returns a batch's id once a worker runs its ten proofs, which
// would outlast any test.
func (p *process) startProofs(settings env, path string) string {
	p.tb.Helper()
	batch := startSubmit(p.tb, settings, "--detach", "--timeout=10m", path).expectExit(0).stdout.String()
	p.awaitBusy(10)
	return strings.TrimSpace(batch)
}

func (p *process) awaitBusy(slots float64) {
	p.tb.Helper()
	eventually(p.tb, fmt.Sprint(slots, " slots are busy"), func() bool { return p.metric("puzzleq_busy_goroutines") == slots })
}

// BenchmarkStopping reports how late the last of ten proofs stops, after its
// timeout and after `submit cancel` has returned.
func BenchmarkStopping(b *testing.B) {
	const timeout = 3 * time.Second
	settings, path := startJetStream(b).env(), endlessProofs(10).folder(b)
	worker := startWorker(b, settings.with(withMetrics, "PUZZLEQ_CONCURRENCY=10", "PUZZLEQ_MEMORY=1GiB"))
	var afterTimeout, afterCancel time.Duration
	for b.Loop() {
		submit := startSubmit(b, settings, "--json", "--timeout", timeout.String(), path).expectExit(1)
		for line := range strings.Lines(submit.stdout.String()) {
			var result struct {
				Micros int64 `json:"solve_us"`
			}
			must(b, json.Unmarshal([]byte(line), &result))
			afterTimeout = max(afterTimeout, time.Duration(result.Micros)*time.Microsecond-timeout)
		}
		batch := worker.startProofs(settings, path)
		time.Sleep(timeout) // so that their tables are large
		startSubmit(b, settings, "cancel", batch).expectExit(0)
		cancelled := time.Now()
		worker.awaitBusy(0)
		afterCancel = max(afterCancel, time.Since(cancelled))
	}
	b.ReportMetric(afterTimeout.Seconds()*1000, "ms-after-timeout")
	b.ReportMetric(afterCancel.Seconds()*1000, "ms-after-cancel")
}

func TestSubmitHoldsOnlyAPartOfALargeBatch(t *testing.T) {
	parallelIfQuick(t)
	// They are invalid from their first byte, so that solving them costs little.
	file, count := bytes.Repeat([]byte("?"), 50_000), sized(10_000, 60_000)
	submit := startSubmit(t, nil, "--json", "--kind=battleship", copies(t, file, count))
	expectPeak(t, fmt.Sprintf("submit, with %d MB to send,", count*len(file)/1e6), submit.peakAtExit(t), 300*megabyte)
	submit.expectExit(1).expectStatuses("invalid", count)
}

// BenchmarkGrowth reports the time and the peak memory of submit, for an archive
// of a million small puzzles and one of a tenth of them.
func BenchmarkGrowth(b *testing.B) {
	puzzles := smallPuzzles(b, 1, 1_000_000)
	for _, count := range []int{len(puzzles) / 10, len(puzzles)} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			path := puzzles[:count].tarGz(b)
			var peak solvers.Bytes
			for b.Loop() {
				submit := startSubmit(b, nil, "--quiet", path)
				peak = max(peak, submit.peakAtExit(b))
				submit.expectExit(0)
			}
			b.ReportMetric(float64(peak/megabyte), "peak-MB")
		})
	}
}
