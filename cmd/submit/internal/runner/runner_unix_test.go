//go:build unix

package runner

import (
	"context"
	"os"
	"testing"
	"time"

	"puzzleq/jobs"
	"puzzleq/solvers"
)

func TestAReadOnlyFolderOfTheProgramIsDeletedToo(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can delete from any folder")
	}
	temp := t.TempDir()
	t.Chdir(t.TempDir())
	t.Setenv("TMPDIR", temp)
	r, err := New(Config{
		Command: "mkdir -p a/b/c && chmod 0 a/b && chmod 500 a", TimeLimit: time.Minute, Parallel: 1,
		Check: func(context.Context, []byte, []byte) solvers.Outcome { return solvers.Outcome{Status: solvers.Correct} },
	})
	if err != nil {
		t.Fatal(err)
	}
	err = r.Run(t.Context(), t.Context(), jobs.Of(jobs.Job{}, jobs.Job{}), func(result jobs.Result) {
		if result.Status != solvers.Correct {
			t.Errorf("run %d is %s: %s", result.Index, result.Status, result.Reason)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("the temporary folder holds %v, error %v", left, err)
	}
}
