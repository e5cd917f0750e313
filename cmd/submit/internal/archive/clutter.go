package archive

import (
	"errors"
	"path"
	"strings"
	"unicode/utf8"
)

var (
	errHidden    = errors.New("a hidden or system file")
	errBackup    = errors.New("a backup")
	errDocument  = errors.New("a statement, note or setting")
	errProgram   = errors.New("a program, or part of one")
	errSelfCheck = errors.New("data for testing a validator or solution")
)

var (
	clutterFolders = reasons(map[error]string{
		errHidden:   "__macosx",
		errDocument: "statement statements statement-sections problem_statement attachments",
		errProgram: `submissions generators validators input_validators input_format_validators answer_validators
			output_validator output_validators validator-tests checker-tests`,
		errSelfCheck: "invalid_input invalid_inputs invalid_answer invalid_output valid_output",
	})
	clutterEndings = reasons(map[error]string{
		errBackup: ".bak .stale .orig .swp",
		errDocument: `.pdf .tex .sty .ftl .md .rst .html .htm .css .doc .docx .odt .xlsx .pptx .rtf .png .jpg .jpeg .gif .svg .mp4
			.json .yaml .yml .toml .xml .ini .cfg .conf .properties .desc .hint .score .statement .download .interaction`,
		errProgram: `.c .cc .cpp .cxx .c++ .h .hh .hpp .cs .java .class .jar .kt .kts .scala .go .rs .zig .nim .swift .pas .pp .dpr
			.py .pyc .ipynb .rb .pl .php .js .mjs .ts .lua .jl .hs .ml .fs .vb .f90 .asm .dart .tcl .awk .sed
			.sh .bash .zsh .bat .cmd .ps1 .mk .cmake .ctd .viva .dll .so`,
	})
	// These names are clutter with any ending but a test's or an archive's.
	clutterNames = reasons(map[error]string{
		errHidden:   "thumbs",
		errDocument: "readme license",
		errProgram:  "makefile dockerfile cmakelists",
	})
	// So are these, outside a folder of inputs or answers, where they may name a test.
	noteNames = reasons(map[error]string{
		errDocument: "statement score scores scoring points punctaj punctaje",
		errProgram:  "validator validate checker",
	})
)

// reasons maps each word of some lists to its list's error.
func reasons(lists map[error]string) map[string]error {
	all := map[string]error{}
	for reason, list := range lists {
		for word := range strings.FieldsSeq(list) {
			all[word] = reason
		}
	}
	return all
}

// whyClutter says why a file is known to hold no test, or returns nil.
func whyClutter(name string, l label) error {
	folders, base := path.Split(strings.ToLower(name))
	if isHidden(base) {
		return errHidden
	} else if reason := whyClutterFolder(folders); reason != nil || l.byEnding {
		return reason
	}
	base = withoutCompression(base)
	ending := path.Ext(base)
	stem := strings.TrimSuffix(base, ending)
	switch {
	case isBackup(base):
		return errBackup
	case trimNumber(base) == "" && path.Base(folders) == "stresses": // Polygon's
		return errSelfCheck
	case clutterEndings[ending] != nil || l.isPacked && formatByName(base) != plain:
		return clutterEndings[ending]
	case clutterNames[stem] != nil || l.side != unknownSide:
		return clutterNames[stem]
	}
	return noteNames[stem]
}

// whyClutterFolder looks at a path in lower case that ends in a slash.
func whyClutterFolder(folders string) error {
	above, inTestData := "", false // where ICPC lets a group of tests have any name
	for folder := range strings.SplitSeq(strings.TrimSuffix(folders, "/"), "/") {
		switch reason := clutterFolders[folder]; {
		case isHidden(folder):
			return errHidden
		case inTestData:
		case reason != nil:
			return reason
		}
		above, inTestData = folder, inTestData || above == "data" && (folder == "secret" || folder == "sample")
	}
	return nil
}

func isHidden(base string) bool { return strings.HasPrefix(base, ".") }

// isBackup allows for a tilde as the second byte of a legacy character.
func isBackup(base string) bool {
	return len(base) > 1 && base[len(base)-1] == '~' && base[len(base)-2] < utf8.RuneSelf
}
