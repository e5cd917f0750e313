package main

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```")
	link        = regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`) // a path and an anchor
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

// anchors names a page's headings as GitHub does.
func anchors(page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestEveryLinkInTheManualLeadsIntoTheArchive(t *testing.T) {
	files, err := gather(os.DirFS("../.."), "", 0, companions...)
	if err != nil {
		t.Fatal(err)
	}
	shipped, checked := map[string]string{}, 0
	for _, f := range files {
		shipped[f.name] = codeBlock.ReplaceAllString(string(f.content), "")
	}
	for name, page := range shipped {
		if path.Ext(name) != ".md" {
			continue
		}
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			target, anchor := name, match[2]
			if strings.Contains(match[1], "://") {
				continue
			} else if match[1] != "" {
				target = path.Join(path.Dir(name), match[1])
			}
			checked++
			if text, ok := shipped[target]; !ok {
				t.Errorf("%s links to %s, which is not in the archive", name, target)
			} else if anchor != "" && !slices.Contains(anchors(text), anchor) {
				t.Errorf("%s links to #%s, which is no heading of %s", name, anchor, target)
			}
		}
	}
	if checked == 0 {
		t.Error("no link was found")
	}
}
