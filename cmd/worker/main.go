// Command worker solves the puzzles that submit sends, until it is told to stop.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"puzzleq/cmd/internal/config"
	"puzzleq/jobs/child"
)

// The exit codes of failures, as in submit.
const (
	exitUsage  = 2
	exitBroker = 3
)

// A brokerError is a failure to reach or use the broker, rather than a wrong
// setting.
type brokerError struct{ error }

const description = `Solves the puzzles that submit sends, until SIGTERM or Ctrl-C. It then returns the puzzles that it has not started, lets the rest run for PUZZLEQ_GRACE or until a second signal, and exits 0.

With no NATS_URL it also hosts the broker, and prints the NATS_URL for others to use.

Examples:

  worker
  NATS_URL=nats://127.0.0.1:4222 worker
  PUZZLEQ_HTTP=127.0.0.1:9090 PUZZLEQ_MEMORY=2GiB worker`

func main() {
	if isChild := parseFlags(); isChild {
		if child.Serve(config.Handler()) != nil {
			os.Exit(exitUsage)
		}
		return
	}
	config.PaceCollector()
	stopping, halting := watchSignals()

	settings, err := loadSettings()
	log := newLogger(os.Stderr, settings.Puzzleq.LogLevel)
	if err == nil {
		err = run(stopping, halting, settings, log)
	}
	if err == nil {
		return
	}
	log.Error().Msg(err.Error())
	if _, ok := errors.AsType[brokerError](err); ok {
		os.Exit(exitBroker)
	}
	os.Exit(exitUsage)
}

// watchSignals returns contexts that end at the first and the second signal to
// stop. A third kills.
func watchSignals() (stopping, halting context.Context) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	stopping, stop := context.WithCancel(context.Background())
	halting, halt := context.WithCancel(context.Background())
	go func() {
		for _, cancel := range []context.CancelFunc{stop, halt} {
			<-signals
			cancel()
		}
		signal.Stop(signals)
	}()
	return stopping, halting
}

func parseFlags() (isChild bool) {
	var flags struct {
		Version kong.VersionFlag `help:"Print the version."`
		Child   bool             `hidden:""` // see childCommand
	}
	kong.Parse(&flags,
		kong.Name("worker"),
		kong.Description(description),
		kong.Vars{"version": "worker " + config.Version()},
		kong.Exit(func(code int) { os.Exit(min(code, exitUsage)) }),
		kong.Help(func(options kong.HelpOptions, ctx *kong.Context) error {
			if err := kong.DefaultHelpPrinter(options, ctx); err != nil {
				return err
			}
			return config.List(ctx.Stdout, defaultSettings())
		}),
	)
	return flags.Child
}
