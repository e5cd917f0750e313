package archive

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"puzzleq/cmd/submit/internal/testpack"
)

func TestFoldersAndZipsComeInNaturalOrder(t *testing.T) {
	names := []string{"1.in", "02.in", "2.in", "10.in", "a/9.in", "a-b/1.in", "a2/1.in", "a10/1.in"}
	backwards := files(names...)
	slices.Reverse(backwards)
	for _, pack := range []packFunc{makeFolder, makeZip} {
		got, err := list(t, Options{}, pack(t, backwards))
		must(t, err)
		if !slices.EqualFunc(got, names, strings.HasPrefix) {
			t.Errorf("got %q", got)
		}
	}
}

func TestSeveralPathsKeepTheirNamesApart(t *testing.T) {
	one := files("1.in")
	paths := []string{makeFolder(t, one), makeZip(t, one), save(t, "1.out", []byte("named")), "-"}
	expect(t, Options{Stdin: strings.NewReader("piped")}, paths,
		"tests/1.in = 1.in", "tests.zip/1.in = 1.in", "1.out = named", "stdin = piped")
	expect(t, Options{}, []string{save(t, "1.in", nil), makeTar(t, one)}, "1.in = ", "tests.tar/1.in = 1.in")

	t.Chdir(makeFolder(t, files("a/1.in", "a/1.out", "b/1.in", "b/1.ans", "a/t/2.in", "b/t/2.in")))
	expect(t, Options{Answers: true}, []string{"a/1.in", "b/1.in"}, "a/1.in = a/1.in -> a/1.out", "b/1.in = b/1.in -> b/1.ans")
	expect(t, Options{}, []string{"a/t", "b/t"}, "a/t/2.in = a/t/2.in", "b/t/2.in = b/t/2.in")
	_, err := list(t, Options{}, "a/1.in", "b/../a/1.in")
	expectError(t, err, "give each path once")
}

func TestOpenRefusesWhatItCanSeeIsWrong(t *testing.T) {
	dir := t.TempDir()
	missing := filepath.Join(dir, "missing")
	_, err := open([]string{missing}, Options{})
	expectError(t, err, missing)
	_, err = open([]string{save(t, "tests.rar", nil)}, Options{})
	expectError(t, err, "cannot read .rar")
	for want, opts := range map[string]Options{"glob": {Include: []string{"[a"}}, "suffix": {Suffix: "/../x"}} {
		_, err = open([]string{dir}, opts)
		expectError(t, err, want)
	}
	expect(t, Options{}, []string{dir})
}

func TestANamedFileFindsItsAnswerBesideIt(t *testing.T) {
	dir := makeFolder(t, files("1.in", "1.out", "1.ans", "2.in", "3.out", "input/input0.txt", "output/output0.txt"))
	expect(t, Options{Answers: true}, []string{dir + "/1.in", dir + "/2.in", dir + "/input/input0.txt"},
		"1.in = 1.in -> 1.ans", "2.in = 2.in", "input0.txt = input/input0.txt -> output/output0.txt")
}

func TestANamedFileCanBeExcludedAndItsAnswerFollows(t *testing.T) {
	t.Chdir(makeFolder(t, files("1.in", "1.out", "2.in", "2.out", "3.out", "README", "o/1.out", "o/2.out")))
	globs := []string{"2.in", "3.*", "README"}
	expect(t, Options{Exclude: globs}, []string{"1.in", "2.in"}, "1.in = 1.in", "ignored 2.in")
	expect(t, Options{Answers: true, Exclude: globs}, []string{"1.in", "1.out", "2.in", "2.out", "3.out", "README"},
		"1.in = 1.in -> 1.out", "ignored 2.in", "ignored 3.out", "ignored README")
	expect(t, Options{AnswerDir: "o", Exclude: globs}, []string{"1.in", "2.in"}, "1.in = 1.in -> o/1.out", "ignored 2.in")
}

func TestAnAnswerFolderStandsInForTheJury(t *testing.T) {
	dir := makeFolder(t, files("1.in", "1.ans", "2.in", "2.ans", "3.in", "o/1.out", "o/1.ans", "o/3.out", "o/4.out", "o/log"))
	t.Chdir(dir)
	expect(t, Options{AnswerDir: "o", Exclude: []string{"3.in"}}, []string{"."},
		"1.in = 1.in -> o/1.out", "2.in = 2.in", "ignored 3.in", "orphan o/4.out: an answer with no input")
}

