//go:build linux

package e2e

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sys/unix"
)

// A configured server runs on a config file that a test can change.
type configured struct {
	server
	file string
}

// startConfigured starts a server that can restart on its port.
func startConfigured(t *testing.T, config string) *configured {
	t.Helper()
	file := writeTemp(t, "server.conf", []byte(config))
	return &configured{startServer(t, "-c", file, "-p", freePorts(t, 1)[0]), file}
}

// withStore is the config of a JetStream with more settings.
func withStore(t *testing.T, more string) string {
	t.Helper()
	return fmt.Sprintf("jetstream { store_dir: %q, %s }\n", t.TempDir(), more)
}

// edit replaces text in the config, and returns once the server has reloaded it.
func (c *configured) edit(from, to string) {
	c.tb.Helper()
	const reloaded = "Reloaded server configuration"
	config, err := os.ReadFile(c.file)
	must(c.tb, err)
	must(c.tb, os.WriteFile(c.file, []byte(strings.Replace(string(config), from, to, 1)), 0o666))
	before := strings.Count(c.stderr.String(), reloaded)
	c.send(syscall.SIGHUP).await(fmt.Sprintf("(?s)(%s.*){%d}", reloaded, before+1))
}

func (p *process) readiness() httpPage {
	p.tb.Helper()
	return fetchPage(p.tb, p.await(`"address":"([^"]+)"`)[1]+"/readyz")
}

// awaitNotReady waits for a worker withMetrics to give a reason at /readyz.
func (p *process) awaitNotReady(reason string) {
	p.tb.Helper()
	awaitReading(p.tb, p.readiness, func(page httpPage) bool {
		return page.code == http.StatusServiceUnavailable && regexp.MustCompile(reason).MatchString(page.body)
	})
}

func (p *process) awaitReady() {
	p.tb.Helper()
	awaitReading(p.tb, p.readiness, func(page httpPage) bool { return page.code == http.StatusOK })
}

// expectSaidOnce waits for a worker to recover, and checks that it gave the
// reason once, beside the server's own notice of a denial.
func (p *process) expectSaidOnce(reason string) {
	p.tb.Helper()
	p.awaitReady()
	p.await("working again")
	log := strings.Replace(p.stderr.String(), `"level":"warn","error":"nats: permissions violation`, "", 1)
	warnings := regexp.MustCompile(`"level":"(warn|error)".*`).FindAllString(log, -1)
	if len(warnings) != 1 || !regexp.MustCompile(reason).MatchString(warnings[0]) {
		p.tb.Errorf("want one warning, of %q:\n%s", reason, &p.stderr)
	}
}

// expectGivesUp checks that a submit says why it waits, and then why it ends.
func (p *process) expectGivesUp(reason string) {
	p.tb.Helper()
	p.expectExit(3).await("gave up waiting after.*" + reason)
	p.await("waiting: .*" + reason)
}

const impatient = "--patience=3s"

func TestAFrozenServerIsNamedAndOutlasted(t *testing.T) {
	parallelIfQuick(t)
	broker, puzzles := startJetStream(t), smallPuzzles(t, 1, 10)
	worker := startWorker(t, broker.env().with(withMetrics))
	other := broker.env().with("PUZZLEQ_NAMESPACE=other")
	scripted := startScriptedWorker(t, other)
	waiting := startSubmit(t, other, "--patience=9s", puzzles.withDirective(directiveHang, 0, 1).folder(t))
	scripted.await("(?s)began hang.*began hang")
	// The freeze catches this one in a write that is larger than its socket takes.
	queue := newOperator(t, other)
	upload := startSubmit(t, other, "--detach", "--patience=9s", manyLargeFiles(t, 2e6))
	eventually(t, "the upload is at full speed", func() bool { return queue.stream("OTHER_INPUTS").State.Bytes > 30e6 })

	broker.send(syscall.SIGSTOP)
	worker.awaitNotReady("does not answer")
	for _, submit := range []*process{waiting, upload} {
		submit.await("waiting: the broker does not answer")
	}
	for _, submit := range []*process{waiting, upload} {
		submit.expectGivesUp("the broker does not answer")
	}
	broker.send(syscall.SIGCONT)
	worker.awaitReady()
	startSubmit(t, broker.env(), "--json", puzzles.folder(t)).expectSolved(puzzles)
}

