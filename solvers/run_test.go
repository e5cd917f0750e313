package solvers

import (
	"context"
	"iter"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// A scripted kind takes any text that starts with "!", and solves it by a function.
type scripted func(ctx context.Context, memory Bytes) ([]byte, error)

func (scripted) Name() Name                                 { return "scripted" }
func (scripted) Detect(text []byte) (int, bool)             { return len(text) - 1, text[0] == '!' }
func (s scripted) Parse([]byte, Options) (Puzzle, error)    { return s, nil }
func (scripted) Generate(*rand.Rand, Shape) ([]byte, error) { return nil, nil }
func (scripted) Draw([]byte) iter.Seq[Frame]                { return nil }

func (s scripted) Solve(ctx context.Context, memory Bytes) ([]byte, error) { return s(ctx, memory) }

func (scripted) Check(_ context.Context, _ Bytes, answer []byte) error {
	if string(answer) != "a b" {
		return Wrongf("it says %q", answer)
	}
	return nil
}

func expect(t *testing.T, got Outcome, status Status, reason string) {
	t.Helper()
	if got.Status != status || !strings.Contains(got.Reason, reason) {
		t.Errorf("got %s: %s; want %s: %s", got.Status, got.Reason, status, reason)
	}
}

func solve(ctx context.Context, req Request, script scripted) Outcome {
	req.Input = []byte("!")
	return Kinds{script}.Run(ctx, req)
}

func endless(ctx context.Context, _ Bytes) ([]byte, error) {
	<-ctx.Done()
	return nil, &UnfinishedError{Progress: "so far"}
}

func TestAPanicFailsOnlyItsPuzzle(t *testing.T) {
	got := solve(t.Context(), Request{}, func(context.Context, Bytes) ([]byte, error) { panic("boom") })
	if expect(t, got, Failed, "boom"); got.Kind != "scripted" {
		t.Errorf("the kind is %q", got.Kind)
	}
}

func TestATimeoutNamesTheLimitThatStruck(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		expect(t, solve(t.Context(), Request{}, endless), Timeout, "1m0s (--timeout); so far")
		greedy := Request{Options: Options{Timeout: time.Hour}, Limits: Limits{MaxTimeout: time.Second}}
		got := solve(t.Context(), greedy, endless)
		if expect(t, got, Timeout, "1s (PUZZLEQ_MAX_TIMEOUT)"); got.Elapsed != time.Second {
			t.Errorf("it ran for %s", got.Elapsed)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		expect(t, solve(ctx, Request{}, endless), Cancelled, "so far")
	})
}

// A slowAllowance takes an hour to grant up to itself.
type slowAllowance Bytes

func (a slowAllowance) Raise(_ context.Context, need Bytes) (Bytes, error) {
	<-time.After(time.Hour)
	return min(need, Bytes(a)), nil
}

func TestWaitingForMemoryIsOffTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hungry := func(ctx context.Context, memory Bytes) ([]byte, error) {
			if ctx.Err() != nil {
				return nil, &UnfinishedError{}
			} else if memory < GiB {
				return nil, &UnfinishedError{Need: 8 * memory, Progress: "so far"}
			}
			return nil, nil
		}
		got := solve(t.Context(), Request{Limits: Limits{Memory: slowAllowance(GiB)}}, hungry)
		if expect(t, got, Solved, ""); got.Elapsed != 0 {
			t.Errorf("it ran for %s", got.Elapsed)
		}
		got = solve(t.Context(), Request{Limits: Limits{Memory: slowAllowance(100 * MiB)}}, hungry)
		expect(t, got, Timeout, "memory limit of 100 MiB")
	})
}

func TestFilesAreDecodedHoweverTheyWereSaved(t *testing.T) {
	kinds := Kinds{scripted(nil)}
	for answer, refusal := range map[string]string{
		"a b": "", "\ufeffa b": "byte order mark", "a\u00a0b": "column 3: --strict refuses a no-break space",
		"\xff\xfea\x00 \x00b\x00": "", "\xfe\xff\x00a\x00\xa0\x00b": "",
	} {
		expect(t, kinds.Run(t.Context(), Request{Task: Check, Input: []byte("!"), Answer: []byte(answer)}), Correct, "")
		if refusal != "" {
			strict := Request{Input: []byte(strings.Replace(answer, "a", "!a", 1)), Options: Options{Strict: true}}
			expect(t, kinds.Run(t.Context(), strict), Invalid, refusal)
		}
	}
	expect(t, kinds.Run(t.Context(), Request{Task: Check, Input: []byte("!"), Answer: []byte("b")}), Wrong, `"b"`)
}

func TestAFileOfNoKindIsRefusedByPlace(t *testing.T) {
	kinds := Kinds{scripted(nil)}
	expect(t, kinds.Run(t.Context(), Request{}), Invalid, "empty")
	expect(t, kinds.Run(t.Context(), Request{Input: []byte("a\r\né\x1b")}), Invalid, `line 2, column 2: expected a scripted puzzle, found "\x1b"`)
	expect(t, kinds.Run(t.Context(), Request{Options: Options{Kind: "chess"}}), Invalid, `unknown kind "chess"`)
}

func TestAFleetIsReadWithinItsLimits(t *testing.T) {
	var fleet Fleet
	if err := fleet.UnmarshalText([]byte("5, 4,1")); err != nil || fleet.String() != "5,4,1" {
		t.Errorf("got %v, %v", fleet, err)
	}
	for _, bad := range []string{"", "0", "11", "1,,2", strings.Repeat("1,", MaxShips) + "1"} {
		if fleet.UnmarshalText([]byte(bad)) == nil {
			t.Errorf("%q was read", bad)
		}
	}
}

// An echo kind answers with its text, uncopied.
type echo struct{ scripted }

func (echo) Parse(text []byte, _ Options) (Puzzle, error) {
	return scripted(func(context.Context, Bytes) ([]byte, error) { return text, nil }), nil
}

func TestLaterRunsChangeNoInputOrOutput(t *testing.T) {
	long := strings.Repeat("x", smallFile)
	files := []string{"!a b", "\ufeff!c d", "!e\u00a0f", "!g\u00a0h" + long, "!i j"}
	wants := []string{"!a b", "!c d", "!e f", "!g h" + long, "!i j"}
	var inputs, outputs [][]byte
	for i, file := range files {
		inputs = append(inputs, []byte(file))
		outputs = append(outputs, Kinds{echo{}}.Run(t.Context(), Request{Input: inputs[i]}).Output)
	}
	for i, file := range files {
		if string(inputs[i]) != file || string(outputs[i]) != wants[i] {
			t.Errorf("%.9q has become %.9q, with the answer %.9q", file, inputs[i], outputs[i])
		}
	}
}
