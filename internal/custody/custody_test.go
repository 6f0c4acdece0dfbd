package custody

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/store"
)

const latency = 5 * time.Millisecond

// disk is slow, and saves one record at a time. It is also a lease that is never lost.
type disk struct {
	store.Store
	busy            chan struct{}
	reads, confirms atomic.Int64
}

func (d *disk) Check(context.Context) error { return nil }

func (d *disk) Confirm(context.Context) error {
	d.confirms.Add(1)
	time.Sleep(latency)
	return nil
}

func (d *disk) Read(ctx context.Context, name string) (uint64, []byte, error) {
	d.reads.Add(1)
	defer time.Sleep(latency)
	return d.Store.Read(ctx, name)
}

func (d *disk) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	d.busy <- struct{}{}
	defer func() { <-d.busy }()
	time.Sleep(latency)
	return d.Store.Save(ctx, name, epoch, record)
}

func withStore(t *testing.T, test func(*testing.T, *Store, *disk)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		d := &disk{Store: store.NewMemory(), busy: make(chan struct{}, 1)}
		s := New(d, d, slog.New(slog.DiscardHandler), new(stats.Counters))
		if err := s.Take(t.Context(), "group", ""); err != nil {
			t.Fatal(err)
		}
		defer s.Release()
		time.Sleep(2 * latency)
		test(t, s, d)
	})
}

func write(t *testing.T, s *Store, name string) {
	t.Helper()
	epoch, _, err := s.Claim(t.Context(), name)
	if err = errors.Join(err, s.Save(t.Context(), name, epoch, store.Record{})); err != nil {
		t.Error(err)
	}
}

func TestChangesAtOnceShareTheirChecks(t *testing.T) {
	withStore(t, func(t *testing.T, s *Store, d *disk) {
		var wg sync.WaitGroup
		for i := range 200 {
			wg.Go(func() { write(t, s, fmt.Sprint(i)) })
		}
		if wg.Wait(); d.reads.Load() > 30 || d.confirms.Load() > 30 {
			t.Errorf("200 claims and saves took %d reads of the term, and %d of the lease", d.reads.Load(), d.confirms.Load())
		}
	})
}

func TestAChangeDoesNotGoByACheckThatBeganBeforeIt(t *testing.T) {
	withStore(t, func(t *testing.T, s *Store, d *disk) {
		epoch, _, _ := s.Claim(t.Context(), "late")
		var wg sync.WaitGroup
		defer wg.Wait()
		wg.Go(func() { _ = s.Save(t.Context(), "early", 1, store.Record{}) })
		synctest.Wait() // it has read the term, and the answer is on its way
		successor, _, _ := d.Claim(t.Context(), termRecord)
		_ = d.Store.Save(t.Context(), termRecord, successor, store.Record{Data: []byte("another")})
		if err := s.Save(t.Context(), "late", epoch, store.Record{}); !errors.Is(err, ErrOusted) {
			t.Errorf("the save returned %v", err)
		}
	})
}

func TestRoutineSavesYieldUntilTheyAreHurried(t *testing.T) {
	withStore(t, func(t *testing.T, s *Store, _ *disk) {
		var wg sync.WaitGroup
		defer wg.Wait()
		for i := range 10 * maxRoutine {
			wg.Go(func() {
				defer s.Yield(t.Context())()
				write(t, s, fmt.Sprint(i))
			})
		}
		time.Sleep(time.Second / 2)
		unhurried, cancel := context.WithTimeout(t.Context(), latency)
		defer cancel()
		began := time.Now()
		done := s.Yield(unhurried)
		write(t, s, "awaited")
		if done(); time.Since(began) > 2*maxRoutine*latency {
			t.Errorf("the save took %v", time.Since(began))
		}
	})
}
