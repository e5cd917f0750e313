package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"puzzleq/solvers"
)

const (
	maxSize   = 256 << 20
	maxOutput = 8 << 20
	blockSize = 4 << 10 // an entry takes a whole number of these on disk

	// Entries lie in shards, by their first hex digit, so that making room
	// examines only a part of a large cache.
	shards = 16

	// maxProbes is how many look-ups may go to the disk while the names are still
	// being listed. A short run then never waits for a large cache.
	maxProbes = 500
)

// A folder holds each outcome in a file: a SHA-256 and then the gob that it
// covers. The checksum makes a torn or damaged file a miss, so processes share
// a folder without locks. Every failure is likewise a miss or a dropped entry.
//
// One goroutine may read while another writes.
type folder struct {
	path      string
	shardSize int64

	probes  int
	listed  map[fingerprint]bool // nil until listing has delivered it
	listing chan map[fingerprint]bool

	room [shards]int64 // bytes that may be written before the next eviction
}

// openFolder starts to list the entries, so that a miss costs no system call.
func openFolder(path string) *folder {
	f := &folder{path: path, shardSize: maxSize / shards, listing: make(chan map[fingerprint]bool, 1)}
	go func() {
		listed := map[fingerprint]bool{}
		for shard := range shards {
			for _, key := range f.keys(shard) {
				listed[key] = true
			}
		}
		f.listing <- listed
	}()
	return f
}

func (f *folder) mayHave(key fingerprint) bool {
	if f.listed == nil {
		if f.probes++; len(f.listing) == 0 && f.probes <= maxProbes {
			return true
		}
		f.listed = <-f.listing
	}
	return f.listed[key]
}

func shardOf(key fingerprint) int { return int(key >> 60) }

func (f *folder) shardPath(shard int) string {
	return filepath.Join(f.path, strconv.FormatInt(int64(shard), 16))
}

func (f *folder) entryPath(key fingerprint) string {
	return filepath.Join(f.shardPath(shardOf(key)), key.String())
}

// read returns the outcome in an entry that is intact.
func (f *folder) read(key fingerprint) (outcome solvers.Outcome, ok bool) {
	path := f.entryPath(key)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 2*maxOutput {
		return outcome, false
	}
	content, err := os.ReadFile(path)
	if err != nil || len(content) < sha256.Size {
		return outcome, false
	}
	checksum, payload := [sha256.Size]byte(content), content[sha256.Size:]
	if sha256.Sum256(payload) != checksum || gob.NewDecoder(bytes.NewReader(payload)).Decode(&outcome) != nil {
		return outcome, false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // eviction goes by the last use
	return outcome, true
}

func (f *folder) write(key fingerprint, outcome solvers.Outcome) error {
	var payload bytes.Buffer
	if err := gob.NewEncoder(&payload).Encode(outcome); err != nil {
		return err
	}
	checksum := sha256.Sum256(payload.Bytes())
	content := slices.Concat(checksum[:], payload.Bytes())

	shard, size := shardOf(key), onDisk(int64(len(content)))
	if f.room[shard] < size {
		// Answers may be secret, so only their owner can read them.
		if err := os.MkdirAll(f.shardPath(shard), 0o700); err != nil {
			return err
		}
		// Make room for a little at a time, so as to count what other runs write.
		f.room[shard] = max(size, f.shardSize/8)
		f.evict(shard, f.shardSize-f.room[shard])
	}
	f.room[shard] -= size

	path := f.entryPath(key)
	_ = os.Remove(path) // if it is a link, its target must not be written
	return os.WriteFile(path, content, 0o600)
}

// evict deletes the least recently used entries, until the rest fit in size.
func (f *folder) evict(shard int, size int64) {
	var entries []fs.FileInfo
	for _, key := range f.keys(shard) {
		if info, err := os.Lstat(f.entryPath(key)); err == nil {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, entry := range entries {
		if size -= onDisk(entry.Size()); size < 0 {
			_ = os.Remove(filepath.Join(f.shardPath(shard), entry.Name()))
		}
	}
}

// keys lists a shard's entries, and passes over any other file.
func (f *folder) keys(shard int) (keys []fingerprint) {
	dir, err := os.Open(f.shardPath(shard))
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	for _, name := range names {
		if key, err := strconv.ParseUint(name, 16, 64); err == nil && len(name) == 16 {
			keys = append(keys, fingerprint(key))
		}
	}
	return keys
}

func onDisk(size int64) int64 { return (size/blockSize + 1) * blockSize }
