package lights

import (
	"bytes"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"weak"

	"puzzleq/solvers"
)

func (p *puzzle) plain() plainBoard {
	b := darkBoard(p.lights.size())
	for at := range p.lights.cells() {
		b[at.row][at.column] = 1
	}
	return b
}

// forms rewrite a file in the contest's form; strict says if it still is.
var forms = []struct {
	name    string
	strict  bool
	rewrite func(size, rows string) string
}{
	{"plain", true, func(size, rows string) string { return size + rows }},
	{"CRLF", true, replacing("\n", "\r\n")},
	{"no final newline", true, func(size, rows string) string { return size + strings.TrimSpace(rows) }},
	{"spaces around rows", true, func(size, rows string) string {
		return size + " " + strings.TrimRight(strings.ReplaceAll(rows, "\n", "  \n "), " ")
	}},
	{"indented size", false, func(size, rows string) string { return " " + size + rows }},
	{"leading empty lines", false, func(size, rows string) string { return "\n \n" + size + rows }},
	{"trailing empty line", false, func(size, rows string) string { return size + rows + "\n" }},
	{"empty lines", false, replacing("\n", "\n\n")},
	{"double spaces", false, replacing(" ", "  ")},
	{"tabs", false, replacing(" ", "\t")},
	{"commas", false, replacing(" ", ",")},
	{"commas and spaces", false, replacing(" ", " , ")},
	{"semicolons with empty cells and rows", false, replacing(" ", ";", "\n", ";;\n;;;\n")},
	{"no separators", false, func(size, rows string) string { return size + strings.ReplaceAll(rows, " ", "") + "\n" }},
}

func replacing(pairs ...string) func(size, rows string) string {
	return func(size, rows string) string { return strings.NewReplacer(pairs...).Replace(size + rows) }
}

func TestEveryFormReadsAsTheSameBoard(t *testing.T) {
	rng := seeded(4)
	for _, size := range [][2]int{{1, 1}, {2, 3}, {4, 4}, {3, 64}, {2, 65}, {66, 5}, {130, 129}} {
		b := randomBoard(rng, size[0], size[1])
		header, rows, _ := strings.Cut(string(b.text()), "\n")
		for _, form := range forms {
			text := []byte(form.rewrite(header+"\n", rows))
			if _, ok := (Kind{}).Detect(text); !ok {
				t.Errorf("%v, %s: not detected", size, form.name)
			}
			if got := mustParse(t, text, solvers.Options{}).plain(); !bytes.Equal(got.text(), b.text()) {
				t.Errorf("%v, %s: misread", size, form.name)
			}
			if _, err := (Kind{}).Parse(text, solvers.Options{Strict: true}); (err == nil) != form.strict {
				t.Errorf("%v, %s: --strict gave %v", size, form.name, err)
			}
		}
	}
}

var badBoards = []struct {
	text   string
	strict bool
	want   string
}{
	{"", false, "line 1, column 1: expected just the numbers of rows and columns, found the end"},
	{"3\n1 1 1\n", false, "line 1, column 2: the size has one number"},
	{"1 2 3\n1 1\n", false, `line 1, column 5: expected just the numbers of rows and columns, found "3"`},
	{"2 0\n", false, "line 1, column 3: a board has 1 to 99999999 rows and columns"},
	{"18446744073709551617 1\n1\n", false, "line 1, column 1: a board has 1 to"},
	{"9 9\n1 1\n", false, "line 1, column 1: 9 x 9 lights do not fit in the 4 bytes after this line"},
	{"3 2\n1 1\n0 0\n", false, "line 4, column 1: expected row 3 of 3, found the end of the file"},
	{"1 2\n1 1\n\n 0 0\n", false, `line 4, column 2: expected the end of the file after 1 row, found "0"`},
	{"2 3\n1 1\n0 0\n1 0\n", false, "line 2, column 4: expected 3 lights in the row, found 2; the size is rows, then columns"},
	{"3 2\n1 1 0\n0 0 1\n", false, `line 2, column 5: expected the end of the row after 2 lights, found "0"`},
	{"1 3\n1,,0\n", false, "line 2, column 3: expected 0 or 1, found an empty cell"},
	{"1 2\n,1,0\n", false, "line 2, column 1: expected 0 or 1, found an empty cell"},
	{"1 5\n1 0 2 1 1\n", false, `line 2, column 5: expected 0 or 1, found "2"`},
	{"1 5\n1 0!1 1 1\n", false, `line 2, column 4: expected 0 or 1, found "!"`},
	{"1 2\n1 \x1b\n", false, `line 2, column 3: expected 0 or 1, found "\x1b"`},
	{"1 02\n1 0\n", true, `line 1, column 3: --strict wants the size written as "1 2"`},
	{"1 2 \n1 0\n", true, "line 1, column 4: --strict wants the size"},
	{"1 2\n\n1 0\n", true, "line 2, column 1: --strict refuses an empty line"},
	{"1 2\n 10\n", true, `line 2, column 3: --strict wants one space between lights and nothing else, found "0"`},
	{"1 2\n1 0,\n", true, "line 2, column 4: --strict wants one space"},
	{"1 2\n1  0\n", true, "line 2, column 3: --strict wants one space"},
}

