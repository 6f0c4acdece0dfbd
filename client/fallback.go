package client

import (
	"time"

	"github.com/tactus-go/tactus/internal/transport"
)

const (
	// shortLife is the age up to which a connection that is lost may have stalled.
	shortLife = 30 * time.Second
	// shortGap is the time within which the next connection opens after a stall. If none does, it was an outage.
	shortGap = 5 * time.Second
)

// fallback chooses the transport. Some networks let each UDP flow open and then drop its packets, so QUIC
// would win every race and never work. One stall looks like any lost connection, but it repeats at once.
//
// It belongs to the goroutine that connects.
type fallback struct {
	chosen      transport.Kind // by the user, and never left
	suspectedAt time.Time      // when a connection with datagrams was lost young
	until       time.Time
}

// kind returns the transport to dial now, or none to try both.
func (f *fallback) kind() transport.Kind {
	if f.chosen == "" && time.Now().Before(f.until) {
		return transport.WebSocket
	}
	return f.chosen
}

// lost notes the loss of a connection that was welcomed.
func (f *fallback) lost(r *connection) {
	now := time.Now()
	repeats := r.opened.Sub(f.suspectedAt) < shortGap
	f.acquit()
	if r.transport == WebSocket || now.Sub(r.opened) >= shortLife {
		return
	}
	f.suspectedAt = now
	if repeats {
		f.until = now.Add(shortGap)
	}
}

// unanswered notes a connection that opened and was lost before its welcome.
func (f *fallback) unanswered() { f.until = time.Now().Add(shortGap) }

// canReplace reports whether WebSocket is yet to be tried in place of a connection.
func (f *fallback) canReplace(r *connection) bool { return r.transport != WebSocket && f.kind() == "" }

// acquit notes that the losses have another cause: the server is out of reach, or has restarted.
func (f *fallback) acquit() { f.suspectedAt, f.until = time.Time{}, time.Time{} }
