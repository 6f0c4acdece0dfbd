// Package custody stands between a server and its store. It keeps other servers away,
// notices one that has come all the same, and keeps a store that hangs from hanging the server.
//
// The store's hold keeps the others away, but a hold can end unnoticed. So each server, or
// cluster, begins by writing a random term into the store, and claims no record under another.
package custody

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/store"
)

const (
	termRecord  = "tactus/term"
	probeRecord = "tactus/probe"
	markRow     = "mark"
	retryPause  = time.Second
	// checkInterval paces the looks at the term, by which even an idle server learns of a successor or an outage.
	checkInterval = 5 * time.Second
)

var (
	// ErrOusted fails every change once another server has had the store.
	ErrOusted = fmt.Errorf("another server has taken over the store: %w", store.ErrFenced)
	// errOtherStore refuses a node whose store is not its cluster's.
	errOtherStore = errors.New("this node's store is not the one that the cluster's other nodes use: give them all the same database, and not a copy")
	errLossyStore = errors.New("the store does not give back what it was given: a store.Store of your own, or a wrapper, " +
		"must pass on every field of a Record, and answer Read, Get and Rows to match (see CHANGELOG.md)")
)

// Store is the store of one node, through which its worlds and services all write. Nothing may be claimed before Take.
type Store struct {
	store.Store
	routine
	unfenced *watched

	group, term string
	epoch       uint64

	ousted chan struct{}
	oust   func()

	stopKeeping context.CancelFunc
	keeper      sync.WaitGroup
}

// New wraps a store for the holder of a lease, which may be nil if the store is only read. Release must follow.
func New(records store.Store, lease Title, log *slog.Logger, counters *stats.Counters) *Store {
	s := &Store{unfenced: watch(records, log, counters), ousted: make(chan struct{}), stopKeeping: func() {}}
	s.turns, s.oust = semaphore.NewWeighted(maxRoutine), sync.OnceFunc(func() { close(s.ousted) })
	confirm := func(ctx context.Context) error { return lease.Confirm(ctx) }
	s.Store = Fence(s.unfenced, title{lease: lease, confirmed: share(confirm), term: share(s.checkTerm)})
	return s
}

// Take holds the store for a group. It joins the term of a cluster that is running or, with "", begins
// one. It waits for a store that is away, and if it is refused, it has written nothing.
func (s *Store) Take(ctx context.Context, group, term string) error {
	s.group, s.term = group, term
	hold, err := s.hold(ctx)
	if errors.Is(err, store.ErrHeld) {
		return fmt.Errorf("%w: stop that one first, or make both nodes of one cluster", err)
	}
	if err != nil {
		return err
	}
	if term == "" {
		s.term = rand.Text()
		err = s.Persist(ctx, s.beginTerm)
	} else {
		err = s.Persist(ctx, s.joinTerm)
	}
	if err != nil {
		hold.Release()
		return err
	}
	ctx, s.stopKeeping = context.WithCancel(context.WithoutCancel(ctx))
	s.keeper.Go(func() { s.keep(ctx, hold) })
	return nil
}

// Touch leaves a new mark in the store, for another node to find with [Store.Find].
func (s *Store) Touch(ctx context.Context) error {
	return s.Save(ctx, termRecord, s.epoch, store.Record{Data: []byte(s.term), Put: []store.Row{{Key: markRow, Value: []byte(rand.Text())}}})
}

// Find fails with errOtherStore unless a touch, which reports whether it was made, shows in
// this store. A copy has the right term, but not what is written into the original afterwards.
func (s *Store) Find(ctx context.Context, touch func() bool) error {
	before, err := s.readMark(ctx)
	if err != nil || !touch() {
		return err
	}
	after, err := s.readMark(ctx)
	if err == nil && after == before {
		return errOtherStore
	}
	return err
}

func (s *Store) readMark(ctx context.Context) (mark string, err error) {
	err = s.Persist(ctx, func(ctx context.Context) error {
		rows, err := s.Rows(ctx, termRecord, store.Only(markRow))
		if len(rows) > 0 {
			mark = string(rows[0].Value)
		}
		return err
	})
	return mark, err
}

// Term returns what the nodes that share the store have in common.
func (s *Store) Term() string { return s.term }

// Epoch returns a number that no earlier term on this store has had.
func (s *Store) Epoch() uint64 { return s.epoch }

