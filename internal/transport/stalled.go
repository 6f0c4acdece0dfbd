package transport

import (
	"context"
	"io"
	"time"

	"github.com/tactus-go/tactus/internal/stats"
)

const (
	// stallTime is how long a step of a handshake is safe from a newcomer. Without
	// it, a crowd of honest clients would displace each other, and none would finish.
	stallTime = 2 * time.Second
	// maxSearch is how many of the oldest handshakes a newcomer is compared with.
	maxSearch = 64
)

// makeRoom reports whether there is a place for one more handshake from an address, which is nil if unknown. If all are taken,
// the oldest gives way that has stalled, or whose address has more than the newcomer's would. The caller holds the lock.
func (g *gate) makeRoom(newcomer *source) bool {
	if g.total.handshakes < g.limits.MaxHandshakes {
		return true
	}
	fair := 1
	if newcomer != nil {
		fair += newcomer.handshakes
	}
	for e, n := g.awaited.Front(), 0; e != nil && n < maxSearch; e, n = e.Next(), n+1 {
		p, _ := e.Value.(*Pass)
		if time.Since(p.since) >= stallTime || p.source != nil && p.source.handshakes > fair {
			p.giveWay()
			return true
		}
	}
	return false
}

// giveWay leaves the connection counted until it has ended, since quic-go cannot close one before its TLS is done.
func (p *Pass) giveWay() {
	p.set(load{connections: 1})
	p.refusal = handshakesFull
	p.gate.counters.TurnAway(stats.HandshakesFull)
	p.displace()
}

// closeIfDisplaced has the connection closed once its handshake has given way.
func (p *Pass) closeIfDisplaced(conn io.Closer) {
	context.AfterFunc(p.displaced, func() { _ = conn.Close() })
}
