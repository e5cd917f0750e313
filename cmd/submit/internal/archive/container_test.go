package archive

import (
	"archive/tar"
	"archive/zip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"

	"puzzleq/cmd/submit/internal/testpack"
	"puzzleq/solvers"
)

func TestAnArchiveIsReadWhereverItLiesAndWhateverItsName(t *testing.T) {
	for ending, pack := range testpack.Archives {
		inner := pack(t, files("2.in", "2.out"))
		var all []packed
		var want []string
		for _, name := range []string{"more" + ending, "wrong.zip", "no-ending", "3.in", "scores" + ending, "output" + ending} {
			all, want = append(all, packed{Name: name, Text: inner}), append(want, name+"/2.in = 2.in -> 2.out")
		}
		inEach(t, containers, func(t *testing.T, pack packFunc) {
			t.Helper()
			expect(t, Options{Answers: true}, []string{pack(t, all)}, want...)
		})
		expect(t, Options{Stdin: strings.NewReader(inner)}, []string{"-"}, "stdin/2.in = 2.in")
	}
}

func TestASelfExtractingArchiveIsRead(t *testing.T) {
	for _, program := range []string{"MZ" + strings.Repeat("\x00", 5000), "#!/bin/sh\nunzip $0; exit\n"} {
		for _, archive := range []string{testpack.Zip(t, files("1.in")), testpack.SevenZip(t, files("1.in"))} {
			path := makeFolder(t, []packed{{Name: "tests.exe", Text: program + archive}})
			expect(t, Options{}, []string{path}, "tests.exe/1.in = 1.in")
		}
	}
}

func TestCompressedFilesAreTestsAndAnswers(t *testing.T) {
	for _, ending := range []string{".gz", ".xz", ".zst"} {
		compressed := func(name, text string) packed { return packed{Name: name, Text: testpack.Compress(t, ending, text)} }
		all := []packed{
			compressed("1.in"+ending, "in"), {Name: "1.ans", Text: "out"}, compressed("2.in", "in"), compressed("2.ans"+ending, "out"),
			compressed("3.in"+ending, strings.Repeat("x", 2<<20)), compressed("grid"+ending, "puzzle"), compressed("log"+ending, "log"),
		}
		inEach(t, containers, func(t *testing.T, pack packFunc) {
			t.Helper()
			expectStarts(t, Options{Answers: true}, pack(t, all), "1.in"+ending+" = in -> out", "2.in = in -> out",
				"invalid 3.in"+ending+": the file is larger than the limit", "grid"+ending+" = puzzle", "skipped log")
		})
		expect(t, Options{Answers: true}, []string{makeFolder(t, all) + "/1.in" + ending}, "1.in"+ending+" = in -> out")
	}
}

// The files in testdata were made by 7-Zip.
func TestOtherMethodsAreRead(t *testing.T) {
	expect(t, Options{}, []string{"testdata/methods.zip"}, "bzip2.in = "+strings.Repeat("bzip2 ", 100),
		"lzma.in = "+strings.Repeat("lzma ", 100), "unmarked.in = "+strings.Repeat("lzma ", 100),
		"invalid deflate64.in: the file is packed by zip method 9; pack it with deflate")
	for _, method := range []uint16{zip.Store, 93, 95} {
		expect(t, Options{}, []string{save(t, "t.zip", []byte(testpack.ZipBy(t, method, files("1.in"))))}, "1.in = 1.in")
	}
	expect(t, Options{Answers: true}, []string{"testdata/solid.7z"}, "d/1.in = in -> out", "d/2.in = ")
}

