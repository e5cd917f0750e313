package report

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"puzzleq/jobs"
	"puzzleq/solvers"
)

// A tree maps each file below a folder to its content, and each link to
// "-> target".
type tree map[string]string

func (files tree) plant(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		file := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(file), 0o777))
		if target, ok := strings.CutPrefix(content, "-> "); !ok {
			must(t, os.WriteFile(file, []byte(content), 0o666))
		} else if err := os.Symlink(target, file); err != nil {
			t.Skip(err)
		}
	}
	return dir
}

func (files tree) check(t *testing.T, dir string) {
	t.Helper()
	found := tree{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if target, err := os.Readlink(filepath.Join(dir, name)); err == nil {
			found[name] = "-> " + filepath.ToSlash(target)
		} else {
			found[name] = read(t, filepath.Join(dir, name))
		}
		return nil
	}))
	if !maps.Equal(found, files) {
		t.Errorf("the folder holds %.40q, want %.40q", found, files)
	}
}

func answerName(name string) string { return strings.TrimSuffix(name, path.Ext(name)) + ".out" }

func writeFiles(t *testing.T, dir string, force bool, results ...jobs.Result) error {
	t.Helper()
	files, err := Files(dir, force, answerName)
	must(t, err)
	return run(files, End{}, results...)
}

func TestFiles(t *testing.T) {
	type results = []jobs.Result
	large := strings.Repeat("1 2\n", streamBuffer)
	timeout := func(name string) jobs.Result { return unsolved(name, solvers.Timeout, "") }
	for name, test := range map[string]struct {
		before, after tree // the answers go to "o"
		force         bool
		results       results
		errors        []string // one for each line
	}{
		"only solved puzzles get a file": {
			results: results{solved("a/b/1.in", "1"), timeout("c/2.in"), solved("dark.in", ""), solved("large.in", large)},
			after:   tree{"o/a/b/1.out": "1", "o/dark.out": "", "o/large.out": large},
		},
		"other content is left and reported": {
			before:  tree{"o/1.out": "old", "o/2.out": "same", "o/3.out": "old", "o/4.out": large + "a"},
			results: results{solved("1.in", "new"), solved("2.in", "same"), timeout("3.in"), solved("4.in", large+"b"), solved("5.in", "5")},
			after:   tree{"o/1.out": "old", "o/2.out": "same", "o/3.out": "old", "o/4.out": large + "a", "o/5.out": "5"},
			errors:  []string{"1.out: it exists with other content; --force", "4.out: it exists"},
		},
		"force replaces, and marks what is stale": {
			before: tree{"o/1.out": "old", "o/a/2.out": "old", "o/a/2.out.stale": "older"}, force: true,
			results: results{solved("1.in", "new"), timeout("a/2.in"), timeout("3.in")},
			after:   tree{"o/1.out": "new", "o/a/2.out.stale": "old"},
		},
		"a verdict is refused, and replaces no answer": {
			before: tree{"o/1.out": "judged"}, force: true,
			results: results{unsolved("1.in", solvers.Wrong, "")},
			after:   tree{"o/1.out": "judged"},
			errors:  []string{"the batch was sent by check"},
		},
		"two puzzles never share a file": {
			force:   true,
			results: results{solved("1.in", "first"), solved("./1.dat", "second"), timeout("1.txt"), solved("1.x", "first")},
			after:   tree{"o/1.out": "first"},
			errors:  []string{"1.out: an earlier puzzle", "1.out: an earlier puzzle", "1.out: an earlier puzzle"},
		},
		"a name that is not local is not used": {
			before: tree{"2.out": "outside"}, force: true,
			results: results{solved("../1\x1b.in", "1"), timeout("../2.in"), solved("/3.in", "3"), solved("4.in", "4")},
			after:   tree{"2.out": "outside", "o/4.out": "4"},
			errors:  []string{`../1\x1b.out: the name does not lie inside`, "/3.out: the name"},
		},
		"a link to a folder is not followed": {
			before: tree{"x/2.out": "outside", "o/out": "-> ../x", "o/a/1.out": "a", "o/in": "-> a"}, force: true,
			results: results{solved("out/1.in", "1"), timeout("out/2.in"), solved("in/1.in", "1")},
			after:   tree{"x/2.out": "outside", "o/out": "-> ../x", "o/a/1.out": "a", "o/in": "-> a"},
			errors:  []string{"out is a file or a link", "in is a file or a link"},
		},
		"a link to a file is left": {
			before:  tree{"o/1.out": "-> ../new", "o/2.out": "-> 3.out", "o/3.out": "same"},
			results: results{solved("1.in", "1"), solved("2.in", "same")},
			after:   tree{"o/1.out": "-> ../new", "o/2.out": "-> 3.out", "o/3.out": "same"},
			errors:  []string{"1.out: it exists"},
		},
		"force replaces a link and not its target": {
			before: tree{"x": "outside", "o/1.out": "-> ../x", "o/2.out": "-> 3.out", "o/3.out": "2"}, force: true,
			results: results{solved("1.in", "1"), solved("2.in", "2"), solved("3.in", "3")},
			after:   tree{"x": "outside", "o/1.out": "1", "o/2.out": "2", "o/3.out": "3"},
		},
		"force leaves a folder alone": {
			before: tree{"o/1.out/x": "x", "o/2.out/x": "x"}, force: true,
			results: results{solved("1.in", "1"), timeout("2.in")},
			after:   tree{"o/1.out/x": "x", "o/2.out/x": "x"},
			errors:  []string{"1.out: a folder has that name"},
		},
		"a name that the system refuses stops no other": {
			results: results{solved(strings.Repeat("x", 300)+".in", "1"), solved("2.in", "2")},
			after:   tree{"o/2.out": "2"},
			errors:  []string{"xxx.out: "},
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := test.before.plant(t)
			var lines []string
			if err := writeFiles(t, filepath.Join(dir, "o"), test.force, test.results...); err != nil {
				lines = strings.Split(err.Error(), "\n")
			}
			if len(lines) != len(test.errors) {
				t.Fatalf("got the errors %q, want %q", lines, test.errors)
			}
			wantInOrder(t, strings.Join(lines, "\n"), test.errors...)
			test.after.check(t, dir)
		})
	}
}

