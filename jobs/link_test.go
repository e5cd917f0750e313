package jobs

import (
	"bytes"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
)

// A pingCutter dials connections, and once armed closes one in place of sending
// its next ping.
type pingCutter struct{ armed atomic.Bool }

func (c *pingCutter) Dial(network, address string) (net.Conn, error) {
	conn, err := net.Dial(network, address)
	return cuttableConn{conn, c}, err
}

type cuttableConn struct {
	net.Conn
	cutter *pingCutter
}

func (c cuttableConn) Write(data []byte) (int, error) {
	if bytes.HasSuffix(data, []byte("PING\r\n")) && c.cutter.armed.Swap(false) {
		return len(data), c.Close()
	}
	return c.Conn.Write(data)
}

func TestAWorkerStartsThoughAReconnectionCutsOffItsPing(t *testing.T) {
	f := newFixture(t)
	cutter := &pingCutter{}
	conn := f.connect(nats.SetCustomDialer(cutter))
	queue := get(Open(f.ctx, conn, Config{}))(t)
	cutter.armed.Store(true)
	worker := get(StartWorker(f.ctx, queue, WorkerConfig{Handler: f.handle}))(t)
	worker.Halt()
	must(t, worker.Wait())
	if reconnects := conn.Stats().Reconnects; reconnects != 1 {
		t.Errorf("it reconnected %d times", reconnects)
	}
}

func TestResultsStoredWhileAFeedCatchesUpCrossTheLinkOnce(t *testing.T) {
	f := newFixture(t)
	reader := f.open().store
	feed := reader.Feed("b")
	defer feed.Close()
	must(t, feed.Listen())
	must(t, reader.Conn.Flush())

	const size = 150_000 // two fill a read
	stored, read := 0, 0
	store := func(count, size int) {
		for range count {
			must(t, f.queue.store.PublishResults(f.ctx, "b", failures(stored, 1, strings.Repeat("x", size))))
			stored++
		}
	}
	readMore := func() {
		for _, message := range get(feed.Next(f.ctx, time.Hour))(t) {
			if read++; message.Sequence != uint64(read) {
				t.Fatalf("message %d came in place of %d", message.Sequence, read)
			}
		}
	}
	store(1, 1) // after a small message, the feed subscribes to many
	readMore()
	store(4, size)
	if readMore(); read == stored {
		t.Fatal("one read took the whole backlog")
	}
	store(4, size)
	for read < stored {
		readMore()
	}
	must(t, reader.Conn.Flush())
	if crossed := reader.Conn.Stats().InBytes / size; crossed != 8 {
		t.Errorf("8 large messages were stored, and %d crossed the link", crossed)
	}
}
