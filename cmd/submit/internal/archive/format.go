package archive

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bodgit/sevenzip"
	"github.com/gabriel-vasile/mimetype"
	"github.com/klauspost/compress/zip"
)

// A format is a kind of archive or compression, named by its usual ending.
type format string

const (
	plain          format = ""
	zipFormat      format = ".zip"
	tarFormat      format = ".tar"
	sevenZipFormat format = ".7z"
	gzipFormat     format = ".gz"
	bzip2Format    format = ".bz2"
	xzFormat       format = ".xz"
	zstdFormat     format = ".zst"
	scriptFormat   format = "shell archive" // a script with a packed payload, as makeself writes
)

// foreignFormats may hold tests, but cannot be read.
var foreignFormats = strings.Fields(`.rar .cab .arj .lzh .lha .ace .cpio .xar .iso .dmg .wim .deb .rpm .squashfs .zipx .z01
	.lz .lz4 .lzo .lzma .br .sz .z .tlz .gpg .age`)

// signatures start the foreign formats that package mimetype does not know.
var signatures = map[format]string{
	".lzma": "\x5d\x00\x00", ".z": "\x1f\x9d", ".lzo": "\x89LZO", ".sz": "\xff\x06\x00\x00sNaPpY",
	".arj": "\x60\xea", ".squashfs": "hsqs", ".wim": "MSWIM",
}

func (f format) isCompression() bool {
	return f == gzipFormat || f == bzip2Format || f == xzFormat || f == zstdFormat
}

func (f format) checkReadable() error {
	if f == scriptFormat || slices.Contains(foreignFormats, string(f)) {
		return fmt.Errorf("cannot read %s files: unpack it, or use zip, 7z or tar", f)
	}
	return nil
}

// withoutCompression drops endings such as .gz.
func withoutCompression(name string) string {
	for format(endingOf(name)).isCompression() {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// formatByName tells the archive that a name promises, so that a damaged one
// is reported as such.
func formatByName(name string) format {
	switch f := format(endingOf(withoutCompression(name))); {
	case f == zipFormat, f == sevenZipFormat, f.checkReadable() != nil:
		return f
	case f == tarFormat, f == ".tgz", f == ".tbz", f == ".tbz2", f == ".txz", f == ".tzst":
		return tarFormat
	}
	return plain
}

// isText spots the many files that cannot be in any format, far faster than
// formatOf.
func isText(data []byte) bool {
	isBinary := func(c byte) bool { return c > '~' || c < '\t' }
	return !slices.ContainsFunc(data[:min(len(data), 8)], isBinary) && bytes.IndexByte(data, 0) < 0
}

// formatOf tells a format by a file's first bytes.
func formatOf(head []byte) format {
	if isText(head) {
		return plain
	}
	for mime := mimetype.Detect(head); mime != nil; mime = mime.Parent() {
		if f := format(mime.Extension()); f.isCompression() || formatByName(string(f)) != plain {
			return f
		}
	}
	for f, signature := range signatures {
		if bytes.HasPrefix(head, []byte(signature)) {
			return f
		}
	}
	return plain
}

// embeddedFormat finds an archive behind other bytes, as in a self-extracting one.
func embeddedFormat(data []byte) format {
	r, size := bytes.NewReader(data), int64(len(data))
	if isText(data) {
		return plain
	} else if _, err := zip.NewReader(r, size); !errors.Is(err, zip.ErrFormat) {
		return zipFormat
	} else if _, err := sevenzip.NewReader(r, size); err == nil || isEncrypted7z(err) {
		return sevenZipFormat
	} else if bytes.Contains(data, []byte("Rar!\x1a\x07")) {
		return ".rar"
	} else if bytes.HasPrefix(data, []byte("#!")) {
		return scriptFormat
	}
	return plain
}
