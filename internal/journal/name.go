package journal

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"
)

const (
	// The separator sorts before every character of a key, so names sort by key and then by time.
	separator   = "+"
	timeLayout  = "20060102T150405.000000Z"
	maxKeyBytes = 128
)

func fileName(key string, started time.Time) string {
	key = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '.' {
			return r
		}
		return '_'
	}, key)
	key = strings.ToValidUTF8(key[:min(len(key), maxKeyBytes)], "")
	return key + separator + started.UTC().Format(timeLayout) + Extension
}

// recognize accepts only a file that a folder could have written, by both its name and its first bytes.
func recognize(dir string, entry fs.DirEntry) (*file, bool) {
	key, rest, _ := strings.Cut(entry.Name(), separator)
	started, err := time.Parse(timeLayout+Extension, rest)
	if err != nil || entry.Name() != fileName(key, started) || !entry.Type().IsRegular() {
		return nil, false
	}
	path := filepath.Join(dir, entry.Name())
	in, err := os.Open(path)
	if err != nil {
		return nil, false
	}
	defer in.Close()
	start, err := io.ReadAll(io.LimitReader(in, int64(len(magic))))
	if err != nil || !startsLikeRecording(start) {
		return nil, false
	}
	info, err := in.Stat()
	if err != nil {
		return nil, false
	}
	return &file{path: path, started: started, size: info.Size()}, true
}
