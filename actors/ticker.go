package actors

import (
	"time"

	"github.com/tactus-go/tactus/internal/host"
	"github.com/tactus-go/tactus/ticker"
)

// tick is the one message of a world's ticker, which waits for done before it sends it again.
type tick struct {
	host.Tick
	due  time.Time
	done chan struct{}
}

// runTicker is the ticker goroutine.
func (a *worldActor) runTicker(rate int) {
	t := &tick{done: make(chan struct{}, 1)}
	ticker.Run(a.ticking, rate, func(due time.Time, dropped int) {
		t.due, t.Dropped = due, dropped
		a.post(t)
		select {
		case <-t.done:
		case <-a.ticking.Done():
		}
	})
}
