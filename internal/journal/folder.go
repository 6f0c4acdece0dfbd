package journal

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/tactus-go/tactus/internal/stats"
)

const (
	defaultMaxBytes = 1 << 30
	defaultMaxAge   = 7 * 24 * time.Hour
	closeTimeout    = 5 * time.Second
)

// Config describes a folder of recordings.
type Config struct {
	// Dir is the folder. It is for one [Folder] at a time.
	Dir string
	// MaxBytes bounds the total size of the recordings. The default is 1 GiB.
	MaxBytes int64
	// MaxAge is how long after its start a file is deleted. The default is 7 days.
	MaxAge time.Duration
	// Log is told of failures. The default is [slog.Default].
	Log *slog.Logger
	// OnFailure, if set, counts failures. It is called from any goroutine, and must not block.
	OnFailure func()
}

// Folder writes the recordings of many worlds, on one goroutine and with one compressor.
// Its methods may be called from any goroutine.
type Folder struct {
	config Config
	queue  queue
	gaveUp atomic.Bool // Close has stopped waiting
	done   chan struct{}

	// These belong to the folder's goroutine.
	files    *files
	encoder  encoder
	throttle stats.Throttle
}

// OpenFolder creates the folder if need be, checks that it is writable,
// and deletes the recordings that are past its bounds.
func OpenFolder(config Config) (*Folder, error) {
	return openFolder(config, createFile)
}

func openFolder(config Config, create createFunc) (*Folder, error) {
	switch {
	case config.Dir == "":
		return nil, errors.New("journal: Dir is empty")
	case config.MaxBytes < 0:
		return nil, fmt.Errorf("journal: MaxBytes is negative: %d", config.MaxBytes)
	case config.MaxAge < 0:
		return nil, fmt.Errorf("journal: MaxAge is negative: %v", config.MaxAge)
	}
	config.MaxBytes = cmp.Or(config.MaxBytes, defaultMaxBytes)
	config.MaxAge = cmp.Or(config.MaxAge, defaultMaxAge)
	config.Log = cmp.Or(config.Log, slog.Default())
	if config.OnFailure == nil {
		config.OnFailure = func() {}
	}
	f := &Folder{config: config, queue: queue{ready: make(chan struct{}, 1)}, done: make(chan struct{})}
	f.files = &files{config: config, create: create, report: f.fail}
	if err := f.files.load(); err != nil {
		return nil, fmt.Errorf("journal: cannot keep recordings in %s: %w", config.Dir, err)
	}
	go f.run()
	return f, nil
}

// NewWriter starts the recording of the world with the given key. It creates no file yet.
func (f *Folder) NewWriter(name string) *Writer {
	return &Writer{folder: f, name: name}
}

// Close waits up to 5 s for what is queued, and discards later writes.
// The file of a [Writer] that was not closed first is left without an end marker.
func (f *Folder) Close() {
	f.queue.close()
	select {
	case <-f.done:
	case <-time.After(closeTimeout):
		f.gaveUp.Store(true)
		f.config.OnFailure()
		f.config.Log.Error("recordings are cut short: the disk is too slow", "dir", f.config.Dir, "waited", closeTimeout)
	}
}

func (f *Folder) run() {
	defer close(f.done)
	defer f.files.closeAll()
	sweep := time.NewTicker(min(max(f.config.MaxAge/16, time.Second), time.Minute))
	defer sweep.Stop()
	for {
		select {
		case <-sweep.C:
			f.files.prune(0)
		case <-f.queue.ready:
			if !f.work() {
				return
			}
		}
	}
}

// work does what is queued, and reports whether more can come.
func (f *Folder) work() bool {
	jobs, closed, refusal := f.queue.take()
	if refusal != nil {
		f.log(refusal)
	}
	for i, next := range jobs {
		if f.gaveUp.Load() {
			return false
		}
		if err := next.writer.do(next); err != nil {
			f.fail(next.writer.failure(err))
		}
		jobs[i] = job{}
		f.queue.release(next)
	}
	return !closed
}

func (f *Folder) fail(err error) {
	f.config.OnFailure()
	f.log(err)
}

func (f *Folder) log(err error) {
	if count, ok := f.throttle.Occur(time.Now()); ok {
		f.config.Log.Error("recording failed", "dir", f.config.Dir, "error", err, "count", count)
	}
}