func TestStoredNamesAreCleanedOrRefused(t *testing.T) {
	all := files(`w\1.in`, `w\1.out`, "./w//2.in", "caf\x82.in", "../x", `..\y.in`, "/z.in", `C:\1.in`, "w/2.in")
	inEach(t, archives, func(t *testing.T, pack packFunc) {
		t.Helper()
		lines, err := list(t, Options{Answers: true}, pack(t, all))
		must(t, err)
		want := []string{`w/1.in = w\1.in -> w\1.out`, "w/2.in = ./w//2.in", "café.in = ", "invalid ../x: the name",
			"invalid ../y.in: the name", "invalid /z.in: the name", "invalid C:/1.in: the name", "invalid w/2.in (file "}
		slices.Sort(lines)
		slices.Sort(want)
		if !slices.EqualFunc(lines, want, strings.HasPrefix) {
			t.Errorf("got %q", lines)
		}
	})
}

func TestLinksAreFollowedInsideThePackage(t *testing.T) {
	all := append([]packed{{Name: "b/1.in", Link: "../a/1.in"}, {Name: "b/1.ans", Link: "2.ans"}}, files("a/1.in", "a/1.ans")...)
	all = append(all, packed{Name: "b/2.in", Link: "1.in"}, packed{Name: "b/2.ans", Link: "../a/1.ans"},
		packed{Name: "gone.in", Link: "nowhere"}, packed{Name: "loop.in", Link: "loop.in"}, packed{Name: "self", Link: "."})
	bad := []string{"invalid gone.in: " + errBrokenLink.Error(), "invalid loop.in: " + errLinkLoop.Error(), "skipped self: " + errLinkLoop.Error()}
	inEach(t, containers, func(t *testing.T, pack packFunc) {
		t.Helper()
		paths := []string{pack(t, all)}
		expect(t, Options{}, paths, append(bad, "a/1.in = a/1.in", "b/1.in = a/1.in", "b/2.in = a/1.in")...)
		expect(t, Options{Answers: true}, paths,
			append(bad, "a/1.in = a/1.in -> a/1.ans", "b/1.in = a/1.in -> a/1.ans", "b/2.in = a/1.in -> a/1.ans")...)
	})
	outside := []packed{{Name: "1.in", Link: "../1.in"}, {Name: "2.in", Link: filepath.ToSlash(save(t, "2.in", []byte("private")))}}
	inEach(t, archives, func(t *testing.T, pack packFunc) {
		t.Helper()
		expect(t, Options{}, []string{pack(t, outside)}, "invalid 1.in: "+errLinkOutside.Error(), "invalid 2.in: "+errLinkOutside.Error())
	})
}

func TestAnInputPastTheLimitIsRefusedAndTheRestIsRead(t *testing.T) {
	large := strings.Repeat("x", 20<<10)
	all := []packed{{Name: "1.in", Text: large + large}, {Name: "1.out"}, {Name: "2.in", Text: large}, {Name: "2.out", Text: large + large}}
	opts := Options{MaxInput: 20 << 10, Answers: true, Stdin: strings.NewReader(large + "x")}
	inEach(t, containers, func(t *testing.T, pack packFunc) {
		t.Helper()
		expect(t, opts, []string{pack(t, all)}, "invalid 1.in: the file has 40 KiB, and the limit is 20 KiB", "2.in = "+large+" -> "+large+large)
	})
	expect(t, opts, []string{"-"}, "invalid stdin: the file is larger than the limit of 20 KiB")
}

func TestABadZipEntrySpoilsOnlyItself(t *testing.T) {
	var buffer bytes.Buffer
	w := zip.NewWriter(&buffer)
	for _, header := range []zip.FileHeader{
		{Name: "huge.in", UncompressedSize64: 10 << 30}, {Name: "liar.in", UncompressedSize64: 1},
		{Name: "crc.in", UncompressedSize64: 2, CRC32: 1}, {Name: "locked.in", Flags: zipEncrypted},
	} {
		header.CompressedSize64 = 2
		content, err := w.CreateRaw(&header)
		must(t, err)
		_, err = io.WriteString(content, "12")
		must(t, err)
	}
	_, err := w.Create("ok.in")
	must(t, err, w.Close())
	expect(t, Options{}, []string{save(t, "t.zip", buffer.Bytes())}, "ok.in = ",
		"invalid huge.in: the file has 10 GiB, and the limit is 1.0 MiB", "invalid locked.in: the file is encrypted",
		"invalid liar.in: the file is damaged: zip: not a valid zip file", "invalid crc.in: the file is damaged: zip: checksum error")
}