// Ousted is closed when the node learns that another server has had the store.
func (s *Store) Ousted() <-chan struct{} { return s.ousted }

// Release gives up the hold.
func (s *Store) Release() {
	s.stopKeeping()
	s.keeper.Wait()
}

// Persist repeats a use of the store until it succeeds, ctx ends, or it fails for a cause that will not pass.
func (s *Store) Persist(ctx context.Context, use func(context.Context) error) error {
	for {
		err := use(ctx)
		if err == nil || !isPassing(err) {
			return err
		}
		if ctx.Err() == nil {
			s.unfenced.log.Warn("waiting for the store", "error", err)
		}
		select {
		case <-time.After(retryPause):
		case <-ctx.Done():
			return fmt.Errorf("%w, while waiting for the store: %w", ctx.Err(), err)
		}
	}
}

func isPassing(err error) bool {
	lasting := []error{store.ErrFenced, store.ErrHeld, store.ErrDamaged, errOtherStore, errLossyStore}
	return !slices.ContainsFunc(lasting, func(cause error) bool { return errors.Is(err, cause) })
}

func (s *Store) hold(ctx context.Context) (hold store.Hold, err error) {
	err = s.Persist(ctx, func(ctx context.Context) (err error) {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		hold, err = s.Hold(ctx, s.group)
		return err
	})
	return hold, err
}

// beginTerm writes the term as a row too, and reads both back. So a store that drops rows is refused before it can lose any.
func (s *Store) beginTerm(ctx context.Context) (err error) {
	if s.epoch, _, err = s.unfenced.Claim(ctx, termRecord); err != nil {
		return err
	}
	term := []byte(s.term)
	if err := s.unfenced.Save(ctx, termRecord, s.epoch, store.Record{Data: term, Put: []store.Row{{Key: markRow, Value: term}}}); err != nil {
		return err
	}
	_, data, err := s.Read(ctx, termRecord)
	if err != nil {
		return err
	}
	rows, err := s.Rows(ctx, termRecord, store.Only(markRow))
	if err != nil {
		return err
	}
	byKey, err := s.Get(ctx, termRecord, []string{markRow})
	isTerm := func(rows []store.Row) bool { return len(rows) == 1 && string(rows[0].Value) == s.term }
	if err == nil && (string(data) != s.term || !isTerm(rows) || !isTerm(byKey)) {
		return errLossyStore
	}
	return err
}

func (s *Store) joinTerm(ctx context.Context) error {
	epoch, term, err := s.Read(ctx, termRecord)
	if s.epoch = epoch; err == nil && string(term) != s.term {
		return errOtherStore
	}
	return err
}

func (s *Store) checkTerm(ctx context.Context) error {
	_, term, err := s.Read(ctx, termRecord)
	if err == nil && string(term) != s.term {
		s.oust()
	}
	if s.isOusted() {
		return ErrOusted
	}
	return err
}

func (s *Store) isOusted() bool {
	select {
	case <-s.ousted:
		return true
	default:
		return false
	}
}

// keep takes the hold again whenever it is lost, until ctx ends or the node is ousted.
func (s *Store) keep(ctx context.Context, hold store.Hold) {
	for s.await(ctx, hold) {
		s.unfenced.log.Warn("the server has lost its hold on the store, and takes it again")
		var err error
		if hold, err = s.hold(ctx); err != nil {
			if ctx.Err() == nil {
				s.oust()
			}
			return
		}
	}
}

// await releases a hold when it is lost, which it reports, or no longer wanted.
func (s *Store) await(ctx context.Context, hold store.Hold) (lost bool) {
	defer hold.Release()
	for {
		s.check(ctx)
		select {
		case <-time.After(checkInterval):
		case <-hold.Lost():
			return true
		case <-s.ousted:
			return false
		case <-ctx.Done():
			return false
		}
	}
}

// check leaves what it finds in the store's health. If a write has failed and no other has followed, it makes some.
func (s *Store) check(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err := s.checkTerm(ctx)
	if outage := s.unfenced.counters.StoreOutage.Load(); err != nil || outage == nil || time.Since(outage.Last) < 2*callTimeout {
		return
	}
	if epoch, _, err := s.unfenced.Claim(ctx, probeRecord); err == nil && s.Touch(ctx) == nil {
		_ = s.Delete(ctx, probeRecord, epoch)
	}
}
