//go:build linux

package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"
)

// These tests change a broker under programs that are running.

var subscribers = strings.ReplaceAll(twoUsers, "publish", "subscribe")

func TestAWorkerWhoseSubscriptionIsRevokedSaysSoAndRecovers(t *testing.T) {
	t.Parallel()
	puzzles := smallPuzzles(t, 1, 3)
	for _, subject := range []string{"_INBOX_worker.>", "puzzles.workers", "puzzles.notices.*", "puzzles.>"} {
		t.Run(subject, func(t *testing.T) {
			t.Parallel()
			broker := startConfigured(t, withStore(t, "")+subscribers)
			worker := startWorker(t, broker.env().with(asWorker...).with(withMetrics))
			submitter := broker.env().with(asSubmitter...)
			broker.edit("worker.denied", subject)
			worker.awaitNotReady("Permissions Violation for Subscription")
			worker.await("cannot work")
			patient := startSubmit(t, submitter, "--json", puzzles.folder(t))
			broker.edit(subject, "worker.denied")
			patient.expectSolved(puzzles)
			worker.expectSaidOnce("Permissions Violation for Subscription")

			// These need the roll call and the notices.
			id := detachBatch(t, submitter, puzzles.folder(t))
			if said := startSubmit(t, submitter, "delete", id).expectExit(0).stderr.String(); said != "" {
				t.Errorf("delete says %q", said)
			}
		})
	}
}

func TestAWorkerThatMayNotTakeRequestsServesTheQueueAndLaterThem(t *testing.T) {
	t.Parallel()
	broker, puzzles := startConfigured(t, withStore(t, "")+subscribers), smallPuzzles(t, 1, 3)
	broker.edit("worker.denied", "puzzles.solve.*")
	worker := startWorker(t, broker.env().with(asWorker...).with(withMetrics))
	worker.await("Permissions Violation for Subscription")
	startSubmit(t, broker.env().with(asSubmitter...), "--json", puzzles.folder(t)).expectSolved(puzzles)
	if page := worker.readiness(); page.code != http.StatusOK {
		t.Errorf("the worker is not ready: %s", page.body)
	}
	broker.edit("puzzles.solve.*", "worker.denied")
	conn := newOperator(t, env{"NATS_URL=" + strings.Replace(broker.url, "//", "//submitter:s@", 1)}).js.Conn()
	eventually(t, "a request is answered", func() bool {
		_, err := conn.Request("puzzles.solve.auto", darkSquare(18), time.Second)
		return err == nil
	})
}

func TestALoginThatIsRefusedMidwayIsNamed(t *testing.T) {
	t.Parallel()
	broker, path := startConfigured(t, withStore(t, "")+twoUsers), smallPuzzles(t, 1, 3).folder(t)
	worker := startWorker(t, broker.env().with(asWorker...).with(withMetrics))
	broker.edit("password: w", "password: changed")
	worker.awaitNotReady("refuses the login.*authorization violation")

	submit := startSubmit(t, broker.env().with(asSubmitter...), "--patience=5s", path)
	submit.await("waiting: no worker")
	broker.edit("password: s", "password: other")
	submit.expectGivesUp("refuses the login.*authorization violation.*NATS_PASSWORD")

	broker.edit("password: changed", "password: w")
	worker.awaitReady()
}

func TestDetachEndsAtItsPatienceThoughAPipeStaysOpen(t *testing.T) {
	t.Parallel()
	broker := startJetStream(t)
	queue := newOperator(t, broker.env())
	cmd := command(broker.env(), "submit", "--detach", "--patience=1s", "/dev/fd/3", "/dev/fd/4")
	var pipes [2]*os.File
	for i := range pipes {
		read, write, err := os.Pipe()
		must(t, err)
		defer read.Close()
		defer write.Close()
		cmd.ExtraFiles, pipes[i] = append(cmd.ExtraFiles, read), write
	}
	submit := start(t, cmd)
	eventually(t, "the batch is open", func() bool { return queue.stream("PUZZLES_BATCHES").State.Msgs > 0 })
	broker.kill()
	_, err := pipes[0].Write(darkSquare(18))
	must(t, err)
	must(t, pipes[0].Close())
	submit.expectExit(3).await("gave up waiting after 1s: the broker does not answer")
}

func TestStatusNamesAPausedConsumer(t *testing.T) {
	t.Parallel()
	broker, puzzles := startJetStream(t), smallPuzzles(t, 1, 3)
	worker := startWorker(t, broker.env().with("PUZZLEQ_RETENTION=1s")) // so that it sweeps often
	_, err := newOperator(t, broker.env()).js.PauseConsumer(t.Context(), jobsStream, "detached", time.Now().Add(time.Hour))
	must(t, err)
	detachBatch(t, broker.env(), puzzles.folder(t))
	const paused = "the consumer detached is paused until"
	worker.await(paused)
	startSubmit(t, broker.env(), "status").expectExit(0).await(paused)
}