func TestAnInnerArchiveThatCannotBeReadWholeIsInvalid(t *testing.T) {
	one, two := files("1.in"), files("2.in")
	zipped, sevenZipped, tarred := testpack.Zip(t, one), testpack.SevenZip(t, one), testpack.Tar(t, tar.FormatGNU, one)
	gzipped := testpack.Compress(t, ".gz", tarred)
	holder := testpack.ZipBy(t, zip.Store, append([]packed{{Name: "inner.zip", Text: zipped}}, two...))
	for _, c := range []struct{ name, text, cause string }{
		{"empty.zip", "", "truncated"}, {"empty.tar.gz", "", "truncated"}, {"empty.gz", "", "not a .gz file"},
		{"cut.zip", zipped[:40], "truncated"}, {"cut", zipped[:40], "truncated"}, {"cut.7z", sevenZipped[:40], "truncated"},
		{"cut.tar", tarred[:1024], "truncated"}, {"cut.tgz", gzipped[:len(gzipped)-4], "truncated"}, {"cut.gz", gzipped[:20], "truncated"},
		{"cut-after-inner.zip", holder[:strings.Index(holder, zipped)+len(zipped)], "truncated"},
		{"joined.zip", zipped + testpack.Zip(t, two), "joined"}, {"joined-cut.zip", zipped + zipped[:40], "joined"},
		{"and-tar.zip", zipped + tarred, "joined"}, {"and-gzip.zip", zipped + gzipped, "joined"},
		{"joined.7z", sevenZipped + testpack.SevenZip(t, two), "joined"},
		{"joined.tgz", gzipped + zipped, "other data follows"}, {"joined.tar", tarred + zipped + tarred, "damaged"},
		{"changed.7z", strings.Replace(sevenZipped, "1.in", "1.im", 1), "checksum"},
		{"locked.7z", string(load(t, "testdata/locked.7z")), "encrypted"},
		{"locked-names.7z", string(load(t, "testdata/locked-names.7z")), "encrypted"},
		{"tests.rar", "", "cannot read .rar"}, {"rar", "Rar!\x1a\x07\x01\x00", "cannot read .rar"},
		{"rar.exe", "MZ\x00Rar!\x1a\x07\x01\x00", "cannot read .rar"}, {"1.in.lz4", "", "cannot read .lz4"},
		{"lzma", "\x5d\x00\x00\x80\x00", "cannot read .lzma"}, {"compress", "\x1f\x9d\x90", "cannot read .z"},
		{"tests.run", "#!/bin/sh\ntail -n +3 $0 | tar xz; exit\n" + gzipped, "cannot read shell archive"},
	} {
		got, err := list(t, Options{Answers: true}, makeZip(t, []packed{{Name: c.name, Text: c.text}, {Name: "z.in"}}))
		if must(t, err); len(got) != 2 || !strings.HasPrefix(got[0], "invalid "+c.name) || !strings.Contains(got[0][len(c.name)+8:], c.cause) {
			t.Errorf("%s gave %q, want it invalid as %q", c.name, got, c.cause)
		}
	}
}

func TestJoinedAndPaddedStreamsAreReadToTheirEnd(t *testing.T) {
	one, two := testpack.Tar(t, tar.FormatGNU, files("1.in")), testpack.Tar(t, tar.FormatGNU, files("2.in"))
	joined := []string{one + two, testpack.Compress(t, ".gz", one+two) + strings.Repeat("\x00", 10000)}
	for _, ending := range []string{".gz", ".xz", ".zst"} {
		joined = append(joined, testpack.Compress(t, ending, one)+testpack.Compress(t, ending, two))
	}
	// The second xz stream comes in the same read as the end of the gzip stream.
	padded := testpack.Compress(t, ".xz", one) + strings.Repeat("\x00", 8000) + testpack.Compress(t, ".xz", two)
	joined = append(joined, testpack.Compress(t, ".gz", padded))
	for _, text := range joined {
		expect(t, Options{}, []string{save(t, "t", []byte(text))}, "1.in = 1.in", "2.in = 2.in")
	}
}

func TestAZipOfOver65535FilesIsNotTakenForAJoinedOne(t *testing.T) {
	many := make([]packed, 1<<16)
	for i := range many {
		many[i].Name = fmt.Sprint(i, ".in")
	}
	got, err := list(t, Options{}, save(t, "t.zip", []byte(testpack.ZipBy(t, zip.Store, many))))
	if must(t, err); len(got) != len(many) {
		t.Errorf("got %d tests", len(got))
	}
}

func TestNestingIsLimited(t *testing.T) {
	all, name := files("1.in"), "1.in"
	for range maxNesting - 1 {
		all, name = []packed{{Name: "z.zip", Text: testpack.Zip(t, all)}}, "z.zip/"+name
	}
	expect(t, Options{}, []string{makeZip(t, all)}, name+" = 1.in")
	deeper := []packed{{Name: "z.zip", Text: testpack.Zip(t, all)}}
	expect(t, Options{}, []string{makeZip(t, deeper)}, "invalid "+strings.TrimSuffix(name, "1.in")+"z.zip: "+errTooDeep.Error())
}