func TestFilesListsTheFirstFailuresAndCountsTheRest(t *testing.T) {
	before, results := tree{}, []jobs.Result(nil)
	for i := range maxFailures + 7 {
		before[fmt.Sprint(i, ".out")] = "old"
		results = append(results, solved(fmt.Sprint(i, ".in"), "new"))
	}
	err := writeFiles(t, before.plant(t), false, results...)
	wantInOrder(t, fmt.Sprint(err), "0.out", "1.out", fmt.Sprint(maxFailures-1, ".out"), "replaces it\ncannot write 7 more files")
}

func TestCreateByRenameKeepsAnExistingFile(t *testing.T) {
	dir := tree{"old": "old"}.plant(t)
	root, err := os.OpenRoot(dir)
	must(t, err)
	defer root.Close()
	must(t, createByRename(root, "new", []byte("new")))
	if err := createByRename(root, "old", []byte("new")); !os.IsExist(err) {
		t.Errorf("got %v", err)
	}
	tree{"old": "old", "new": "new"}.check(t, dir)
}

func TestSpellingsAreOneNameOnlyWhereTheFileSystemSaysSo(t *testing.T) {
	for _, folds := range []bool{false, true} {
		names := newNameSet(folds)
		if !names.claim("caf\u00e9.out") || names.claim("CAFE\u0301.out") == folds {
			t.Errorf("wrong with folds = %v", folds)
		}
	}
}

// Every system call on a name allocates a copy of it, so allocations count them.
func TestWritingIsLinearInTheDepthOfAName(t *testing.T) {
	allocations := func(depth int) float64 {
		dir, folder := t.TempDir(), strings.Repeat("d/", depth)
		return testing.AllocsPerRun(1, func() {
			must(t, writeFiles(t, dir, true, solved(folder+"1.in", "1"), unsolved(folder+"2.in", solvers.Timeout, "")))
		})
	}
	if shallow, deep := allocations(50), allocations(400); deep > 10*shallow {
		t.Errorf("8 times the depth takes %.0f times the allocations", deep/shallow)
	}
}
