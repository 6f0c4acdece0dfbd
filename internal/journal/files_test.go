package journal

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func (r *rig) size() (total int64) {
	for _, name := range r.names() {
		info, err := os.Stat(filepath.Join(r.config.Dir, name))
		check(r.t, err)
		total += info.Size()
	}
	return total
}

// wantNewest checks that the files join up, by their shared checkpoints, into the end of what was written.
func wantNewest(t *testing.T, files []recording, written []Block) {
	t.Helper()
	if len(files) < 2 {
		t.Fatalf("the recording is in %d files", len(files))
	}
	kept := files[0].blocks[:1:1]
	for i, file := range files {
		if file.cut != (i == len(files)-1) || !sameBlock(file.blocks[0], kept[len(kept)-1]) {
			t.Fatalf("file %d does not follow on, or has cut %v", i, file.cut)
		}
		kept = append(kept, file.blocks[1:]...)
	}
	if len(kept) >= len(written) || !slices.EqualFunc(kept, written[len(written)-len(kept):], sameBlock) {
		t.Fatalf("the %d blocks kept are not the newest of %d", len(kept), len(written))
	}
}

func TestLongRecordingsStayWithinMaxBytes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const maxBytes = 20_000
		r := newRig(t, Config{MaxBytes: maxBytes})
		writers := []*Writer{r.NewWriter("a"), r.NewWriter("b"), r.NewWriter("c"), r.NewWriter("d"), r.NewWriter("e")}
		var written []Block
		for tick := range uint64(60) {
			blocks := []Block{checkpoint(tick), events(tick)}
			written = append(written, blocks...)
			for _, w := range writers {
				write(w, blocks...)
				if size := r.size(); size > maxBytes || tick > 30 && size < maxBytes*3/4 {
					t.Fatalf("the folder holds %d bytes at tick %d", size, tick)
				}
			}
		}
		ofA := slices.IndexFunc(r.names(), func(name string) bool { return name[0] != 'a' })
		wantNewest(t, r.recordings()[:ofA], written)
		r.wantFailures(0, 0, "")
	})
}

func TestLongRecordingStaysWithinMaxAge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Config{MaxAge: time.Hour})
		w := r.NewWriter("arena")
		var written []Block
		for minute := range uint64(200) {
			written = append(written, checkpoint(minute))
			write(w, checkpoint(minute))
			time.Sleep(time.Minute)
		}
		files := r.recordings()
		wantNewest(t, files, written)
		if age := 200 - files[0].blocks[0].Tick; age < 45 || age > 61 {
			t.Errorf("the oldest block is %d minutes old", age)
		}
		w.Close()
		time.Sleep(time.Hour + time.Minute)
		r.want()
	})
}

func TestRecordingThatCannotFitIsAbandoned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Config{MaxBytes: 1000})
		r.record("a", checkpoint(0))
		r.record("b", noise(Checkpoint, 0, 1000))
		r.record("c", checkpoint(1), noise(Events, 2, 900), events(3))
		r.want(whole(checkpoint(0)), cutShort(checkpoint(1)))
		r.wantFailures(2, 1, "more than MaxBytes")
	})
}

func TestOpeningPrunesOnlyOurOwnOldestFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, good := t.TempDir(), goldenBytes(t)
		add := func(name string, content []byte) string {
			check(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
			return name
		}
		aged := func(key string, hours int) string {
			return fileName(key, time.Now().Add(-time.Duration(hours)*time.Hour))
		}
		check(t, os.Mkdir(filepath.Join(dir, aged("folder", 99)), 0o700))
		others := []string{
			aged("folder", 99), add("notes.txt", good), add("renamed"+Extension, good), add(aged("a", 99)+".bak", good),
			add("copy of "+aged("a", 99), good), add(aged("foreign", 99), []byte("someone else's")),
		}
		add(aged("expired", 11), good)
		add(aged("crashed", 11), nil)
		older, newer := add(aged("z", 2), good), add(aged("a", 1), good)

		wantLeft := func(maxBytes int, ours ...string) {
			r := newRig(t, Config{Dir: dir, MaxAge: 10 * time.Hour, MaxBytes: int64(maxBytes)})
			if want := slices.Sorted(slices.Values(append(ours, others...))); !slices.Equal(r.names(), want) {
				t.Errorf("the folder holds %q; want %q", r.names(), want)
			}
			r.Close()
		}
		wantLeft(0, older, newer)
		wantLeft(2*len(good)-1, newer)
		wantLeft(1)
	})
}

func TestNamesSortByKeyAndThenByStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Config{})
		r.record("arena-10", checkpoint(4))
		r.record("arena-1", checkpoint(2))
		r.record("arena-1", checkpoint(3))
		time.Sleep(time.Hour)
		r.record("arena", checkpoint(0))
		r.Close()
		r = newRig(t, Config{Dir: r.config.Dir}) // at the same instant
		r.record("arena", checkpoint(1))
		r.want(whole(checkpoint(0)), whole(checkpoint(1)), whole(checkpoint(2)), whole(checkpoint(3)), whole(checkpoint(4)))
		if got, want := r.names()[0], "arena+20000101T010000.000000Z.tactus"; got != want {
			t.Errorf("the first name is %q; want %q", got, want)
		}
	})
}

func TestAnyKeyMakesAFileInTheFolderThatIsLaterPruned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Config{})
		keys := []string{"", "..", "../up", `a\b:c*`, "a+b", "nul\x00", "\xff", strings.Repeat("界", 200)}
		for _, key := range keys {
			r.record(key, checkpoint(0))
		}
		r.want(slices.Repeat([]recording{whole(checkpoint(0))}, len(keys))...)
		r.Close()
		newRig(t, Config{Dir: r.config.Dir, MaxBytes: 1}).want()
	})
}
