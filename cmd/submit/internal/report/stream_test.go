package report

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"puzzleq/jobs"
	"puzzleq/solvers"
)

// A sink keeps what is written to it from any goroutine.
type sink struct {
	mu   sync.Mutex
	text []byte
}

func (s *sink) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text = append(s.text, p...)
	return len(p), nil
}

func (s *sink) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.text)
}

// pass moves a synctest bubble's clock on.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

var streams = map[string]func(io.Writer) Reporter{
	"plain": func(w io.Writer) Reporter { l := Plain(w); l.Several(); return l },
	"json":  JSON,
}

func TestPlainHeadsAnswersUnlessThereIsOnlyOnePuzzle(t *testing.T) {
	a, dark, bad := solved("a", "1 2\n"), solved("dark\n", ""), unsolved("bad", solvers.Invalid, "why")
	for name, test := range map[string]struct {
		results []jobs.Result
		end     End
		want    string
	}{
		"none":            {},
		"one":             {results: []jobs.Result{a}, want: "1 2\n"},
		"one unsolved":    {results: []jobs.Result{bad}},
		"several":         {results: []jobs.Result{a, bad, dark}, want: "==> a <==\n1 2\n==> dark\\n <==\n"},
		"one of two":      {results: []jobs.Result{bad, a}, want: "==> a <==\n1 2\n"},
		"one, then a cut": {results: []jobs.Result{a}, end: End{Err: errLost}, want: "==> a <==\n1 2\n"},
	} {
		var out sink
		must(t, run(Plain(&out), test.end, test.results...))
		if out.String() != test.want {
			t.Errorf("%s: got %q, want %q", name, out.String(), test.want)
		}
	}
}

func TestPlainReleasesTheFirstAnswerOnceThereAreSeveral(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out sink
		plain := Plain(&out)
		must(t, plain.Add(new(solved("a", "1 2\n"))))
		plain.Several()
		pass(100 * time.Millisecond)
		wantInOrder(t, out.String(), "==> a <==\n1 2\n")
	})
}

func TestJSONAlwaysHasSixFields(t *testing.T) {
	var out sink
	must(t, run(JSON(&out), End{}, solved("a/1.in", "1 2\n"), unsolved("caf\xe9", solvers.Invalid, `found "x"`)))
	want := `{"name":"a/1.in","kind":"lights","status":"solved","output":"1 2\n","error":"","solve_us":12}
{"name":"caf�","kind":"","status":"invalid","output":"","error":"found \"x\"","solve_us":0}
`
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

func TestJSONCarriesAnyTextAcrossItsPieces(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		output := strings.Repeat("x", streamBuffer-rapid.IntRange(0, 8).Draw(t, "short")) + "€😀" + text
		var out bytes.Buffer
		var got struct{ Name, Output string }
		if err := errors.Join(run(JSON(&out), End{}, solved(text, output)), json.Unmarshal(out.Bytes(), &got, json.MatchCaseInsensitiveNames(true))); err != nil {
			t.Fatal(err)
		}
		if got.Name != text || got.Output != output || bytes.Count(out.Bytes(), []byte("\n")) != 1 {
			t.Fatalf("name %q and output ending %q came back", got.Name, got.Output[streamBuffer-8:])
		}
	})
}

func TestAResultShowsSoonThoughNoOtherFollows(t *testing.T) {
	for _, open := range streams {
		synctest.Test(t, func(t *testing.T) {
			var out sink
			reporter := open(&out)
			for _, name := range []string{"first", "second"} {
				must(t, reporter.Add(new(solved(name, "1 2\n"))))
				pass(100 * time.Millisecond)
				wantInOrder(t, out.String(), name, "1 2")
			}
		})
	}
}

func TestALargeAnswerIsNotCopied(t *testing.T) {
	result := solved("large", strings.Repeat("1000 1000\n", 2<<20))
	for name, open := range streams {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		must(t, run(open(io.Discard), End{}, result))
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > 2<<20 {
			t.Errorf("%s allocated %d bytes for an answer of %d", name, used, len(result.Output))
		}
	}
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) {
	return 0, &os.PathError{Op: "write", Path: "/dev/stdout", Err: syscall.EPIPE}
}

func TestAClosedPipeIsReportedOnceAndStaysRecognisable(t *testing.T) {
	for name, open := range streams {
		if err := run(open(closedPipe{}), End{}, solved("a", "1 2\n")); !errors.Is(err, syscall.EPIPE) {
			t.Errorf("%s at Close: %v", name, err)
		}
		synctest.Test(t, func(t *testing.T) {
			reporter := open(closedPipe{})
			must(t, reporter.Add(new(solved("a", "1 2\n"))))
			pass(time.Second)
			if err := reporter.Add(new(solved("b", "1 2\n"))); !errors.Is(err, syscall.EPIPE) {
				t.Errorf("%s at the next Add: %v", name, err)
			}
			must(t, reporter.Close(End{}))
		})
	}
}
