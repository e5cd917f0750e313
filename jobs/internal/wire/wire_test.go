package wire

import (
	"encoding/hex"
	"errors"
	"reflect"
	"testing"
	"time"

	"puzzleq/solvers"
)

var (
	samplePack = Pack{
		First: 300, Task: solvers.Check,
		Options: solvers.Options{Kind: "peg", Timeout: time.Second, Strict: true, Moves: true, Fewest: true, Fleet: solvers.Fleet{3, 1}},
		Items: []Item{
			{Name: "a", Input: Body{Bytes: []byte("oo.")}, Answer: Body{Ref: Ref{ID: 9, Size: 5000}}},
			{},
			{Name: "b", Status: solvers.Invalid, Reason: "no"},
		},
	}
	sampleResults = Results{First: 2, Items: []Result{
		{Name: "a", Kind: "peg", Status: solvers.Solved, Output: []byte("1 1\n"), Elapsed: 7},
		{Status: solvers.Solved, Ref: Ref{ID: 9, Size: 5000}},
		{Status: solvers.Wrong, Reason: "no", Unreadable: true},
	}}
)

// Brokers hold messages of format 1, so these bytes must always read the same.
const (
	format1Pack    = "080110ac0218012203706567288094ebdc033001380140014a03332c31520d0a016112036f6f2e3009388827520052100a01624207696e76616c69644a026e6f"
	format1Results = "080110021a180a016112043120310a2a037065673206736f6c76656440071a0d18092088273206736f6c7665641a0d320577726f6e673a026e6f4801"
)

func TestFormat1IsFrozen(t *testing.T) {
	if got := hex.EncodeToString(samplePack.Append(nil)); got != format1Pack {
		t.Errorf("the pack encodes as %s", got)
	}
	if got := hex.EncodeToString(sampleResults.Append(nil)); got != format1Results {
		t.Errorf("the results encode as %s", got)
	}
	message, _ := hex.DecodeString(format1Pack)
	if got, err := DecodePack(message); err != nil || !reflect.DeepEqual(got, samplePack) {
		t.Errorf("the pack reads as %+v, %v", got, err)
	}
	message, _ = hex.DecodeString(format1Results)
	if got, err := DecodeResults(message); err != nil || !reflect.DeepEqual(got, sampleResults) {
		t.Errorf("the results read as %+v, %v", got, err)
	}
}

func TestANewerPackIsStillPlaced(t *testing.T) {
	message := samplePack.Append(nil)
	message[1] = Format + 1
	if pack, err := DecodePack(message); !errors.Is(err, ErrNewer) || errors.Is(err, ErrUnplaced) || pack.First != samplePack.First {
		t.Errorf("got the first index %d and %v", pack.First, err)
	}
}

func TestTooManyItemsAreRefused(t *testing.T) {
	if _, err := DecodePack(Pack{Items: make([]Item, MaxItems+1)}.Append(nil)); err == nil {
		t.Error("the pack was read")
	}
}

// Whatever decodes must encode to a message that decodes to the same, within
// the size that its items promise.
func FuzzDecode(f *testing.F) {
	f.Add(samplePack.Append(nil))
	f.Add(sampleResults.Append(nil))
	f.Fuzz(func(t *testing.T, message []byte) {
		if pack, err := DecodePack(message); err == nil {
			encoded := pack.Append(nil)
			again, err := DecodePack(encoded)
			if err != nil || again.Span() != pack.Span() || pack.Span().End() < 0 || string(again.Append(nil)) != string(encoded) {
				t.Errorf("%+v came back as %+v, %v", pack, again, err)
			}
		}
		if results, err := DecodeResults(message); err == nil {
			encoded := results.Append(nil)
			again, err := DecodeResults(encoded)
			if err != nil || len(encoded) > results.Size() || string(again.Append(nil)) != string(encoded) {
				t.Errorf("%+v came back as %+v, %v", results, again, err)
			}
		}
	})
}

func TestDecodingAllocatesNothingForEachPuzzle(t *testing.T) {
	pack := PlaceholderPack(Span{Count: MaxItems})
	packed, results := pack.Append(nil), pack.WithStatus(solvers.Wrong, "no").Append(nil)
	allocations := testing.AllocsPerRun(1, func() {
		_, packErr := DecodePack(packed)
		if _, err := DecodeResults(results); err != nil || packErr != nil {
			t.Fatal(packErr, err)
		}
	})
	if allocations > 20 {
		t.Errorf("%d puzzles took %.0f allocations", MaxItems, allocations)
	}
}
