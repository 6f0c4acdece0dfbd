package service_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tactus-go/tactus/internal/stored"
	"github.com/tactus-go/tactus/store"
)

// mishap is what befalls one call to the store.
type mishap struct {
	delay     time.Duration
	fails     bool
	committed bool // in spite of the failure
}

var errStore = errors.New("the store is out of order")

// faultyStore is a store in memory that knows its records, and misbehaves on demand.
type faultyStore struct {
	store.Store
	mu      sync.Mutex
	plan    func(call string) mishap
	records map[string][]byte
	closed  func()
	changed func(name string, saved *store.Record) // follows each save, whose data it has whole, and with nil, each delete
	hold    *faultyHold                            // the latest
}

func newFaultyStore() *faultyStore {
	return &faultyStore{Store: store.NewMemory(), records: map[string][]byte{}, changed: func(string, *store.Record) {}}
}

// misbehave sets the plan, which is given calls such as "save world/room/1". Nil mends the store.
func (s *faultyStore) misbehave(plan func(call string) mishap) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.plan = plan
}

// always sets a mishap for every call that starts with a prefix, and once for the next only.
func (s *faultyStore) always(prefix string, m mishap) { s.times(prefix, -1, m) }
func (s *faultyStore) once(prefix string, m mishap)   { s.times(prefix, 1, m) }

func (s *faultyStore) times(prefix string, left int, m mishap) {
	s.misbehave(func(call string) mishap {
		if left == 0 || !strings.HasPrefix(call, prefix) {
			return mishap{}
		}
		left--
		return m
	})
}

func (s *faultyStore) do(call string, change func() error) error {
	var m mishap
	if s.mu.Lock(); s.plan != nil {
		m = s.plan(call)
	}
	s.mu.Unlock()
	time.Sleep(m.delay)
	if m.fails && !m.committed {
		return errStore
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := change(); err != nil || !m.fails {
		return err
	}
	return errStore
}

func (s *faultyStore) Hold(ctx context.Context, group string) (store.Hold, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	hold, err := s.Store.Hold(ctx, group)
	if err != nil {
		return nil, err
	}
	s.hold = &faultyHold{hold, make(chan struct{})}
	return s.hold, nil
}

// faultyHold can end without its holder's knowing.
type faultyHold struct {
	store.Hold
	lost chan struct{}
}

func (h *faultyHold) Lost() <-chan struct{} { return h.lost }

// dropHold ends the latest hold, as a failover does. Its holder is told when the result is called.
func (s *faultyStore) dropHold() (tell func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	hold := s.hold
	hold.Release()
	return func() { close(hold.lost) }
}

func (s *faultyStore) Claim(ctx context.Context, name string) (epoch uint64, data []byte, err error) {
	err = s.do("claim "+name, func() (err error) {
		if epoch, data, err = s.Store.Claim(ctx, name); err == nil {
			s.records[name], _, _ = stored.Whole(ctx, s.Store, name, data) // its owner reports damage
		}
		return err
	})
	if err != nil {
		return 0, nil, err
	}
	return epoch, data, nil
}

func (s *faultyStore) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	return s.do("save "+name, func() error {
		err := s.Store.Save(context.WithoutCancel(ctx), name, epoch, record)
		if err == nil {
			if record.Data, _, err = stored.Whole(context.WithoutCancel(ctx), s.Store, name, record.Data); err != nil {
				panic(err)
			}
			s.records[name] = record.Data
			s.changed(name, &record)
		}
		return err
	})
}

func (s *faultyStore) Delete(ctx context.Context, name string, epoch uint64) error {
	return s.do("delete "+name, func() error {
		err := s.Store.Delete(ctx, name, epoch)
		if err == nil {
			delete(s.records, name)
			s.changed(name, nil)
		}
		return err
	})
}

func (s *faultyStore) Active(ctx context.Context) (names []string, err error) {
	err = s.do("active", func() (err error) {
		names, err = s.Store.Active(ctx)
		return err
	})
	return names, err
}

func (s *faultyStore) Close() error {
	if s.closed != nil {
		s.closed()
	}
	return nil
}

// names returns those of the game's records.
func (s *faultyStore) names() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.records)), func(name string) bool {
		return strings.HasPrefix(name, "tactus/") || strings.HasPrefix(name, "service/tactus.")
	})
}

func (s *faultyStore) data(name string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.records[name]
}
