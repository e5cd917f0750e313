package archive

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

var errUnsafeName = errors.New("the name is not a path inside its archive")

// In Shift JIS, GBK and Big5, a character's second byte can be a backslash.
// Where a separator would hide a file or make it a folder, it is taken for that.
var trailingBackslash = regexp.MustCompile(`([^[:ascii:]])\\([./\\]|$)`)

// cleanName turns a name as stored into UTF-8 with single forward slashes and
// no "." parts. A name that is not UTF-8 is read as code page 437, the zip
// format's default, which keeps different names different.
func cleanName(name string) string {
	if !utf8.ValidString(name) {
		name, _ = charmap.CodePage437.NewDecoder().String(name) // every byte has a character
	}
	if strings.Contains(name, `\`) {
		name = strings.ReplaceAll(trailingBackslash.ReplaceAllString(name, "$1¥$2"), `\`, "/")
	}
	if climbs(name) {
		return name
	}
	return path.Clean(name)
}

// isSafe reports whether a clean name stays below any folder it is joined to.
func isSafe(name string) bool {
	hasDrive := len(name) > 2 && isLetter(name[0]) && name[1:3] == ":/"
	return name != "." && name[0] != '/' && !hasDrive && !climbs(name) && strings.IndexByte(name, 0) < 0
}

func climbs(name string) bool {
	return strings.Contains(name, "..") && strings.Contains("/"+name+"/", "/../")
}

// compareNatural orders names as people do: 2 before 10, and a folder's files
// together.
func compareNatural(a, b string) int {
	same := 0
	for same < len(a) && same < len(b) && a[same] == b[same] {
		same++
	}
	same = len(trimNumber(a[:same]))
	x, y := a[same:], b[same:]
	for x != "" && y != "" {
		var order int
		if isDigit(x[0]) && isDigit(y[0]) {
			var m, n string
			m, x = cutNumber(x)
			n, y = cutNumber(y)
			order = cmp.Or(len(m)-len(n), strings.Compare(m, n))
		} else {
			order = cmp.Or(oneIf(x[0] != '/')-oneIf(y[0] != '/'), int(x[0])-int(y[0]))
			x, y = x[1:], y[1:]
		}
		if order != 0 {
			return order
		}
	}
	return cmp.Or(len(x)-len(y), strings.Compare(a, b))
}

// cutNumber returns the number that starts text, without leading zeros.
func cutNumber(text string) (number, rest string) {
	rest = strings.TrimLeftFunc(text, unicode.IsDigit)
	return strings.TrimLeft(text[:len(text)-len(rest)], "0"), rest
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || isUpper(c) }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

// trimNumber cuts a number such as 01 from the end of text.
func trimNumber(text string) string { return strings.TrimRightFunc(text, unicode.IsDigit) }

// cutSuffixFold is [strings.CutSuffix] in any letter case.
func cutSuffixFold(text, suffix string) (string, bool) {
	if start := len(text) - len(suffix); start >= 0 && strings.EqualFold(text[start:], suffix) {
		return text[:start], true
	}
	return text, false
}

// inCaseOf writes a lower-case word in the manner of a model: IN, In or in.
func inCaseOf(model, word string) string {
	switch {
	case word == "" || model == strings.ToLower(model):
		return word
	case model == strings.ToUpper(model):
		return strings.ToUpper(word)
	case isUpper(model[0]):
		return strings.ToUpper(word[:1]) + word[1:]
	}
	return word
}

// endingOf returns a name's last ending in lower case, such as ".in".
func endingOf(name string) string { return strings.ToLower(path.Ext(name)) }

// oneIf counts a condition as 1 or 0.
func oneIf(ok bool) int {
	if ok {
		return 1
	}
	return 0
}