func TestABombIsRefusedAndCostsNoOtherFile(t *testing.T) {
	fanOut := files("1.in")
	for range 6 {
		inner := testpack.ZipBy(t, zip.Store, fanOut)
		fanOut = []packed{{Name: "0", Text: inner}}
		for i := range 9 {
			fanOut = append(fanOut, packed{Name: fmt.Sprint(i + 1), Link: "0"})
		}
	}
	zeros := []packed{{Name: "1.in"}, {Name: "1.out", Text: strings.Repeat("0", 8<<20)}}
	twice := func(text string) string { return testpack.Compress(t, ".gz", testpack.Compress(t, ".gz", text)) }
	for name, bomb := range map[string]string{
		"many": twice(testpack.Zip(t, fanOut)), "zip": twice(testpack.Zip(t, zeros)), "7z": twice(testpack.SevenZip(t, zeros)),
		"tar": twice(testpack.Tar(t, tar.FormatGNU, zeros)), "padding": twice(testpack.Tar(t, tar.FormatGNU, files(".x")) + strings.Repeat("\x00", 8<<20)),
	} {
		source, err := open([]string{makeFolder(t, []packed{{Name: "bomb", Text: bomb}, {Name: "z.zip", Text: testpack.Zip(t, files("1.in"))}})}, Options{Answers: true})
		must(t, err)
		source.limits.unpacked = 1 << 20
		got, err := listSource(t, source)
		if must(t, err); len(got) > 200 || !strings.Contains(got[len(got)-2], errBomb.Error()) || got[len(got)-1] != "z.zip/1.in = 1.in" {
			t.Errorf("%s gave %d entries: %.200q", name, len(got), got[max(len(got)-3, 0):])
		}
	}
}

func TestArchivesAreLetGoOnceRead(t *testing.T) {
	var all []packed
	random, noise := rand.NewChaCha8([32]byte{}), make([]byte, 256<<10)
	_, _ = random.Read(noise)
	archive := testpack.Archives[".tar.gz"](t, []packed{{Name: "1.in"}, {Name: "noise.png", Text: string(noise)}})
	for i := range 60 {
		all = append(all, packed{Name: fmt.Sprint(i, ".tar.gz"), Text: archive})
	}
	source, err := open([]string{makeFolder(t, all)}, Options{})
	must(t, err)
	heapAt := map[string]int64{}
	for e, err := range source.All(t.Context()) {
		if must(t, err); e.Name == "2.tar.gz/1.in" || e.Name == "55.tar.gz/1.in" {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heapAt[e.Name[:2]] = int64(stats.HeapAlloc)
		}
	}
	if growth := heapAt["55"] - heapAt["2."]; len(heapAt) != 2 || growth > 10<<20 {
		t.Errorf("53 archives left %d bytes on the heap", growth)
	}
}

// A counted archive knows how often it was opened.
type counted struct {
	inMemory
	opened *int
}

func (c counted) open() (io.Reader, solvers.Bytes, error) {
	*c.opened++
	return c.inMemory.open()
}

func TestATarWhoseAnswersComeLastIsReadOnceThroughTheSpool(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	const tests, size = 100, 600_000 // well past spoolMemory
	var all []packed
	for _, ending := range []string{".in", ".out"} {
		for i := range tests {
			all = append(all, packed{Name: fmt.Sprint(i, ending), Text: strings.Repeat(fmt.Sprintf("%4d", i), size/4/len(ending))})
		}
	}
	archive := counted{inMemory(testpack.Tar(t, tar.FormatGNU, all)), new(int)}
	source, err := open(nil, Options{Answers: true})
	must(t, err)
	batches := make(chan []Entry)
	go func() {
		defer close(batches)
		w := &walk{Source: source, ctx: t.Context(), batches: batches}
		defer w.spool.close()
		if err = w.newCollection("t").readArchive(archive, origin{}, tarFormat); w.spool.file == nil {
			t.Error("the spool stayed in memory")
		}
	}()
	seen := 0
	for batch := range batches {
		for _, e := range batch {
			if string(e.Input) != all[seen].Text || string(e.Answer) != all[tests+seen].Text {
				t.Errorf("%s has other content", e.Name)
			}
			seen++
		}
	}
	left, _ := os.ReadDir(temporary)
	if must(t, err); seen != tests || *archive.opened != 1 || len(left) > 0 {
		t.Errorf("%d tests in %d readings, and %d files left behind", seen, *archive.opened, len(left))
	}
}

func TestAnArchiveIsNeverTakenForAnAnswerUnread(t *testing.T) {
	inner := testpack.Zip(t, files("1.in", "1.out"))
	all := []packed{{Name: "in.zip", Text: inner}, {Name: "out.zip", Text: inner}, {Name: "in1", Text: inner}, {Name: "out1", Text: inner}}
	expect(t, Options{Answers: true}, []string{makeZip(t, all)}, "in.zip/1.in = 1.in -> 1.out", "out.zip/1.in = 1.in -> 1.out",
		"in1/1.in = 1.in -> 1.out", `invalid in1: an archive, so "out1" is the answer to no test`)
}

func TestAnArchiveIsNeverPassedOverAsASecondAnswer(t *testing.T) {
	all := append(files("1.in", "1.out", "1.sol"), packed{Name: "1.diff", Text: testpack.Zip(t, files("2.in"))})
	inEach(t, containers, func(t *testing.T, pack packFunc) {
		t.Helper()
		expect(t, Options{Answers: true}, []string{pack(t, all)}, "1.in = 1.in -> 1.out", "1.diff/2.in = 2.in")
	})
}