// darkSquare is a Lights Out board of about size bytes, with nothing to press.
func darkSquare(size int) []byte {
	side := int(math.Sqrt(float64(size / 2)))
	return fmt.Appendf(nil, "%d %d\n%s", side, side, strings.Repeat(strings.Repeat("0 ", side-1)+"0\n", side))
}

// manyLargeFiles returns a folder that is too large for a test to see it all sent.
func manyLargeFiles(t *testing.T, size int) string {
	t.Helper()
	return copies(t, darkSquare(size), 1000)
}

const twoUsers = `authorization { users: [
	{user: submitter, password: s, permissions: {publish: {deny: ["submitter.denied"]}}}
	{user: worker, password: w, permissions: {publish: {deny: ["worker.denied"]}}}
]}`

var (
	asSubmitter = env{"NATS_USER=submitter", "NATS_PASSWORD=s"}
	asWorker    = env{"NATS_USER=worker", "NATS_PASSWORD=w"}
)

func TestASubmitterThatIsDeniedMidwayEndsAtOnce(t *testing.T) {
	t.Parallel()
	for _, subject := range []string{"puzzles.jobs.>", "puzzles.inputs.>", "puzzles.batches.*"} {
		t.Run(subject, func(t *testing.T) {
			t.Parallel()
			broker := startConfigured(t, withStore(t, "")+twoUsers)
			worker := startWorker(t, broker.env().with(asWorker...).with(withMetrics))
			link := broker.behind(t, linkSpec{mbits: 2})
			submit := startSubmit(t, link.env().with(asSubmitter...), "--patience=1h", manyLargeFiles(t, 300e3))
			eventually(t, "the batch is under way", func() bool { return worker.metric("puzzleq_puzzles_total") > 0 })
			broker.edit("submitter.denied", subject)
			submit.expectExit(3).await(`lacks a permission.*Violation for Publish to "` + regexp.QuoteMeta(subject[:len(subject)-1]))
		})
	}
}

func TestAWorkerThatIsDeniedMidwaySaysSoAndRecovers(t *testing.T) {
	t.Parallel()
	puzzles := append(smallPuzzles(t, 1, 3), pressedEverywhere(400))
	for _, subject := range []string{"puzzles.results.*", "puzzles.outputs.>", "$JS.API.DIRECT.GET.PUZZLES_INPUTS.>", "$JS.API.CONSUMER.MSG.NEXT.>"} {
		t.Run(subject, func(t *testing.T) {
			t.Parallel()
			broker, path := startConfigured(t, withStore(t, "")+twoUsers), puzzles.folder(t)
			worker := startWorker(t, broker.env().with(asWorker...).with(withMetrics))
			submitter := broker.env().with(asSubmitter...)
			startSubmit(t, submitter, "--json", path).expectSolved(puzzles)
			broker.edit("worker.denied", subject)
			if strings.Contains(subject, "NEXT") {
				worker.awaitNotReady("Permissions Violation") // until then, a pull is still open
			}
			patient := startSubmit(t, submitter, "--json", path)
			worker.awaitNotReady("Permissions Violation")
			startSubmit(t, submitter, impatient, path).expectGivesUp("cannot work.*Permissions Violation")
			broker.edit(subject, "worker.denied")
			patient.expectSolved(puzzles)
			worker.expectSaidOnce("Permissions Violation")
		})
	}
}

func TestAWorkerThatMayNotAcknowledgeSaysSo(t *testing.T) {
	t.Parallel()
	broker, puzzles := startConfigured(t, withStore(t, "")+twoUsers), smallPuzzles(t, 1, 3)
	worker := startWorker(t, broker.env().with(asWorker...).with(withMetrics))
	broker.edit("worker.denied", "$JS.ACK.>")
	startSubmit(t, broker.env().with(asSubmitter...), "--detach", puzzles.folder(t)).expectExit(0)
	worker.awaitNotReady(`Permissions Violation.*\$JS.ACK`)
	broker.edit("$JS.ACK.>", "worker.denied")
	worker.expectSaidOnce("Permissions Violation")
}

