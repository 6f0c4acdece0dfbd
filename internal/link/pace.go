package link

import (
	"fmt"
	"sync"
	"time"

	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/session"
)

const (
	// burst is how much unused time a peer may save up.
	burst = 2 * time.Second
	// shortestHold keeps a stream that is held back from waking for every frame.
	shortestHold = 10 * time.Millisecond
	// longestHold is how long a stream may be held back without a break.
	longestHold = 30 * time.Second
	// A peer is flooding once what is dropped has outrun floodFactor times its rate by floodGrace.
	floodFactor = 4
	floodGrace  = 3 * time.Second
)

// Rate is what a peer may send in a second: that much reliably, and as much again unreliably.
// The zero value is no limit.
type Rate struct{ Messages, Bytes int }

// cost returns the time that a message uses up, at whichever of the two rates it strains more.
func (r Rate) cost(size int) time.Duration {
	return max(time.Second/time.Duration(r.Messages), time.Second*time.Duration(size)/time.Duration(r.Bytes))
}

func (r Rate) exceeded() *session.Error {
	return &session.Error{
		Code:   session.OverLimit,
		Reason: fmt.Sprintf("Sending too fast: the limit is %d packets and %d bytes a second", r.Messages, r.Bytes),
	}
}

// allowance is a token bucket: the time, since the link began, at which it will be full again.
type allowance time.Duration

// debt returns how long it will be until the bucket is no longer overdrawn.
func (a *allowance) debt(now time.Duration) time.Duration { return time.Duration(*a) - now - burst }

func (a *allowance) spend(now, cost time.Duration) { *a = max(*a, allowance(now)) + allowance(cost) }

// pace is what the peer has used of its rate.
type pace struct {
	// These belong to the goroutine that delivers reliable frames.
	reliable allowance
	held     time.Duration // since the last break

	mu                  sync.Mutex
	unreliable, dropped allowance
}

// holdBack waits until the peer may send a reliable message. The transport then slows the peer down.
func (l *Link) holdBack(size int) {
	rate, p := l.config.Rate, &l.pace
	if rate == (Rate{}) || l.isClosing() {
		return
	}
	now := time.Since(l.heart.epoch)
	debt := p.reliable.debt(now)
	p.reliable.spend(now, rate.cost(size))
	if debt < -burst/2 {
		p.held = 0
	}
	if debt < shortestHold {
		return
	}
	if p.held += debt; p.held > longestHold {
		l.Close(rate.exceeded())
		return
	}
	l.config.Counters.HeldFrames.Add(1)
	select {
	case <-time.After(debt):
	case <-l.closing:
	}
}

// affords reports whether the peer may send the unreliable message that has just been heard.
func (l *Link) affords(size int) bool {
	rate, p := l.config.Rate, &l.pace
	if rate == (Rate{}) {
		return true
	}
	now, cost := time.Duration(l.heart.heard.Load()), rate.cost(size)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.unreliable.debt(now) < 0 {
		p.unreliable.spend(now, cost)
		return true
	}
	l.config.Counters.Drop(stats.OverRate, 1)
	if p.dropped.spend(now, cost/floodFactor); p.dropped.debt(now) > floodGrace {
		l.Close(rate.exceeded())
	}
	return false
}
