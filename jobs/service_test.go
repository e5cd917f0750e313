package jobs

import (
	"context"
	"encoding/json/v2"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"

	"puzzleq/solvers"
	"puzzleq/solvers/all"
)

func (f *fixture) request(kind, input string, header nats.Header) *nats.Msg {
	f.t.Helper()
	return get(f.conn.RequestMsgWithContext(f.ctx, &nats.Msg{Subject: "puzzles.solve." + kind, Data: []byte(input), Header: header}))(f.t)
}

func TestRequestsGetAnAnswerOrAMicroError(t *testing.T) {
	f := newFixture(t)
	f.startWorker(WorkerConfig{Handler: all.Kinds().Run, Kinds: all.Kinds().Names()})
	huge := "800 800\n" + strings.Repeat(strings.Repeat("1", 800)+"\n", 800)
	for _, c := range []struct {
		kind, input string
		header      nats.Header
		code, want  string
	}{
		{"peg", "oo.\n", nil, "", "1 1\n"},
		{"auto", "1 1\n1\n", nil, "", "1 1\n"},
		{"peg", "oo.\n", nats.Header{"puzzleq-moves": {"true"}}, "", "1,1 -> 1,3"},
		{"lights", "oo.\n", nil, "400", "line 1, column 1"},
		{"auto", "1 2\n1 0\n", nil, "422", "no solution"},
		{"auto", huge, nil, "413", "max_payload"},
		{"peg", "oo.\n", nats.Header{"Puzzleq-Timeout": {"soon"}}, "400", "Puzzleq-Timeout"},
		{"peg", "oo.\n", nats.Header{"Puzzleq-Typo": {"1"}}, "400", "the options are"},
	} {
		reply := f.request(c.kind, c.input, c.header)
		code, got := reply.Header.Get(micro.ErrorCodeHeader), string(reply.Data)+reply.Header.Get(micro.ErrorHeader)
		if code != c.code || !strings.Contains(got, c.want) {
			t.Errorf("%s %.20q gave %q %.80q; want %q %q", c.kind, c.input, code, got, c.code, c.want)
		}
	}

	var stats struct {
		Endpoints []struct {
			Name        string `json:"name"`
			NumRequests int    `json:"num_requests"`
			Data        struct {
				Failures int `json:"failures"`
			} `json:"data"`
		} `json:"endpoints"`
	}
	// A request is counted just after its reply is sent.
	f.until("each endpoint has counted its requests and failures", func() bool {
		must(t, json.Unmarshal(get(f.conn.RequestWithContext(f.ctx, "$SRV.STATS.puzzleq", nil))(t).Data, &stats))
		counts := map[string][2]int{}
		for _, e := range stats.Endpoints {
			counts[e.Name] = [2]int{e.NumRequests, e.Data.Failures}
		}
		return len(counts) == len(all.Kinds())+1 && counts["peg"] == [2]int{4, 2} && counts["auto"] == [2]int{3, 2}
	})
}

func TestAWorkerBusyWithTheQueueSaysSo(t *testing.T) {
	f := newFixture(t)
	f.startWorker(WorkerConfig{Concurrency: 1, Kinds: []solvers.Name{"echo"}})
	f.detach(blocking(numbered(1, 1), 0))
	next(f, f.started)
	if code := f.request("echo", "hello", nil).Header.Get(micro.ErrorCodeHeader); code != "503" {
		t.Errorf("the code is %q", code)
	}
	close(f.release)
	if reply := f.request("echo", "hello", nil); string(reply.Data) != "hello" {
		t.Errorf("the reply is %q, %v", reply.Data, reply.Header)
	}
}

func TestAWorkerAnswersOnlyToAnInbox(t *testing.T) {
	f := newFixture(t)
	inputs := make(chan string, 2)
	f.startWorker(WorkerConfig{Kinds: []solvers.Name{"echo"}, Handler: func(ctx context.Context, req solvers.Request) solvers.Outcome {
		inputs <- string(req.Input)
		return f.handle(ctx, req)
	}})
	elsewhere := get(f.conn.SubscribeSync("elsewhere"))(t)
	for _, subject := range []string{"puzzles.solve.echo", "puzzles.workers"} {
		must(t, f.conn.PublishRequest(subject, elsewhere.Subject, []byte("astray")))
		get(f.conn.RequestWithContext(f.ctx, subject, []byte("proper")))(t)
	}
	if pending, _, _ := elsewhere.Pending(); pending > 0 || next(f, inputs) != "proper" || len(inputs) > 0 {
		t.Error("the worker served a request whose reply subject is no inbox")
	}
}
