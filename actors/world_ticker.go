package actors

import (
	"time"

	"github.com/tactus-go/tactus/ticker"
)

// tick is the one message of a world's ticker, which waits for done before it sends it again.
type tick struct {
	own
	due     time.Time
	dropped int
	done    chan struct{}
}

// runTicker is the ticker goroutine.
func (n *Node) runTicker(h *worldHandle, rate int) {
	t := &tick{done: make(chan struct{}, 1)}
	ticker.Run(h.ticking, rate, func(due time.Time, dropped int) {
		t.due, t.dropped = due, dropped
		n.send(h.pid, t)
		select {
		case <-t.done:
		case <-h.ticking.Done():
		}
	})
}
