package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"puzzleq/jobs"
	"puzzleq/jobs/local"
	"puzzleq/solvers"
	"puzzleq/solvers/all"
	"puzzleq/solvers/peg"
)

// A work is one puzzle file, and how to solve it.
type work struct {
	name   string
	input  []byte
	fewest bool
}

// BenchmarkInterfaces times one file through each interface, beside the solver alone.
func BenchmarkInterfaces(b *testing.B) {
	boards, err := peg.Kind{}.Generate(rand.New(rand.NewPCG(*benchSeed, 2)), solvers.Shape{Boards: 10_000})
	must(b, err)
	s := startJetStream(b)
	startWorker(b, s.env())
	rows := "| File | Solver | Request and reply | `jobs.Client` | `submit` | `local.Run` | `submit`, private broker |\n|---|---|---|---|---|---|---|\n"
	for _, w := range []work{
		{name: "Lights, 16 x 16", input: randomLights(b, 1, 16)[0].Input},
		{name: "Lights, 400 x 400", input: randomLights(b, 1, 400)[0].Input},
		{name: "Lights, 5,000 x 5,000", input: randomLights(b, 1, 5000)[0].Input},
		{name: "`--fewest`, 39 x 39", input: randomLights(b, 1, 39)[0].Input, fewest: true},
		{name: "`--fewest`, 65 x 65", input: randomLights(b, 1, 65)[0].Input, fewest: true},
		{name: "Peg, 10,000 contest boards", input: boards},
	} {
		rows += "| " + w.name + " |"
		for _, elapsed := range sideBySide(11, w.trials(b, s)...) {
			if elapsed == 0 {
				rows += " too large |"
			} else {
				rows += " " + brief(elapsed) + " |"
			}
		}
		rows += "\n"
	}
	fmt.Printf("\nseed %d\n\n%s\n", *benchSeed, rows)
}

// trials gives one for each column. Requests and queued jobs go to the server's worker.
func (w work) trials(b *testing.B, s server) []trial {
	b.Helper()
	request := solvers.Request{Input: w.input, Options: solvers.Options{Fewest: w.fewest}}
	want := all.Kinds().Run(b.Context(), request).Output
	expectRight(b, jobs.Job{Name: w.name, Input: w.input}, want)
	checked := func(elapsed time.Duration, got []byte) time.Duration {
		if !bytes.Equal(got, want) {
			b.Fatalf("%s: the answers differ", w.name)
		}
		return elapsed
	}
	calling := func(solve func() []byte) trial {
		return func() time.Duration {
			var got []byte
			elapsed := timed(func() { got = solve() })
			return checked(elapsed, got)
		}
	}
	outputOf := func(results jobs.Results) (output []byte) {
		for result, err := range results {
			must(b, err)
			output = result.Output
		}
		return output
	}
	args := []string{writeTemp(b, "1.in", w.input), fmt.Sprintf("--fewest=%t", w.fewest)}
	submitting := func(settings env) trial {
		return func() time.Duration { return checked(timeProcess(b, command(settings, "submit", args...))) }
	}

	conn := connectTo(b, s)
	requesting := calling(func() []byte {
		reply, err := conn.RequestMsg(&nats.Msg{Subject: solveSubject, Data: w.input, Header: nats.Header{"Puzzleq-Fewest": {fmt.Sprint(w.fewest)}}}, eventTimeout)
		must(b, err)
		return reply.Data
	})
	if int64(max(len(w.input), len(want))) > conn.MaxPayload() {
		requesting = func() time.Duration { return 0 }
	}
	queue, err := jobs.Open(b.Context(), conn, jobs.Config{})
	must(b, err)
	client, batch, file := jobs.NewClient(queue, jobs.ClientConfig{}), jobs.Batch{Options: request.Options}, jobs.Of(jobs.Job{Input: w.input})
	return []trial{
		calling(func() []byte { return all.Kinds().Run(b.Context(), request).Output }),
		requesting,
		calling(func() []byte { return outputOf(client.Run(b.Context(), batch, file)) }),
		submitting(s.env()),
		calling(func() []byte { return outputOf(local.Run(b.Context(), all.Kinds().Run, batch, file)) }),
		submitting(nil),
	}
}
