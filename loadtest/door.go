package loadtest

import (
	"context"
	"sync"
)

// door lets a few bots dial at a time. If the first to finish has failed, the server
// is probably not there, and the rest do not queue to hear the same, until one gets through.
type door struct {
	turns chan struct{}

	mu      sync.Mutex
	open    chan struct{} // closed while nobody need queue
	decided bool          // one has finished
	reached bool          // one has got through
}

func newDoor(width int) *door {
	return &door{turns: make(chan struct{}, width), open: make(chan struct{})}
}

func (d *door) pass(ctx context.Context, dial func() error) error {
	d.mu.Lock()
	open := d.open
	d.mu.Unlock()
	select {
	case d.turns <- struct{}{}:
		defer func() { <-d.turns }()
	case <-open:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	err := dial()

	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case err != nil && !d.decided:
		close(d.open)
	case err == nil && !d.reached:
		d.open, d.reached = nil, true
	}
	d.decided = true
	return err
}
