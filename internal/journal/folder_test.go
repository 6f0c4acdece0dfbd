package journal

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

// rig is a folder in a synctest bubble, on a disk that can fill up or stall.
type rig struct {
	*Folder
	t        *testing.T
	log      bytes.Buffer
	failures atomic.Int64
	full     atomic.Bool
	stalled  atomic.Bool
	resume   chan struct{}
}

func newRig(t *testing.T, config Config) *rig {
	r := &rig{t: t, resume: make(chan struct{})}
	if config.Dir == "" {
		config.Dir = filepath.Join(t.TempDir(), "new folder")
	}
	config.Log = slog.New(slog.NewTextHandler(&r.log, nil))
	config.OnFailure = func() { r.failures.Add(1) }
	var err error
	r.Folder, err = openFolder(config, func(path string) (io.WriteCloser, error) {
		out, err := createFile(path)
		return faultyFile{out, r}, err
	})
	check(t, err)
	t.Cleanup(r.Close)
	return r
}

type faultyFile struct {
	io.WriteCloser
	rig *rig
}

func (f faultyFile) Write(b []byte) (int, error) {
	if f.rig.stalled.Load() {
		<-f.rig.resume
	}
	if f.rig.full.Load() {
		n, _ := f.WriteCloser.Write(b[:len(b)/2])
		return n, syscall.ENOSPC
	}
	return f.WriteCloser.Write(b)
}

// write returns when the folder has done all that it can.
func write(w *Writer, blocks ...Block) {
	for _, block := range blocks {
		w.Write(block)
	}
	synctest.Wait()
}

// record writes a whole recording.
func (r *rig) record(key string, blocks ...Block) {
	w := r.NewWriter(key)
	write(w, blocks...)
	w.Close()
	synctest.Wait()
}

func (r *rig) names() (names []string) {
	synctest.Wait()
	entries, err := os.ReadDir(r.config.Dir)
	check(r.t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (r *rig) recordings() (found []recording) {
	for _, name := range r.names() {
		one, err := readRecording(filepath.Join(r.config.Dir, name))
		check(r.t, err)
		found = append(found, one)
	}
	return found
}

func (r *rig) want(want ...recording) {
	r.t.Helper()
	got := r.recordings()
	if len(got) != len(want) {
		r.t.Fatalf("the folder holds %q; want %d files", r.names(), len(want))
	}
	for i := range got {
		if !got[i].equal(want[i]) {
			r.t.Fatalf("file %d is %.8v; want %.8v", i, got[i], want[i])
		}
	}
}

func (r *rig) wantFailures(count int64, logLines int, text string) {
	r.t.Helper()
	synctest.Wait()
	if log := r.log.String(); r.failures.Load() != count || strings.Count(log, "\n") != logLines || !strings.Contains(log, text) {
		r.t.Fatalf("%d failures, with this log; want %d, and %d lines with %q\n%s", r.failures.Load(), count, logLines, text, log)
	}
}

func checkpoint(tick uint64) Block { return noise(Checkpoint, tick, 100) }
func events(tick uint64) Block     { return noise(Events, tick, 50) }

func TestBlocksAreReadableAsSoonAsWritten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Config{})
		w := r.NewWriter("arena")
		write(w, events(0))
		r.want()
		blocks := append(goldenBlocks(), noise(Events, 1<<41, 3*trustedSize))
		for i, block := range blocks {
			write(w, block)
			r.want(cutShort(blocks[:i+1]...))
		}
		w.Close()
		w.Close()
		write(w, checkpoint(99))
		r.want(whole(blocks...))
		r.wantFailures(0, 0, "")
	})
}

func TestCloseWritesWhatIsQueued(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Config{})
		closed, open := r.NewWriter("a"), r.NewWriter("b")
		closed.Write(checkpoint(1))
		open.Write(checkpoint(2))
		closed.Close()
		r.Close()
		write(open, events(3))
		open.Close()
		r.want(whole(checkpoint(1)), cutShort(checkpoint(2)))
	})
}

func TestCloseGivesUpOnAStalledDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Config{})
		r.stalled.Store(true)
		r.record("arena", checkpoint(0), events(1))
		start := time.Now()
		r.Close()
		if waited := time.Since(start); waited != closeTimeout {
			t.Errorf("Close took %v", waited)
		}
		close(r.resume)
		r.want(cutShort(checkpoint(0)))
		r.wantFailures(1, 1, "too slow")
	})
}

func TestFullDiskLosesOnlyUpToTheNextCheckpoint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Config{})
		w := r.NewWriter("arena")
		write(w, checkpoint(0), events(1))
		r.full.Store(true)
		write(w, events(2), events(3), checkpoint(3), events(4))
		r.wantFailures(2, 1, syscall.ENOSPC.Error())
		time.Sleep(time.Minute)
		write(w, checkpoint(4))
		r.wantFailures(3, 2, "count=3")
		r.full.Store(false)
		write(w, events(5), checkpoint(5), events(6))
		w.Close()
		r.want(cutShort(checkpoint(0), events(1)), whole(checkpoint(5), events(6)))
	})
}

func TestOverflowNeverBlocksAndLeavesNoGapInAFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Config{})
		w, other := r.NewWriter("arena"), r.NewWriter("lobby")
		large := Block{Events, 1, make([]byte, maxDataSize)}
		r.stalled.Store(true)
		write(w, checkpoint(0), large, large, events(2))
		write(other, checkpoint(7))
		if r.failures.Load() != 1 {
			t.Errorf("%d failures were counted while the disk was stalled", r.failures.Load())
		}
		close(r.resume)
		synctest.Wait()
		write(w, events(3), checkpoint(3))
		w.Close()
		r.want(cutShort(checkpoint(0), large), whole(checkpoint(3)), cutShort(checkpoint(7)))
		r.wantFailures(1, 1, "the queue is full")
	})
}

func TestBlockThatNoReaderWouldAcceptIsNotWritten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Config{})
		r.record("arena", checkpoint(0), Block{Checkpoint, 1, make([]byte, maxDataSize+1)}, events(2))
		r.want(cutShort(checkpoint(0)))
		r.wantFailures(1, 1, "over the limit of 64 MiB")
	})
}

func TestFolderThatWasDeletedComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Config{MaxBytes: 300})
		r.record("arena", checkpoint(0))
		check(t, os.RemoveAll(r.config.Dir))
		r.record("arena", checkpoint(1))
		r.want(whole(checkpoint(1)))
		r.wantFailures(0, 0, "")
	})
}

func TestManyWritersAreCheapAndKeptApart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Config{})
		want := make([]recording, 1000)
		for i := range want {
			want[i] = cutShort(checkpoint(uint64(i)), events(uint64(i)))
		}
		before := liveHeap()
		var worlds sync.WaitGroup
		for i := range want {
			worlds.Go(func() {
				w := r.NewWriter(fmt.Sprintf("arena-%04d", i))
				w.Write(want[i].blocks[0])
				w.Write(want[i].blocks[1])
			})
		}
		worlds.Wait()
		synctest.Wait()
		if grown := liveHeap() - before; grown > 4<<20 {
			t.Errorf("the heap grew by %d bytes", grown)
		}
		r.want(want...)
	})
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestInvalidConfigIsRefused(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "file"), nil, 0o600))
	for want, config := range map[string]Config{
		"Dir":                    {},
		"MaxBytes":               {Dir: dir, MaxBytes: -1},
		"MaxAge":                 {Dir: dir, MaxAge: -1},
		"cannot keep recordings": {Dir: filepath.Join(dir, "file")},
	} {
		_, err := OpenFolder(config)
		wantError(t, err, want)
	}
}

func BenchmarkEncodeEvents(b *testing.B) {
	var e encoder
	block := Block{Events, 1, bytes.Repeat(noise(Events, 1, 500).Data, 8)}
	b.SetBytes(int64(len(block.Data)))
	for b.Loop() {
		e.encode(block)
	}
}
