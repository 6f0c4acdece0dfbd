package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/store"
)

var errBad = errors.New("the record is bad")

// commits saves records a millisecond apart, on an engine whose commits take a second, and which refuses a record
// named "bad". The caller of "brief" gives up after 1.5 s. It returns the commits that were made, and the names that failed.
func commits(t *testing.T, names ...string) (made, failed []string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		w := Writer{Commit: func(_ context.Context, g Group) error {
			time.Sleep(time.Second)
			var group []string
			for _, c := range g.Changes {
				group = append(group, c.Name)
			}
			switch fails := slices.Contains(group, "bad") || g.Wanted() != nil; {
			case fails && g.Apart:
				return errBad
			case fails:
				return ErrApart
			}
			mu.Lock()
			defer mu.Unlock()
			made = append(made, strings.Join(group, "+"))
			return nil
		}}
		var wg sync.WaitGroup
		for _, name := range names {
			wg.Go(func() {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				var record store.Record
				switch name {
				case "brief":
					time.AfterFunc(1500*time.Millisecond, cancel)
				case "huge":
					record.Data = make([]byte, maxGroupSize)
				}
				if w.Save(ctx, name, 1, record) != nil {
					mu.Lock()
					defer mu.Unlock()
					failed = append(failed, name)
				}
			})
			time.Sleep(time.Millisecond)
		}
		wg.Wait()
	})
	slices.Sort(made)
	return made, failed
}

func TestChangesThatArriveDuringACommitShareTheNext(t *testing.T) {
	for names, want := range map[string]string{
		"a b c d":       "[a b+c+d] []",
		"a b c b d":     "[a b+c b+d] []",
		"a b huge c":    "[a b+c huge] []",
		"a b bad c":     "[a b c] [bad]",
		"a b brief c d": "[a b c d] [brief]",
	} {
		if got := fmt.Sprint(commits(t, strings.Fields(names)...)); got != want {
			t.Errorf("%s: the commits and the failures are %s; want %s", names, got, want)
		}
	}
}

// A game's tests may use a store outside a bubble and then in one, whose channels no goroutine from outside may touch.
func TestTheWriterRestsBeforeItsLastCallerGoesOn(t *testing.T) {
	w := Writer{Commit: func(context.Context, Group) error { return nil }}
	for range 20_000 {
		if err := w.Delete(t.Context(), "a", 1); err != nil {
			t.Fatal(err)
		}
		w.mu.Lock()
		running := w.running
		w.mu.Unlock()
		if running {
			t.Fatal("its goroutine could yet take the next change")
		}
	}
}
