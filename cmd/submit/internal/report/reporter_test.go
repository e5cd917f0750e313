package report

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"puzzleq/jobs"
	"puzzleq/solvers"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var errLost = errors.New("the broker was lost")

func solved(name, answer string) jobs.Result {
	return jobs.Result{Name: name,
		Kind: "lights", Status: solvers.Solved, Output: []byte(answer), Elapsed: 12 * time.Microsecond}
}

func unsolved(name string, status solvers.Status, reason string) jobs.Result {
	return jobs.Result{Name: name, Status: status, Reason: reason}
}

// run takes a reporter through a whole run, and returns all its errors.
func run(r Reporter, end End, results ...jobs.Result) (err error) {
	for i, result := range results {
		result.Index = i
		if err = r.Add(&result); err != nil {
			break
		}
	}
	return errors.Join(err, r.Close(end))
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

// wantInOrder checks that text has each of the parts, one after another.
func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%.8000s", part, text)
		}
	}
}

type spy struct {
	err          error
	adds, closes int
}

func (s *spy) Add(*jobs.Result) error { s.adds++; return s.err }
func (s *spy) Close(End) error        { s.closes++; return s.err }

func TestAllGoesOnPastAReporterThatFails(t *testing.T) {
	broken, sound := &spy{err: errLost}, &spy{}
	both := All(broken, sound)
	if err := both.Add(new(solved("a", ""))); !errors.Is(err, errLost) {
		t.Errorf("Add: %v", err)
	}
	if err := both.Close(End{}); !errors.Is(err, errLost) {
		t.Errorf("Close: %v", err)
	}
	if *sound != (spy{adds: 1, closes: 1}) {
		t.Errorf("the second reporter saw %+v", *sound)
	}
}

func TestReportsRefuseAnUnwritablePathAtOnce(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o666))
	path := filepath.Join(file, "below")
	_, junit := JUnit(path, nil)
	_, html := HTML(path, nil, solvers.Options{})
	_, files := Files(path, false, nil)
	for _, err := range []error{junit, html, files} {
		if err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path+": ") {
			t.Errorf("got %v", err)
		}
	}
}

func TestTextEscapesOnlyWhatATerminalWouldActOn(t *testing.T) {
	for text, want := range map[string]string{
		`a/b "c" \d.in`:    `a/b "c" \d.in`,
		"тест 試験.in":       "тест 試験.in",
		"a\nb\r\t\x00\x7f": `a\nb\r\t\x00\x7f`,
		"\x1b[2J\u009b":    `\x1b[2J\u009b`,
		"\u202eni\u2066":   `\u202eni\u2066`,
		"a\u2028b":         `a\u2028b`,
		"caf\xe9 \x9b":     `caf\xe9 \x9b`,
	} {
		if got := Text(text); got != want || Text(got) != got {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}
