package e2e

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"puzzleq/jobs"
)

// A container is a way to hold puzzle files.
type container string

// GNU tar writes its own format by default, and most other tools ustar's.
const (
	gnuTar      container = "GNU tar.gz"
	ustarTar    container = "ustar tar.gz"
	xzTar       container = "tar.xz"
	zstdTar     container = "tar.zst"
	sevenZip    container = "7z"
	zipFile     container = "zip"
	zipOfZips   container = "zip of zips"
	plainFolder container = "folder"
)

func (c corpus) in(tb testing.TB, kind container) string {
	tb.Helper()
	switch kind {
	case gnuTar:
		return c.tarGzAs(tb, tar.FormatGNU)
	case ustarTar:
		return c.tarGz(tb)
	case xzTar, zstdTar:
		packed := writeTemp(tb, "tests.tar", c.tar(tb, tar.FormatGNU))
		must(tb, tool(tb, map[container]string{xzTar: "xz", zstdTar: "zstd"}[kind], packed).Run())
		return packed + path.Ext(string(kind))
	case sevenZip:
		packed := filepath.Join(tb.TempDir(), "tests.7z")
		pack := tool(tb, "7z", "a", packed, ".")
		pack.Dir = c.folder(tb)
		must(tb, pack.Run())
		return packed
	case zipFile:
		return c.zip(tb)
	case zipOfZips:
		var inner corpus
		for part := range slices.Chunk(c, filesPerFolder) {
			packed, err := os.ReadFile(part.zip(tb))
			must(tb, err)
			inner = append(inner, jobs.Job{Name: innerZipOf(part[0].Name), Input: packed})
		}
		return inner.zip(tb)
	default:
		return c.folder(tb)
	}
}

func innerZipOf(name string) string { return path.Dir(name) + ".zip" }

// tool skips the benchmark if a program is not installed.
func tool(tb testing.TB, program string, args ...string) *exec.Cmd {
	tb.Helper()
	cmd := exec.Command(program, args...)
	if cmd.Err != nil {
		tb.Skip(cmd.Err)
	}
	return cmd
}

func benchTarGz(b *testing.B, t *table) {
	b.Helper()
	times := sideBySide(15, newPlainQueue(b, startJetStream(b)).batch,
		t.puzzles().solving(b, nil, t.packed(gnuTar)), t.puzzles().solving(b, nil, t.packed(ustarTar)))
	for i, kind := range []container{gnuTar, ustarTar} {
		t.rate("`submit --json`, small puzzles in a "+string(kind), perSecond(smallCount, times[1+i]), perSecond(plainCount, times[0]))
	}
}

// benchContainers compares with the standard library, reading on every core.
func benchContainers(b *testing.B, t *table) {
	b.Helper()
	for _, kind := range []container{zipFile, zipOfZips, plainFolder} {
		packed, puzzles, read := t.packed(kind), slices.Clone(t.puzzles()), readZipFile
		switch kind {
		case plainFolder:
			read = readFolder
		case zipOfZips:
			for i, puzzle := range puzzles {
				puzzles[i].Name = path.Join(innerZipOf(puzzle.Name), puzzle.Name)
			}
		default:
		}
		times := sideBySide(5, puzzles.solving(b, nil, packed), func() time.Duration {
			return timed(func() { must(b, read(packed)) })
		})
		t.time("The same in a "+string(kind), times[0], times[1], "only reading it")
	}
}

// benchFormats compares with each format's own program, which unpacks every
// file and writes none.
func benchFormats(b *testing.B, t *table) {
	b.Helper()
	for _, kind := range []container{zstdTar, xzTar, sevenZip} {
		program, flag := "tar", "-tf"
		if kind == sevenZip {
			program, flag = "7z", "t"
		}
		packed := t.packed(kind)
		times := sideBySide(5, t.puzzles().solving(b, nil, packed), func() time.Duration {
			return timed(func() { must(b, tool(b, program, flag, packed).Run()) })
		})
		t.time("The same in a "+string(kind), times[0], times[1], "only reading it with `"+program+" "+flag+"`")
	}
}

// onEveryCore gives each core an equal run of the items.
func onEveryCore[T any](items []T, each func(T) error) error {
	var cores errgroup.Group
	for part := range slices.Chunk(items, len(items)/runtime.GOMAXPROCS(0)+1) {
		cores.Go(func() (err error) {
			for i := 0; i < len(part) && err == nil; i++ {
				err = each(part[i])
			}
			return err
		})
	}
	return cores.Wait()
}

func readFolder(dir string) error {
	folders, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	return onEveryCore(folders, func(folder fs.DirEntry) error {
		return filepath.WalkDir(filepath.Join(dir, folder.Name()), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				_, err = os.ReadFile(path)
			}
			return err
		})
	})
}

func readZipFile(path string) error {
	packed, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return readZip(packed)
}

func readZip(packed []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return err
	}
	return onEveryCore(archive.File, func(file *zip.File) error {
		r, err := file.Open()
		if err != nil {
			return err
		}
		defer r.Close()
		content, err := io.ReadAll(r)
		if err == nil && strings.HasSuffix(file.Name, ".zip") {
			return readZip(content)
		}
		return err
	})
}
