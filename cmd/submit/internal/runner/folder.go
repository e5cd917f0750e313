package runner

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"puzzleq/solvers"
)

// maxLinks is the most entries of a folder that are all linked. In a larger
// one, checking the links after each run would take longer than the run.
const maxLinks = 1000

// A layout describes the folder that a program runs in. That mirrors the
// user's working folder: it has a link to each entry there, so that relative
// paths still work, and only new files are private to the run.
type layout struct {
	// levels has the working folder last, and before it as many of the folders
	// above as the command can reach with "..".
	levels          []level
	inputs, outputs []string
}

// A level is a real folder, and its entries that get a link.
type level struct {
	real  string
	names []string
}

func newLayout(config Config) (layout, error) {
	l := layout{inputs: config.InputFiles, outputs: config.OutputFiles}
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir) // as the system resolves ".."
	}
	if err != nil {
		return l, err
	}
	private := slices.Concat(l.inputs, l.outputs)
	for range 1 + strings.Count(config.Command, "..") {
		l.levels = slices.Insert(l.levels, 0, level{dir, namesToLink(dir, private, config.Command)})
		if dir == filepath.Dir(dir) {
			break
		}
		dir, private = filepath.Dir(dir), []string{filepath.Base(dir)}
	}
	return l, nil
}

func namesToLink(dir string, private []string, command string) (names []string) {
	entries, _ := os.ReadDir(dir) // the program reports a file that it cannot find
	for _, entry := range entries {
		name := entry.Name()
		isPrivate := slices.ContainsFunc(private, func(p string) bool { return strings.EqualFold(p, name) })
		isMentioned := strings.Contains(command, strings.TrimSuffix(name, filepath.Ext(name)))
		if !isPrivate && (len(entries) <= maxLinks || isMentioned) {
			names = append(names, name)
		}
	}
	return names
}

// A workFolder is where one goroutine runs the program, test after test.
type workFolder struct {
	layout
	scratch string            // where top is made
	top     string            // holds the input's file and the levels
	dir     string            // the last level
	links   map[string]string // in dir, by name; nil until it is made
}

func (f *workFolder) inputPath() string { return filepath.Join(f.top, "input") }

// prepare undoes what the last run did to the folder, and returns the input as
// an open file.
func (f *workFolder) prepare(input []byte) (*os.File, error) {
	if f.links != nil {
		if stdin, err := f.load(input); err == nil {
			return stdin, nil
		}
		// The last run made something that cannot be removed, so start afresh.
	}
	if err := f.create(); err != nil {
		return nil, err
	}
	return f.load(input)
}

// load writes the input, restores the links, and opens the input.
func (f *workFolder) load(input []byte) (*os.File, error) {
	_ = os.Remove(f.inputPath()) // some file systems flush a file that is truncated
	if err := os.WriteFile(f.inputPath(), input, 0o600); err != nil {
		return nil, err
	}
	if err := f.reset(); err != nil {
		return nil, err
	}
	return os.Open(f.inputPath())
}

func (f *workFolder) create() (err error) {
	if f.top, err = os.MkdirTemp(f.scratch, ""); err != nil {
		return err
	}
	f.dir = filepath.Join(f.top, "work")
	for _, level := range f.levels {
		f.dir = filepath.Join(f.dir, filepath.Base(level.real))
		f.links = map[string]string{}
		for _, name := range level.names {
			f.links[name] = filepath.Join(level.real, name)
		}
		if err := f.reset(); err != nil {
			return err
		}
	}
	for _, name := range f.inputs {
		f.links[name] = f.inputPath()
	}
	return nil
}

// reset leaves exactly the links in the folder.
func (f *workFolder) reset() error {
	entries, err := os.ReadDir(f.dir)
	if err != nil {
		if err := os.MkdirAll(f.dir, 0o700); err != nil {
			return err
		}
	}
	intact := make(map[string]bool, len(entries))
	for _, entry := range entries {
		if f.links[entry.Name()] != "" && entry.Type() == fs.ModeSymlink {
			intact[entry.Name()] = true
		} else if err := os.RemoveAll(filepath.Join(f.dir, entry.Name())); err != nil {
			return err
		}
	}
	for name, target := range f.links {
		if !intact[name] {
			if err := link(target, filepath.Join(f.dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// outputFile returns the first output file that the program has made, if any.
func (f *workFolder) outputFile() (path string, size solvers.Bytes) {
	for _, name := range f.outputs {
		path := filepath.Join(f.dir, name)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path, solvers.Bytes(info.Size())
		}
	}
	return "", 0
}

// removeScratch deletes all that the runs left, read-only folders included. It
// follows no link, so the user's own folders are untouched.
func removeScratch(scratch string) {
	_ = filepath.WalkDir(scratch, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // before the walk reads it
		}
		return nil
	})
	_ = os.RemoveAll(scratch) // the verdicts stand either way
}
