package e2e

import (
	"testing"
	"time"

	"puzzleq/jobs"
	"puzzleq/solvers"
	"puzzleq/solvers/all"
)

// benchEarlierRelease compares with the programs that -bench.earlier names.
func benchEarlierRelease(b *testing.B, t *table) {
	b.Helper()
	if *benchEarlier == "" {
		b.Skip("-bench.earlier is not set")
	}
	compare := func(work string, rounds int, with func(programs string) trial) {
		times := sideBySide(rounds, with(binDir), with(*benchEarlier))
		t.time(work, times[0], times[1], "the earlier release")
	}
	for _, kind := range []container{gnuTar, zipFile, plainFolder} {
		compare("`submit --json`, small puzzles in a "+string(kind), 15, func(programs string) trial {
			return t.puzzles().solvingWith(b, programs, nil, t.packed(kind))
		})
	}
	one := smallPuzzles(b, *benchSeed, 1)
	file, input := writeTemp(b, "1.in", one[0].Input), one[0].Input
	one[0].Name = "1.in"
	compare("`submit` of one file, private broker", 51, func(programs string) trial { return one.solvingWith(b, programs, nil, file) })

	// The client is this release's on both sides.
	answer := all.Kinds().Run(b.Context(), solvers.Request{Input: input}).Output
	servedBy := func(programs string) server {
		s := startJetStream(b)
		start(b, commandIn(programs, s.env(), "worker")).await(`"message":"ready"`)
		return s
	}
	compare("One puzzle through a worker's queue, p50, back to back", 5, func(programs string) trial {
		queue, err := jobs.Open(b.Context(), connectTo(b, servedBy(programs)), jobs.Config{})
		must(b, err)
		client := jobs.NewClient(queue, jobs.ClientConfig{})
		return p50(0, func() time.Duration { return runCopies(b, client, 1, input, answer) })
	})
	compare("One puzzle by request and reply to a worker, p50", 5, func(programs string) trial {
		return p50(0, requesting(b, servedBy(programs), solveSubject, input, answer))
	})
}
