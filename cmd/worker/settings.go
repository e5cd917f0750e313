package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/term"

	"puzzleq/cmd/internal/config"
	"puzzleq/jobs"
)

type settings struct {
	NATS    config.NATS
	Puzzleq struct {
		config.Shared
		Grace     time.Duration `default:"25s" desc:"how long a stopping worker lets its running puzzles go on"`
		Retention time.Duration `desc:"how long a detached batch stays after it finishes"`
		Listen    string        `default:"127.0.0.1:4222" desc:"the hosted broker's address; beyond loopback it needs a token or password"`
		StoreDir  string        `split_words:"true" desc:"the hosted broker's folder (puzzleq in the user's state directory)"`
		HTTP      string        `desc:"address for /metrics, /healthz and /readyz (off)"`
		LogLevel  zerolog.Level `split_words:"true" default:"info" desc:"debug, info, warn or error"`
	}
}

func defaultSettings() (s settings) {
	s.Puzzleq.Shared, s.Puzzleq.Retention = config.DefaultShared(), jobs.DefaultRetention
	return s
}

func loadSettings() (settings, error) {
	s := defaultSettings()
	switch err := config.Read(&s); {
	case err != nil:
		return s, err
	case s.Puzzleq.Grace < 0:
		return s, errors.New("PUZZLEQ_GRACE cannot be negative")
	case s.Puzzleq.Retention <= 0:
		return s, errors.New("PUZZLEQ_RETENTION must be positive")
	}
	err := errors.Join(s.NATS.Resolve(), s.Puzzleq.Validate())
	return s, err
}

func (s settings) storeDir() (string, error) {
	if s.Puzzleq.StoreDir != "" {
		return s.Puzzleq.StoreDir, nil
	}
	dir, err := stateDir()
	if err != nil {
		return "", fmt.Errorf("set PUZZLEQ_STORE_DIR to a folder for the broker: %w", err)
	}
	return filepath.Join(dir, "puzzleq"), nil
}

func stateDir() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}

// newLogger writes for a person on a terminal, and JSON lines elsewhere.
func newLogger(out *os.File, level zerolog.Level) zerolog.Logger {
	log := zerolog.New(out)
	if term.IsTerminal(int(out.Fd())) {
		log = zerolog.New(zerolog.ConsoleWriter{Out: out, TimeFormat: time.TimeOnly})
	}
	return log.Level(min(level, zerolog.ErrorLevel)).With().Timestamp().Logger()
}
