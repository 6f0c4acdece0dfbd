package transport

import (
	"cmp"
	"container/list"
	"context"
	"maps"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/session"
)

const (
	defaultMaxConnections = 20_000
	defaultMaxHandshakes  = 4096

	// unvalidatedRate is how many QUIC handshakes may begin in a second without proof of their address.
	unvalidatedRate = 100
	// explainRate is how many refused peers in a second get a handshake, to be told why.
	explainRate = 20
)

// refusal is a reason to turn a peer away.
type refusal struct {
	counter stats.Drop
	reason  string
}

var (
	serverFull     = &refusal{stats.ServerFull, "The server is full"}
	handshakesFull = &refusal{stats.HandshakesFull, "Too many clients are connecting at once"}
	addressFull    = &refusal{stats.AddressFull, "Too many connections from your address"}
	addressRate    = &refusal{stats.AddressRate, "Too many new connections from your address"}
)

// load is a number of connections, and how many of them are still in their handshake.
type load struct{ connections, handshakes int }

// gate decides who may connect. Any goroutine may use it.
type gate struct {
	limits   session.Limits
	proxies  networks
	counters *stats.Counters

	unvalidated, explanations *rate.Limiter

	mu      sync.Mutex
	total   load
	sources map[netip.Prefix]*source
	swept   time.Time
	awaited list.List // of the passes whose handshake waits for its client, the longest first
}

func newGate(limits session.Limits, proxies networks, counters *stats.Counters) *gate {
	limits.MaxConnections = cmp.Or(limits.MaxConnections, defaultMaxConnections)
	limits.MaxHandshakes = cmp.Or(limits.MaxHandshakes, defaultMaxHandshakes)
	return &gate{
		limits: limits, proxies: proxies, counters: counters, sources: map[netip.Prefix]*source{},
		unvalidated:  rate.NewLimiter(unvalidatedRate, unvalidatedRate),
		explanations: rate.NewLimiter(explainRate, explainRate),
	}
}

// enter returns the pass of a new connection, or nil if it is to be dropped without a word.
// The address is the zero value while it is not proven, so that a forger cannot use up another's share.
func (g *gate) enter(from netip.Addr) *Pass {
	g.mu.Lock()
	defer g.mu.Unlock()
	p := &Pass{gate: g}
	p.displaced, p.displace = context.WithCancel(context.Background())
	if g.total.connections >= g.limits.MaxConnections {
		p.refuse(serverFull)
	} else {
		p.set(load{connections: 1})
		p.beginStep(from)
	}
	if p.refusal != nil && !g.explanations.Allow() {
		return nil
	}
	return p
}

// needsProof reports whether a QUIC client must first show that it can receive at its address.
// One that would be refused must, since that costs the server less than a handshake.
func (g *gate) needsProof(from netip.Addr) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	s := g.sources[networkOf(from)]
	calm := 2*g.total.handshakes < g.limits.MaxHandshakes && (s == nil || s.judge() == nil)
	if calm && (from.IsLoopback() || g.unvalidated.Allow()) {
		return false
	}
	g.counters.Drop(stats.Unvalidated, 1)
	return true
}

// source returns the record of an address. The caller holds the lock.
func (g *gate) source(from netip.Addr) *source {
	if time.Since(g.swept) > savedSeconds*time.Second {
		g.swept = time.Now()
		maps.DeleteFunc(g.sources, func(_ netip.Prefix, s *source) bool { return s.isIdle() })
	}
	key := networkOf(from)
	if g.sources[key] == nil {
		g.sources[key] = newSource(g.limits, from.IsLoopback())
	}
	return g.sources[key]
}
