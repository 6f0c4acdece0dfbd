package custody

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/store"
)

const (
	// callTimeout is how long the store has for a call, once that has had its turn.
	callTimeout = 10 * time.Second
	// maxCalls is how many reads, and how many writes, are with the store at once. The rest wait their turn.
	maxCalls = 256
)

var errHung = fmt.Errorf("the store has not answered within %v: %w", callTimeout, context.DeadlineExceeded)

// watched is a store whose calls end on time even if it hangs, and whose failures are reported.
type watched struct {
	store.Store
	log      *slog.Logger
	counters *stats.Counters
	// A disk that is nearly full fails saves, a full one claims too, and neither reads.
	reads, claims, saves traffic

	mu sync.Mutex
	// changing has a channel for each record with a change under way, which is closed when the store returns from that.
	changing map[string]chan struct{}
}

// traffic is the calls of one sort.
type traffic struct {
	sort   string
	turns  *semaphore.Weighted
	outage *stats.Outage // nil while the last call went well
}

func watch(s store.Store, log *slog.Logger, counters *stats.Counters) *watched {
	writers := semaphore.NewWeighted(maxCalls)
	return &watched{
		Store: s, log: log, counters: counters, changing: map[string]chan struct{}{},
		reads:  traffic{sort: "reads", turns: semaphore.NewWeighted(maxCalls)},
		claims: traffic{sort: "claims", turns: writers},
		saves:  traffic{sort: "saves", turns: writers},
	}
}

// head is a record without its rows.
type head struct {
	epoch uint64
	data  []byte
}

func (w *watched) Claim(ctx context.Context, name string) (uint64, []byte, error) {
	h, err := w.change(ctx, &w.claims, name, func(ctx context.Context) (h head, err error) {
		h.epoch, h.data, err = w.Store.Claim(ctx, name)
		return h, err
	})
	return h.epoch, h.data, err
}

func (w *watched) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	_, err := w.change(ctx, &w.saves, name, func(ctx context.Context) (head, error) {
		return head{}, w.Store.Save(ctx, name, epoch, record)
	})
	return err
}

func (w *watched) Delete(ctx context.Context, name string, epoch uint64) error {
	_, err := w.change(ctx, &w.saves, name, func(ctx context.Context) (head, error) {
		return head{}, w.Store.Delete(ctx, name, epoch)
	})
	return err
}

func (w *watched) Read(ctx context.Context, name string) (uint64, []byte, error) {
	h, err := read(ctx, w, func(ctx context.Context) (h head, err error) {
		h.epoch, h.data, err = w.Store.Read(ctx, name)
		return h, err
	})
	return h.epoch, h.data, err
}

func (w *watched) Get(ctx context.Context, name string, keys []string) ([]store.Row, error) {
	return read(ctx, w, func(ctx context.Context) ([]store.Row, error) { return w.Store.Get(ctx, name, keys) })
}

func (w *watched) Rows(ctx context.Context, name string, r store.Range) ([]store.Row, error) {
	return read(ctx, w, func(ctx context.Context) ([]store.Row, error) { return w.Store.Rows(ctx, name, r) })
}

func (w *watched) List(ctx context.Context, r store.Range) ([]string, error) {
	return read(ctx, w, func(ctx context.Context) ([]string, error) { return w.Store.List(ctx, r) })
}

func (w *watched) Due(ctx context.Context, until time.Time, limit int) ([]string, error) {
	return read(ctx, w, func(ctx context.Context) ([]string, error) { return w.Store.Due(ctx, until, limit) })
}

func (w *watched) Active(ctx context.Context) ([]string, error) { return read(ctx, w, w.Store.Active) }

func read[T any](ctx context.Context, w *watched, do func(context.Context) (T, error)) (T, error) {
	return call(ctx, w, &w.reads, do, func() {})
}

// change waits for the record's last change, so that one which was given up on cannot land on top of a later one.
func (w *watched) change(ctx context.Context, t *traffic, name string, do func(context.Context) (head, error)) (head, error) {
	for {
		w.mu.Lock()
		earlier := w.changing[name]
		if earlier == nil {
			w.changing[name] = make(chan struct{})
		}
		w.mu.Unlock()
		if earlier == nil {
			break
		}
		select {
		case <-earlier:
		case <-ctx.Done():
			return head{}, fmt.Errorf("the store has yet to answer an earlier write: %w", ctx.Err())
		case <-time.After(callTimeout - time.Second): // before the deadline of a caller that gives it a call's full time
			w.note(t, errHung)
			return head{}, errHung
		}
	}
	return call(ctx, w, t, do, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		close(w.changing[name])
		delete(w.changing, name)
	})
}

// call runs do on a goroutine of its own, since a write that is stuck in the kernel heeds no context.
// It calls finally once the store no longer has the call.
func call[T any](ctx context.Context, w *watched, t *traffic, do func(context.Context) (T, error), finally func()) (none T, _ error) {
	if err := t.turns.Acquire(ctx, 1); err != nil {
		finally()
		return none, fmt.Errorf("wait for the store: %w", err)
	}
	// The store has its full time even if the caller has less, so that only its own failures count against it.
	own, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	watchdog := context.AfterFunc(own, func() {
		if errors.Is(own.Err(), context.DeadlineExceeded) {
			w.note(t, errHung)
		}
	})
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = do(own)
		if inTime := watchdog(); inTime || err == nil {
			w.note(t, err)
		}
		t.turns.Release(1)
		finally()
		done <- err
		cancel()
	}()
	select {
	case err := <-done:
		return result, err
	case <-own.Done():
	case <-ctx.Done():
	}
	switch {
	case len(done) > 0:
		err := <-done
		return result, err
	case errors.Is(ctx.Err(), context.Canceled):
		cancel()
		return none, ctx.Err()
	default:
		return none, fmt.Errorf("the store has not answered in time: %w", context.DeadlineExceeded)
	}
}

// note keeps the store's health. A refusal that concerns one record shows a store that works.
func (w *watched) note(t *traffic, err error) {
	if errors.Is(err, context.Canceled) {
		return
	}
	failed := err != nil && !errors.Is(err, store.ErrFenced) && !errors.Is(err, store.ErrDamaged)
	w.mu.Lock()
	defer w.mu.Unlock()
	switch was, now := t.outage, time.Now(); {
	case failed && was == nil:
		w.log.Error("the store is failing", "calls", t.sort, "error", err)
		t.outage = &stats.Outage{Since: now, Last: now, Cause: err.Error()}
	case failed:
		t.outage = &stats.Outage{Since: was.Since, Last: now, Cause: err.Error()}
	case was != nil:
		w.log.Warn("the store works again", "calls", t.sort, "after", now.Sub(was.Since).Round(time.Millisecond))
		t.outage = nil
	}
	if failed {
		w.counters.FailedStoreCalls.Add(1)
	}
	w.counters.StoreOutage.Store(cmp.Or(w.saves.outage, w.claims.outage, w.reads.outage))
}
