package custody

import (
	"context"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// title is a node's lease and its term, as one. However many changes are under way, each is looked at by one call at a time.
type title struct {
	lease           Title
	confirmed, term *sharedCheck
}

func (t title) Confirm(ctx context.Context) error {
	if err := t.confirmed.do(ctx); err != nil {
		return err
	}
	return t.term.do(ctx)
}

func (t title) Check(ctx context.Context) error {
	if err := t.lease.Check(ctx); err != nil {
		return err
	}
	return t.term.do(ctx)
}

// sharedCheck gives each caller the outcome of a check that began after its call, which is as good as one of its own.
type sharedCheck struct {
	check func(context.Context) error
	begun atomic.Uint64

	turn    *semaphore.Weighted // guards the rest
	last    uint64              // the number of the last check that had an outcome
	outcome error
}

func share(check func(context.Context) error) *sharedCheck {
	return &sharedCheck{check: check, turn: semaphore.NewWeighted(1)}
}

func (s *sharedCheck) do(ctx context.Context) error {
	earlier := s.begun.Load()
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return fmt.Errorf("wait for a check of the node's title to the store: %w", err)
	}
	defer s.turn.Release(1)
	if s.last > earlier {
		return s.outcome
	}
	number := s.begun.Add(1)
	err := s.check(ctx)
	if ctx.Err() == nil {
		s.last, s.outcome = number, err
	}
	return err
}