// fill has another stream take all the room that is left.
func (o operator) fill() (free func()) {
	o.t.Helper()
	_, err := o.js.CreateStream(o.t.Context(), jetstream.StreamConfig{Name: "other"})
	must(o.t, err)
	for size := 512 << 10; size > 0; {
		if _, err := o.js.Publish(o.t.Context(), "other", make([]byte, size)); err != nil {
			size /= 8
		}
	}
	return func() { must(o.t, o.js.DeleteStream(o.t.Context(), "other")) }
}

func TestAFullAccountOrServerIsNamedAndOutlasted(t *testing.T) {
	t.Parallel()
	for reason, config := range map[string]string{
		"resource limits exceeded for account": withStore(t, "") + limitedAccount("max_file: 32MB"),
		"insufficient resources":               withStore(t, "max_file_store: 32MB"),
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			settings, puzzles := startConfigured(t, config).env(), smallPuzzles(t, 1, 10)
			path, queue := puzzles.folder(t), prepareQueue(t, settings, 5*time.Second)
			batch := detachBatch(t, settings, path)
			free := queue.fill()

			worker := startWorker(t, settings.with(withMetrics))
			submits := []*process{
				startSubmit(t, settings, impatient, path),
				startSubmit(t, settings, impatient, corpus{pressedEverywhere(600)}.folder(t)),
				startSubmit(t, settings, impatient, "--detach", path),
				startSubmit(t, settings, "wait", impatient, batch),
			}
			patient := startSubmit(t, settings, "--json", path)
			worker.awaitNotReady(reason)
			for _, submit := range submits {
				submit.expectGivesUp(reason)
			}
			free()
			patient.expectSolved(puzzles)
			startSubmit(t, settings, "wait", "--json", batch).expectSolved(puzzles)
			worker.expectSaidOnce(reason)
		})
	}
}

func TestAFullBatchStoreEmptiesAgain(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"expiry", "delete"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			settings, puzzles := startJetStream(t).env(), smallPuzzles(t, 1, 3)
			path, queue := puzzles.folder(t), newOperator(t, settings)
			batches := []string{detachBatch(t, settings, path), detachBatch(t, settings, path), detachBatch(t, settings, path)}
			info := queue.stream("PUZZLES_BATCHES")
			info.Config.MaxBytes = int64(info.State.Bytes)
			_, err := queue.js.UpdateStream(t.Context(), info.Config)
			must(t, err)

			startSubmit(t, settings, impatient, "--detach", path).expectGivesUp("PUZZLES_BATCHES.*maximum bytes exceeded")
			if how == "expiry" {
				startWorker(t, settings.with("PUZZLEQ_RETENTION=1s"))
			} else {
				startWorker(t, settings)
				startSubmit(t, settings, "--json", path).expectSolved(puzzles)
				startSubmit(t, settings, impatient, "--detach", path).expectGivesUp("raise max_bytes .* PUZZLES_BATCHES")
				for _, batch := range batches {
					startSubmit(t, settings, "delete", batch).expectExit(0)
				}
			}
			eventually(t, "the records are gone", func() bool { return queue.stream("PUZZLES_BATCHES").State.Msgs == 0 })
			detachBatch(t, settings, path)
		})
	}
}

// The kernel's limit on a file's size stands for a full disk, and needs no root.
func TestAFullDiskUnderTheHostedBrokerIsNamedAndOutlasted(t *testing.T) {
	t.Parallel()
	host, settings := startHost(t, env{withMetrics})
	limitFiles := func(size uint64) {
		must(t, unix.Prlimit(host.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
	}
	large, small := corpus{pressedEverywhere(1000)}, smallPuzzles(t, 1, 10)
	batch := detachBatch(t, settings, small.folder(t))
	limitFiles(1 << 20)
	patient := startSubmit(t, settings, "--json", large.folder(t))
	host.awaitNotReady("file too large")
	startSubmit(t, settings, impatient, large.folder(t)).expectGivesUp("file too large")
	limitFiles(unix.RLIM_INFINITY)
	host.awaitReady()
	patient.expectSolved(large)
	startSubmit(t, settings, "wait", "--json", batch).expectSolved(small)
}
