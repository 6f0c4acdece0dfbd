package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// The files being written take about this fraction of each bound, and finished files the rest.
const rollOverDivisor = 4

// createFunc creates a file that must not exist yet. Tests supply a failing disk through it.
type createFunc func(path string) (io.WriteCloser, error)

func createFile(path string) (io.WriteCloser, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

type file struct {
	path    string
	started time.Time
	size    int64
	out     io.WriteCloser // nil once closed
}

// files keeps a folder's recordings within its bounds.
type files struct {
	config Config
	create createFunc
	report func(error) // takes the failures that are no writer's

	all       []*file // oldest first
	bytes     int64
	open      int
	openBytes int64
	lastStart time.Time
}

// load finds the recordings that are there already.
func (s *files) load() error {
	if err := ensureWritable(s.config.Dir); err != nil {
		return err
	}
	entries, err := os.ReadDir(s.config.Dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if f, ok := recognize(s.config.Dir, entry); ok {
			s.all = append(s.all, f)
			s.bytes += f.size
		}
	}
	slices.SortFunc(s.all, func(a, b *file) int { return a.started.Compare(b.started) })
	s.prune(0)
	return nil
}

func ensureWritable(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	probe, err := os.CreateTemp(dir, ".probe-*")
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// start creates a file that holds its first checkpoint, or leaves none.
func (s *files) start(key string, checkpoint frame) (*file, error) {
	f, err := s.createNext(key)
	if err != nil {
		return nil, err
	}
	s.all = append(s.all, f)
	s.open++
	if err := s.write(f, append(preamble(formatVersion), checkpoint.at(int64(preambleSize))...)); err != nil {
		err = errors.Join(err, s.close(f))
		s.all = s.all[:len(s.all)-1]
		s.remove(f)
		return nil, err
	}
	return f, nil
}

func (s *files) createNext(key string) (*file, error) {
	if err := os.MkdirAll(s.config.Dir, 0o700); err != nil { // someone may have cleared it away
		return nil, err
	}
	for {
		// Start times only rise, so that names sort in order even if the clock stands still.
		s.lastStart = s.lastStart.Add(time.Microsecond)
		if now := time.Now().Truncate(time.Microsecond); now.After(s.lastStart) {
			s.lastStart = now
		}
		path := filepath.Join(s.config.Dir, fileName(key, s.lastStart))
		out, err := s.create(path)
		if err == nil {
			return &file{path: path, started: s.lastStart, out: out}, nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
}

// write makes room for b, and hands it straight to the operating system.
func (s *files) write(f *file, b []byte) error {
	needed := int64(len(b))
	if s.openBytes+needed > s.config.MaxBytes {
		return fmt.Errorf("the files being written need more than MaxBytes, %d", s.config.MaxBytes)
	}
	if s.bytes+needed > s.config.MaxBytes {
		s.prune(needed)
	}
	n, err := f.out.Write(b)
	f.size += int64(n)
	s.bytes += int64(n)
	s.openBytes += int64(n)
	return err
}

func (s *files) dueToRollOver(f *file) bool {
	return f.size >= s.config.MaxBytes/rollOverDivisor/int64(s.open) ||
		time.Since(f.started) >= s.config.MaxAge/rollOverDivisor
}

func (s *files) close(f *file) error {
	err := f.out.Close()
	f.out = nil
	s.open--
	s.openBytes -= f.size
	return err
}

func (s *files) closeAll() {
	for _, f := range s.all {
		if f.out == nil {
			continue
		}
		if err := s.close(f); err != nil {
			s.report(err)
		}
	}
}

// prune deletes the closed files that are too old, and the oldest others until there is room.
func (s *files) prune(room int64) {
	oldest := time.Now().Add(-s.config.MaxAge)
	kept := s.all[:0]
	for _, f := range s.all {
		if f.out == nil && (s.bytes+room > s.config.MaxBytes || f.started.Before(oldest)) {
			s.remove(f)
		} else {
			kept = append(kept, f)
		}
	}
	clear(s.all[len(kept):])
	s.all = kept
}

// remove stops counting even a file that it cannot delete, or every newer one would go in its place.
func (s *files) remove(f *file) {
	s.bytes -= f.size
	if err := os.Remove(f.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.report(err)
	}
}