func TestATruncatedArchiveEndsTheWalk(t *testing.T) {
	inEach(t, archives, func(t *testing.T, pack packFunc) {
		t.Helper()
		path := pack(t, files("1.in", "2.in"))
		whole := load(t, path)
		end := len(whole)
		if filepath.Ext(path) == ".tar" {
			end -= 512 // one block of the end mark is enough
		}
		for size := 0; size < end; size += max(end/40, 1) {
			must(t, os.WriteFile(path, whole[:size], 0o600))
			_, err := list(t, Options{}, path)
			expectError(t, err, path, "truncated")
		}
	})
}

func TestTooManyFilesEndTheWalk(t *testing.T) {
	inEach(t, containers, func(t *testing.T, pack packFunc) {
		t.Helper()
		path := pack(t, files("1.in", "2.in", "3.in"))
		source, err := open([]string{path}, Options{})
		must(t, err)
		source.limits.files = 2
		for _, last := range source.All(t.Context()) {
			err = last
		}
		expectError(t, err, path, "limit of 2")
	})
}

func TestAWalkStopsWhenAsked(t *testing.T) {
	var many []packed
	for i := range 8 * batchEntries {
		many = append(many, packed{Name: fmt.Sprint(i, ".in")})
	}
	silent, writer := io.Pipe()
	defer writer.Close()
	for _, paths := range [][]string{{makeTar(t, many)}, {save(t, "1.in", nil), "-"}} {
		source, err := open(paths, Options{Stdin: silent})
		must(t, err)
		for _, err := range source.All(t.Context()) {
			must(t, err)
			break
		}
		ctx, cancel := context.WithCancel(t.Context())
		for _, err = range source.All(ctx) {
			cancel()
		}
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v after a cancel", paths, err)
		}
	}
}

func TestAnAnswerGivenAsAPathSaysSoUnlessItsInputIsGivenToo(t *testing.T) {
	t.Chdir(makeFolder(t, append(files("1.in", "1.ans", "1.out", "2.out", "inputs/.a/3.txt", "answers/.a/3.txt"), packed{Name: "4.out", Text: "puzzle"})))
	expect(t, Options{Answers: true}, []string{"1.ans", "1.in", "1.out", "2.out", "inputs/.a/3.txt", "4.out"},
		"1.in = 1.in -> 1.ans", "invalid 2.out: "+errGivenAnswer.Error(), "3.txt = inputs/.a/3.txt -> answers/.a/3.txt", "4.out = puzzle")
}

func TestEntriesNameTheirFilesOnDisk(t *testing.T) {
	t.Chdir(makeFolder(t, []packed{{Name: "a/1.in"}, {Name: "a/1.out"},
		{Name: "a/more.zip", Text: testpack.Zip(t, []packed{{Name: "inner.zip", Text: testpack.Zip(t, files("2.in", "2.out"))}})}}))
	source, err := open([]string{"a", "a/1.in"}, Options{Answers: true})
	must(t, err)
	var got []string
	for e, err := range source.All(t.Context()) {
		must(t, err)
		got = append(got, filepath.ToSlash(e.Name+" "+e.File+" "+e.AnswerFile))
	}
	want := []string{"a/1.in a/1.in a/1.out", "more.zip/inner.zip/2.in a/more.zip a/more.zip", "1.in a/1.in a/1.out"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestALinkToAFolderHidesNoTest(t *testing.T) {
	elsewhere := makeFolder(t, files("1.in"))
	expect(t, Options{}, []string{makeFolder(t, []packed{{Name: "a", Link: elsewhere}, {Name: "b", Link: elsewhere}, {Name: "up", Link: ".."}})},
		"a/1.in = 1.in", "skipped b: "+errLinkSeen.Error(), "skipped up: "+errLinkLoop.Error())
	expect(t, Options{}, []string{makeTar(t, append(files("generators/a/1.in"), packed{Name: "a", Link: "generators/a"}))},
		"ignored generators/a/1.in", "invalid a: "+errLinkToClutter.Error())
}
