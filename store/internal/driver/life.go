// Package driver has what the SQLite and PostgreSQL stores share.
package driver

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/singleflight"
)

var errClosed = errors.New("the store is closed")

// Life is the work that a store does in the background, from Open to Close. A game's tests may open
// a store outside a synctest bubble and use it in several, so nothing here is bound to a bubble by use.
type Life struct {
	ctx     context.Context
	cancel  func()
	idle    *sync.Cond // guards working
	working int
}

// NewLife starts a life.
func NewLife() *Life {
	ctx, cancel := context.WithCancel(context.Background())
	ctx.Done() // makes the channel here
	return &Life{ctx: ctx, cancel: cancel, idle: sync.NewCond(&sync.Mutex{})}
}

// Go runs work in a goroutine. Its context ends with the life, which may be over already.
func (l *Life) Go(work func(context.Context)) {
	if !l.enter() {
		go work(l.ctx)
		return
	}
	go func() {
		defer l.leave()
		work(l.ctx)
	}()
}

// End stops the work, and waits for it.
func (l *Life) End() {
	l.idle.L.Lock()
	defer l.idle.L.Unlock()
	l.cancel()
	for l.working > 0 {
		l.idle.Wait()
	}
}

// enter makes End wait for one more piece of work, unless it is too late.
func (l *Life) enter() bool {
	l.idle.L.Lock()
	defer l.idle.L.Unlock()
	if l.ctx.Err() != nil {
		return false
	}
	l.working++
	return true
}

func (l *Life) leave() {
	l.idle.L.Lock()
	defer l.idle.L.Unlock()
	l.working--
	l.idle.Broadcast()
}

// Task is work that all who need it at one time share, and that outlasts their deadlines.
type Task struct {
	flight singleflight.Group
}

// Do starts work unless it is running, and waits for it until ctx ends.
func (t *Task) Do(ctx context.Context, life *Life, work func(context.Context) error) error {
	done := t.flight.DoChan("", func() (any, error) {
		if !life.enter() {
			return nil, errClosed
		}
		defer life.leave()
		return nil, work(life.ctx)
	})
	select {
	case result := <-done:
		return result.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}
