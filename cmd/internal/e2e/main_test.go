package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"testing"
)

// binDir holds submit, worker and nats-server, built from this checkout.
var binDir string

// minParallel is the least default of -parallel. Most tests spend their time
// waiting for a lease or for --patience, so one for each core leaves cores idle.
const minParallel = 4

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", strconv.Itoa(max(runtime.GOMAXPROCS(0), minParallel))) // the command line is parsed later
	os.Exit(buildAndRun(m))
}

func buildAndRun(m *testing.M) int {
	var err error
	if binDir, err = os.MkdirTemp("", "puzzleq-bin-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(binDir)
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", binDir,
		"puzzleq/cmd/submit", "puzzleq/cmd/worker", "github.com/nats-io/nats-server/v2")
	if output, err := build.CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "building the programs: %v\n%s", err, output)
		return 1
	}
	return m.Run()
}