func TestBadBoardsNamePlaceAndCause(t *testing.T) {
	for _, bad := range badBoards {
		_, err := Kind{}.Parse([]byte(bad.text), solvers.Options{Strict: bad.strict})
		if _, ok := errors.AsType[*solvers.InputError](err); !ok || !strings.HasPrefix(err.Error(), bad.want) {
			t.Errorf("%q:\n got %v\nwant %s", bad.text, err, bad.want)
		}
	}
}

func TestDetectPointsAtWhatRulesATextOut(t *testing.T) {
	for text, want := range map[string]int{"3\n": 1, "\n\r\n4 x\n": 5, "1 2 3": 4, "*. .\n": 0, "\n\n\n": 0} {
		if misfit, ok := (Kind{}).Detect([]byte(text)); ok || misfit != want {
			t.Errorf("%q: got %d, %t; want %d, false", text, misfit, ok, want)
		}
	}
}

func TestHugeSizeAllocatesNothing(t *testing.T) {
	for _, text := range []string{"1000000000 1\n1\n", "99999999 99999999\n1\n", "1 99999999\n1\n"} {
		var err error
		got := allocated(func() { _, err = Kind{}.Parse([]byte(text), solvers.Options{}) })
		if err == nil || got > 16<<10 {
			t.Errorf("%q: %d bytes, %v", text, got, err)
		}
	}
}

func TestPuzzleKeepsNothingOfItsText(t *testing.T) {
	text := []byte(contestBoard)
	p := mustParse(t, text, solvers.Options{})
	watched := weak.Make(&text[0])
	runtime.GC()
	if watched.Value() != nil {
		t.Error("the text outlives Parse")
	}
	runtime.KeepAlive(p)
}

func FuzzParse(f *testing.F) {
	for _, form := range forms {
		f.Add([]byte(form.rewrite("2 5\n", "1 0 1 1 0\n0 0 1 0 1\n")))
	}
	for _, bad := range badBoards {
		f.Add([]byte(bad.text))
	}
	f.Add(litBoard(66, 2).text())
	f.Fuzz(func(t *testing.T, text []byte) {
		parsed, err := Kind{}.Parse(text, solvers.Options{})
		_, strictErr := Kind{}.Parse(text, solvers.Options{Strict: true})
		if err != nil {
			bad, ok := errors.AsType[*solvers.InputError](err)
			if !ok || strictErr == nil || bad.Line > bytes.Count(text, []byte("\n"))+2 {
				t.Fatalf("got %v, and under --strict %v", err, strictErr)
			}
			return
		}
		if _, ok := (Kind{}).Detect(text); !ok {
			t.Fatal("read, but not detected")
		}
		b := parsed.(*puzzle).plain()
		_, rows, _ := bytes.Cut(bytes.TrimLeft(text, " \t,;\r\n"), []byte("\n"))
		digits := slices.DeleteFunc(slices.Clone(rows), func(c byte) bool { return strings.IndexByte(" \t,;\r\n", c) >= 0 })
		if !slices.EqualFunc(digits, slices.Concat(b...), func(digit, light byte) bool { return digit == '0'+light }) {
			t.Fatalf("read %q as %v", digits, b)
		}
		if answer, err := parsed.Solve(t.Context(), solvers.DefaultMemory); err == nil {
			b.verify(t, answer)
		} else {
			requireProof(t, b)
		}
	})
}
