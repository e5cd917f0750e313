package runner

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"puzzleq/solvers"
)

const (
	// A program may print baseOutput, and outputPerInput for each byte of its
	// input: one byte of a grid can take a line of twelve to press.
	baseOutput     = 16 * solvers.MiB
	outputPerInput = 16

	stderrTail   = 400                   // bytes that a reason quotes
	pollInterval = 20 * time.Millisecond // between looks at the output file's size

	// drainTime is how long a pipe may stay open after its process group has
	// ended. Only a process that left the group keeps it open.
	drainTime = time.Second
)

// An execution is one run of the program.
type execution struct {
	answer    []byte
	fault     error  // why there is no answer to judge
	file      string // the name of the answer's file; empty for standard output
	stderr    string
	elapsed   time.Duration
	cancelled bool
}

// withStderr adds the end of standard error, if there is any, to a reason.
func (e *execution) withStderr(reason string) string {
	if e.stderr == "" {
		return reason
	}
	return reason + "; standard error: " + e.stderr
}

// execute runs the program on one input, within its limits. The run is
// cancelled if ctx ends.
func (r *Runner) execute(ctx context.Context, folder *workFolder, input []byte) (*execution, error) {
	stdin, err := folder.prepare(input)
	if err != nil {
		return nil, fmt.Errorf("cannot prepare the program's folder: %w", err)
	}
	defer stdin.Close()

	limit := baseOutput + outputPerInput*solvers.Bytes(len(input))
	limited, kill := context.WithCancel(ctx)
	defer kill()

	var run execution
	var printed bytes.Buffer
	stdout, err := newPipe(func(from io.Reader) {
		if n, _ := printed.ReadFrom(io.LimitReader(from, int64(limit)+1)); n > int64(limit) {
			kill()
		}
	})
	if err != nil {
		return nil, err
	}
	defer stdout.close()
	stderr, err := newPipe(func(from io.Reader) { run.stderr = readTail(from) })
	if err != nil {
		return nil, err
	}
	defer stderr.close()

	started := time.Now()
	process, err := r.command.start(func(cmd *exec.Cmd) {
		cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = folder.dir, stdin, stdout.writer, stderr.writer
		cmd.Env = slices.DeleteFunc(cmd.Environ(), isLogin)
	})
	if err != nil {
		return nil, fmt.Errorf("cannot start the program: %w", err)
	}
	defer time.AfterFunc(r.TimeLimit, kill).Stop()
	exitErr := supervise(limited, process, func() {
		if _, size := folder.outputFile(); size > limit {
			kill()
		}
	})
	run.elapsed = time.Since(started)
	process.killGroup()
	stdout.drain()
	stderr.drain()

	path, size := folder.outputFile()
	switch {
	case ctx.Err() != nil:
		run.cancelled = true
	case max(size, solvers.Bytes(printed.Len())) > limit:
		run.fault = fmt.Errorf("the program wrote more than %s", limit)
	case run.elapsed >= r.TimeLimit:
		run.fault = fmt.Errorf("the program ran past the time limit of %s", r.TimeLimit)
	case exitErr != nil:
		run.fault = fmt.Errorf("the program ended with %w", exitErr)
	case path != "":
		run.file = filepath.Base(path)
		run.answer, run.fault = os.ReadFile(path)
	default:
		run.answer = printed.Bytes()
	}
	return &run, nil
}

// supervise waits for a process, and calls poll meanwhile. It kills the process
// if ctx ends.
func supervise(ctx context.Context, p *process, poll func()) error {
	exited := make(chan error)
	go func() { exited <- p.Wait() }()
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case err := <-exited:
			return err
		case <-ticker.C:
			poll()
		case <-ctx.Done():
			_ = p.Process.Kill() // it may have just exited
			return <-exited
		}
	}
}

// A pipe is read on a goroutine. Unlike the pipes of [exec.Cmd], it does not
// make Wait outlast the program when a child of that has it open too.
type pipe struct {
	reader, writer *os.File
	done           chan struct{}
}

func newPipe(read func(io.Reader)) (*pipe, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &pipe{reader, writer, make(chan struct{})}
	go func() {
		defer close(p.done)
		read(reader)
	}()
	return p, nil
}

// drain waits until all that was written has been read.
func (p *pipe) drain() {
	p.writer.Close()
	defer time.AfterFunc(drainTime, p.close).Stop()
	<-p.done
}

func (p *pipe) close() {
	p.writer.Close()
	p.reader.Close()
}

// readTail reads to the end, and returns the last of the text.
func readTail(r io.Reader) string {
	buffer, kept, cut := make([]byte, 10*stderrTail), 0, ""
	for {
		n, err := r.Read(buffer[kept:])
		if kept += n; kept > stderrTail {
			kept, cut = copy(buffer, buffer[kept-stderrTail:kept]), "..."
		}
		if err != nil {
			return cut + strings.TrimSpace(strings.ToValidUTF8(string(buffer[:kept]), "\uFFFD"))
		}
	}
}

// isLogin reports a variable that may hold a secret of ours. A program's standard
// error ends up in reports, and it has no use for them.
func isLogin(variable string) bool {
	return strings.HasPrefix(variable, "NATS_") || strings.HasPrefix(variable, "PUZZLEQ_STATUS_PASSWORD=")
}
