package main

import (
	"errors"
	"os"
	"path/filepath"

	"puzzleq/cmd/internal/config"
)

type settings struct {
	NATS    config.NATS
	Puzzleq struct {
		config.Shared
		Cache          string `desc:"the folder that keeps slow results, or off (puzzleq in the user's cache directory)"`
		StatusPassword string `split_words:"true" desc:"what status --serve asks its visitors for; it needs one beyond loopback"`
	}
	GitHub struct {
		Actions   string `desc:"if true, problems become annotations on their files"`
		Workspace string `desc:"the folder that paths in annotations and JUnit reports start from (the working folder)"`
	}
}

func defaultSettings() (s settings) {
	s.Puzzleq.Shared = config.DefaultShared()
	return s
}

func loadSettings() (settings, error) {
	s := defaultSettings()
	if err := config.Read(&s); err != nil {
		return s, err
	}
	err := errors.Join(s.NATS.Resolve(), s.Puzzleq.Validate())
	return s, err
}

func (s settings) onGitHub() bool { return s.GitHub.Actions == "true" }

// cacheDir is empty if there is to be no cache.
func (s settings) cacheDir() string {
	switch s.Puzzleq.Cache {
	case "off":
		return ""
	case "":
		if dir, err := os.UserCacheDir(); err == nil {
			return filepath.Join(dir, "puzzleq")
		}
	}
	return s.Puzzleq.Cache
}
