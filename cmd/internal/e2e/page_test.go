//go:build unix

package e2e

import (
	"cmp"
	"encoding/base64"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"puzzleq/jobs"
)

// A visit is a request for the status page.
type visit struct{ method, path, host, authorization string }

func (v visit) to(tb testing.TB, page string) httpPage {
	tb.Helper()
	request, err := http.NewRequest(v.method, page+v.path, nil)
	must(tb, err)
	request.Host = cmp.Or(v.host, request.Host)
	request.Header.Set("Authorization", v.authorization)
	response, err := http.DefaultClient.Do(request)
	must(tb, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(tb, err)
	return httpPage{response.StatusCode, string(body)}
}

func TestPageAdmitsOnlyItsOwnVisitors(t *testing.T) {
	t.Parallel()
	settings := startJetStream(t).env()
	newOperator(t, settings)
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		startSubmit(t, settings, "status", "--serve", address).expectExit(2).await("needs a password; set PUZZLEQ_STATUS_PASSWORD")
	}

	server, open := servePage(t, settings)
	_, locked := servePage(t, settings.with("PUZZLEQ_STATUS_PASSWORD=sesame"))
	basic := func(login string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(login)) }
	for _, path := range []string{"/", "/metrics", "/batches", "/workers", "/live.js"} {
		for _, c := range []struct {
			page string
			visit
			want int
		}{
			{open, visit{}, 200},
			{open, visit{host: "LocalHost:1"}, 200},
			{open, visit{host: "[::1]:1"}, 200},
			{open, visit{host: "example.com"}, 403},
			{open, visit{host: "localhost.example.com"}, 403},
			{open, visit{host: "127.0.0.1.example.com:80"}, 403},
			{open, visit{method: http.MethodPost}, 405},
			{locked, visit{}, 401},
			{locked, visit{authorization: basic("sesame:")}, 401},
			{locked, visit{authorization: "Bearer sesam"}, 401},
			{locked, visit{authorization: "sesame"}, 401},
			{locked, visit{authorization: basic("anyone:sesame")}, 200},
			{locked, visit{authorization: "Bearer sesame"}, 200},
			{locked, visit{authorization: "Bearer sesame", host: "example.com"}, 403},
		} {
			c.path = path
			if got := c.to(t, c.page); got.code != c.want {
				t.Errorf("%+v gave %v", c, got)
			}
		}
	}
	startSubmit(t, settings, "status", "--serve", strings.TrimPrefix(open, "http://")).expectExit(2).await("needs a free address")
	server.send(syscall.SIGTERM).expectExit(0)
}

func TestPageMetricsHaveNoNamesAndAreNeverOld(t *testing.T) {
	t.Parallel()
	broker := startJetStream(t)
	startSubmit(t, broker.env(), "--detach", "--label=secret", smallPuzzles(t, 1, 7).tarGz(t)).expectExit(0)
	_, page := servePage(t, broker.env())
	read := func() httpPage { return visit{path: "/metrics"}.to(t, page) }
	metrics := read().body
	expectMatches(t, metrics, `^puzzleq_fleet_backlog_puzzles 7$`, `^puzzleq_fleet_workers 0$`, `^puzzleq_fleet_active_batches 1$`)
	if strings.Count(metrics, "{") != strings.Count(metrics, `{store="`) || strings.Contains(metrics, "secret") {
		t.Errorf("the metrics have names:\n%s", metrics)
	}
	broker.kill()
	awaitReading(t, read, func(p httpPage) bool { return p.code == http.StatusServiceUnavailable })
}

// Two servers run side by side, and the broker counts what each sends it.
func TestTenPagesCostTheBrokerNoMoreThanOne(t *testing.T) {
	t.Parallel()
	d := deploySingle(t)
	monitor := d.servers[0].await(`Starting http monitor on (\S+)`)[1]
	paths := []string{"/", "/batches", "/workers", "/metrics"}
	for range 6 {
		paths = append(paths, "/batches/"+detachBatch(t, d.as("submitter"), smallPuzzles(t, 1, 2).tarGz(t)))
	}
	_, one := servePage(t, d.as("submitter"))
	_, ten := servePage(t, d.as("submitter"))
	sent := func() (byOne, byTen int) {
		var connz struct {
			Connections []struct { // the oldest first
				Sent int `json:"in_msgs"`
			} `json:"connections"`
		}
		must(t, json.Unmarshal([]byte(fetchPage(t, monitor+"/connz").body), &connz))
		return connz.Connections[0].Sent, connz.Connections[1].Sent
	}
	before := d.status().Stores

	// Four polls, each of the queue and of one batch. The first server is ahead
	// by less than a poll.
	const perPoll, polls = 18, 4
	startOne, startTen := sent()
	var byOne, byTen, visits int
	for ; byOne < polls*perPoll; time.Sleep(50 * time.Millisecond) {
		visit{path: paths[9]}.to(t, one)
		for _, path := range paths {
			if visits++; (visit{path: path}).to(t, ten).code != http.StatusOK {
				t.Fatalf("%s failed", path)
			}
		}
		byOne, byTen = sent()
		byOne, byTen = byOne-startOne, byTen-startTen
	}
	t.Logf("%d messages for one page, and %d for %d visits to ten", byOne, byTen, visits)
	if byTen > byOne+perPoll || visits < 10*polls {
		t.Error("the visits reach the broker")
	}
	if after := d.status().Stores; !slices.Equal(before, after) {
		t.Errorf("looking changed the stores from %v to %v", before, after)
	}
	d.expectNoDenials()
}

func TestPageListsManyBatchesInParts(t *testing.T) {
	t.Parallel()
	broker := startJetStream(t)
	detachMany(t, broker, 120, []byte("1 1\n1\n"))
	_, page := servePage(t, broker.env())
	for path, want := range map[string]struct {
		rows int
		text string
	}{
		"/":                        {8, "see all 120"},
		"/batches":                 {50, "1–50 of 120"},
		"/batches?page=3":          {20, "101–120 of 120"},
		"/batches?page=9999":       {20, "101–120 of 120"},
		"/batches?page=-1":         {50, `href="?page=2&amp;q="`},
		"/batches?q=QUEUED+run-11": {11, "1–11 of 11"},
		"/batches?q=%22%3E%3Cb%3E": {0, `value="&#34;&gt;&lt;b&gt;"`},
		"/batches/unknown":         {0, "No such batch"},
	} {
		body := visit{path: path}.to(t, page).body
		if rows := strings.Count(body, `<a href="/batches/`); rows != want.rows || !strings.Contains(body, want.text) {
			t.Errorf("%s has %d rows, want %+v:\n%s", path, rows, want, body)
		}
	}
}

// detachMany sends batches of one puzzle, labelled run-0 and so on.
func detachMany(tb testing.TB, broker server, count int, puzzle []byte) {
	tb.Helper()
	client := jobs.NewClient(openQueue(tb, broker), jobs.ClientConfig{})
	for i := range count {
		_, err := client.Detach(tb.Context(), jobs.Batch{Label: fmt.Sprint("run-", i)}, func(yield func(jobs.Job, error) bool) {
			yield(jobs.Job{Name: "1.in", Input: puzzle}, nil)
		})
		must(tb, err)
	}
}
