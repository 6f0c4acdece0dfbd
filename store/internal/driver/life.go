package driver

import (
	"context"
	"sync"
)

// Life is the work that a store does in the background, from Open to Close.
type Life struct {
	ctx    context.Context
	cancel func()
	mu     sync.Mutex // orders Go before End's wait
	work   sync.WaitGroup
}

// NewLife starts a life.
func NewLife() *Life {
	ctx, cancel := context.WithCancel(context.Background())
	return &Life{ctx: ctx, cancel: cancel}
}

// Go runs work, which must return soon after the life ends.
func (l *Life) Go(work func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ctx.Err() != nil {
		go work()
		return
	}
	l.work.Go(work)
}

// End stops the work, and waits for it.
func (l *Life) End() {
	l.mu.Lock()
	l.cancel()
	l.mu.Unlock()
	l.work.Wait()
}
