package actors

import (
	"time"

	"github.com/tactus-go/tactus/internal/host"
	"github.com/tactus-go/tactus/ticker"
)

// idleTicks without a report show that nobody plays in a world.
const idleTicks = 60

// tick is the one message of a world's ticker, which waits for done before it sends it again.
type tick struct {
	host.Tick
	due  time.Time
	done chan struct{}
	// sinceReports counts the ticks since one found anything waiting.
	sinceReports int
}

// runTicker is the ticker goroutine.
func (a *worldActor) runTicker(rate int) {
	t := &tick{done: make(chan struct{}, 1), sinceReports: idleTicks}
	ticker.Run(a.ticking, rate, func(due time.Time, dropped int) {
		t.due, t.Dropped = due, dropped
		a.mailbox.postTick(t)
		select {
		case <-t.done:
		case <-a.ticking.Done():
		}
	})
}
