package e2e

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

var buildRelease = flag.Bool("release", false, "build a release archive and install from a clone, which compile the programs afresh")

func startRelease(tb testing.TB, args ...string) *process {
	tb.Helper()
	cmd := exec.Command("go", append([]string{"run", "./deploy/release"}, args...)...)
	cmd.Dir = filepath.Dir(deployDir)
	return start(tb, cmd)
}

func TestReleaseRefusesAVersionThatIsNotSemantic(t *testing.T) {
	for _, version := range []string{"1.2", "1.2.3-rc.01"} {
		startRelease(t, "--out", t.TempDir(), version).expectExit(1).await("is not of the form 1.2.3")
	}
}

func TestReleaseArchiveWorksOutsideTheCheckout(t *testing.T) {
	if !*buildRelease {
		t.Skip("run with -release")
	}
	out, name := t.TempDir(), "puzzleq_1.2.3-rc.1_"+runtime.GOOS+"_"+runtime.GOARCH
	startRelease(t, "--out", out, "--os", runtime.GOOS, "--arch", runtime.GOARCH, "v1.2.3-rc.1").expectExit(0)

	unpack, file := unpackTarGz, name+".tar.gz"
	if runtime.GOOS == "windows" {
		unpack, file = unpackZip, name+".zip"
	}
	archive, err := os.ReadFile(filepath.Join(out, file))
	must(t, err)
	checksums, err := os.ReadFile(filepath.Join(out, "puzzleq_1.2.3-rc.1_checksums.txt"))
	must(t, err)
	if want := fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), file); string(checksums) != want {
		t.Errorf("the checksums are %q, want %q", checksums, want)
	}

	home := filepath.Join(unpack(t, archive), name)
	for _, program := range []string{"submit", "worker"} {
		if got := startIn(t, home, nil, program, "--version").expectExit(0).stdout.String(); got != program+" 1.2.3-rc.1\n" {
			t.Errorf("%s --version printed %q", program, got)
		}
	}
	expectProgramsWork(t, home)
	startIn(t, home, nil, "submit", filepath.Join("examples", "peg-contest.in")).expectExit(0)
}

// A clone has only what is committed, so it lacks a file that git ignores.
func TestAnInstallFromACloneWorksWithoutIt(t *testing.T) {
	if !*buildRelease {
		t.Skip("run with -release")
	}
	checkout, err := filepath.Abs(filepath.Dir(deployDir))
	must(t, err)
	clone, home := t.TempDir(), t.TempDir()
	if err := exec.Command("git", "--git-dir", filepath.Join(checkout, ".git"), "rev-parse", "HEAD").Run(); err != nil {
		t.Skip("this is no git checkout: ", err)
	}
	start(t, exec.Command("git", "clone", "--depth=1", "file://"+filepath.ToSlash(checkout), clone)).expectExit(0)
	install := exec.Command("go", "install", "./cmd/...")
	install.Dir, install.Env = clone, append(os.Environ(), "GOBIN="+home)
	start(t, install).expectExit(0)
	must(t, os.RemoveAll(clone))
	expectProgramsWork(t, home)
}

// startIn runs one of the programs in the folder home, from there.
func startIn(tb testing.TB, home string, settings env, program string, args ...string) *process {
	tb.Helper()
	cmd := exec.Command(filepath.Join(home, program), args...)
	cmd.Dir, cmd.Env = home, command(settings, program).Env
	return start(tb, cmd)
}

// expectProgramsWork solves a batch with the programs in home: with submit
// alone, and then with a worker on a deployed server.
func expectProgramsWork(t *testing.T, home string) {
	t.Helper()
	d, puzzles := deploySingle(t), smallPuzzles(t, 4, 30)
	startIn(t, home, d.as("worker"), "worker").await(`"message":"ready"`)
	for _, settings := range []env{nil, d.as("submitter")} {
		results := startIn(t, home, settings, "submit", "--json", puzzles.folder(t)).expectExit(0).stdout.String()
		puzzles.expectAnswers(t, strings.NewReader(results))
	}
}

func unpackTarGz(tb testing.TB, packed []byte) string {
	tb.Helper()
	decompressed, err := gzip.NewReader(bytes.NewReader(packed))
	must(tb, err)
	dir, archive := tb.TempDir(), tar.NewReader(decompressed)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return dir
		}
		must(tb, err)
		content, err := io.ReadAll(archive)
		must(tb, err)
		path := filepath.Join(dir, header.Name)
		must(tb, os.MkdirAll(filepath.Dir(path), 0o777))
		must(tb, os.WriteFile(path, content, header.FileInfo().Mode()))
	}
}

func unpackZip(tb testing.TB, packed []byte) string {
	tb.Helper()
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	must(tb, err)
	dir := tb.TempDir()
	must(tb, os.CopyFS(dir, archive))
	return dir
}
