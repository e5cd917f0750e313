package config

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startServer(t *testing.T, configure func(*server.Options)) *server.Server {
	t.Helper()
	opts := &server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true}
	if configure != nil {
		configure(opts)
	}
	srv, err := server.NewServer(opts)
	must(t, err)
	srv.Start()
	t.Cleanup(srv.Shutdown)
	if !srv.ReadyForConnections(time.Minute) {
		t.Fatal("the server did not start")
	}
	return srv
}

// load reads settings from these variables alone, each as NAME=value.
func load(t *testing.T, variables ...string) NATS {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "NATS_") {
			t.Setenv(name, "") // to restore it afterwards
			must(t, os.Unsetenv(name))
		}
	}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	var settings struct{ NATS NATS }
	must(t, Read(&settings))
	must(t, settings.NATS.Resolve())
	return settings.NATS
}

func TestJetStreamIsFoundByVariableOrContext(t *testing.T) {
	url := startServer(t, func(opts *server.Options) {
		opts.JetStream, opts.StoreDir, opts.JetStreamDomain = true, t.TempDir(), "hub"
	}).ClientURL()
	context := func(key, value string) string {
		file := filepath.Join(t.TempDir(), "work.json")
		must(t, os.WriteFile(file, fmt.Appendf(nil, `{"url": %q, %q: %q}`, url, key, value), 0o600))
		return "NATS_CONTEXT=" + file
	}
	for _, variables := range [][]string{
		{"NATS_URL=" + url, "NATS_JS_DOMAIN=hub"},
		{"NATS_URL=" + url, "NATS_JS_API_PREFIX=$JS.hub.API"},
		{context("jetstream_domain", "hub")},
		{context("jetstream_api_prefix", "$JS.hub.API")},
		{context("jetstream_api_prefix", "other"), "NATS_JS_DOMAIN=hub"},
	} {
		settings := load(t, variables...)
		conn, err := settings.Connect(Worker)
		must(t, err)
		t.Cleanup(conn.Close)
		js, err := jetstream.NewWithDomain(conn, settings.Domain)
		if settings.APIPrefix != "" {
			js, err = jetstream.NewWithAPIPrefix(conn, settings.APIPrefix)
		}
		must(t, err)
		if _, err := js.AccountInfo(t.Context()); err != nil {
			t.Errorf("with %q: %v", variables, err)
		}
	}
}

func TestASocksProxyResolvesAndReachesTheBroker(t *testing.T) {
	srv, asked := startServer(t, nil), make(chan string, 1)
	socks := serve(t, func(client net.Conn) {
		// A greeting with one method, and then a request for a host of nine letters.
		greeting, request := make([]byte, 3), make([]byte, 5+len("localhost")+2)
		_, err1 := io.ReadFull(client, greeting)
		_, err2 := client.Write([]byte{5, 0})
		_, err3 := io.ReadFull(client, request)
		_, err4 := client.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
		if errors.Join(err1, err2, err3, err4) == nil {
			asked <- string(request[5 : len(request)-2])
			(&link{rate: 1 << 30}).relay(t, client, srv)
		}
	})
	url := strings.Replace(srv.ClientURL(), "127.0.0.1", "localhost", 1)
	conn, err := load(t, "NATS_URL="+url, "NATS_SOCKS_PROXY=socks5://"+socks).Connect(Submitter)
	must(t, err)
	defer conn.Close()
	if len(asked) == 0 || <-asked != "localhost" {
		t.Error("the proxy was not asked for the broker by name")
	}
}
