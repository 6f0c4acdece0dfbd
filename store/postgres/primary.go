package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tactus-go/tactus/store/internal/driver"
)

// patience is how long a call may take before the other hosts are asked, and how often they are.
const patience = time.Second

// errInDoubt marks a failure after which a change must not be made again.
var errInDoubt = errors.New("it may have been committed")

// primary sends calls to the server that takes writes. When they fail or stall it searches
// the hosts, and moves only if it finds another such server: a slow one is left to finish.
type primary struct {
	hosts   []host
	life    *driver.Life
	pool    atomic.Pointer[pool]
	moving  driver.Task
	stalled atomic.Int64 // the calls that have outlasted patience
	doubted atomic.Bool  // asks for one search
}

func (p *primary) start(ctx context.Context) error {
	found, err := search(ctx, p.hosts)
	if err != nil {
		return err
	}
	first, err := newPool(found)
	if err != nil {
		return err
	}
	p.pool.Store(first)
	p.life.Go(func(ctx context.Context) {
		for ctx.Err() == nil {
			if p.doubted.Swap(false) || p.stalled.Load() > 0 {
				_ = p.moving.Do(ctx, p.life, p.move) // the calls report what is wrong
			}
			pause(ctx, patience)
		}
	})
	return nil
}

// call runs attempt, and if it says that the server is gone, once more after a search.
func (p *primary) call(ctx context.Context, attempt func(*pool) (gone bool, err error)) error {
	defer p.watch()()
	first := p.pool.Load()
	gone, err := attempt(first)
	switch {
	case !gone || errors.Is(context.Cause(ctx), context.Canceled):
		return err
	case ctx.Err() != nil || errors.Is(err, errInDoubt):
		p.doubted.Store(true)
		return err
	}
	if p.pool.Load() == first {
		if searchErr := p.moving.Do(ctx, p.life, p.move); searchErr != nil {
			return fmt.Errorf("%w; no host takes writes: %w", err, searchErr)
		}
	}
	_, err = attempt(p.pool.Load())
	return err
}

// watch counts a call as stalled, from when it has outlasted patience until done is called.
func (p *primary) watch() (done func()) {
	timer := time.AfterFunc(patience, func() { p.stalled.Add(1) })
	return func() {
		if !timer.Stop() {
			p.stalled.Add(-1)
		}
	}
}

// move searches the hosts, and replaces the pool if another server takes writes.
func (p *primary) move(ctx context.Context) error {
	current := p.pool.Load()
	i := slices.Index(p.hosts, current.host)
	found, err := search(ctx, slices.Concat(p.hosts[i:], p.hosts[:i]))
	switch {
	case err != nil || found.started == current.started:
		return err
	case current.supersedes(found):
		return fmt.Errorf("the server at %s is a former primary, and lacks the saves since its failover", found.host)
	}
	next, err := newPool(found)
	if err != nil {
		return err
	}
	p.pool.Store(next)
	current.cut()
	p.life.Go(func(context.Context) { current.close() })
	return nil
}

// close must follow the end of p.life.
func (p *primary) close() {
	if current := p.pool.Load(); current != nil {
		current.close()
	}
}
