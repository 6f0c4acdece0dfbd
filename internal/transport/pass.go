package transport

import (
	"container/list"
	"context"
	"net"
	"net/netip"
	"time"

	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/session"
)

// Pass is one connection's place within the server's limits. Any goroutine may use it.
type Pass struct {
	gate *gate
	// displaced ends when the handshake has given way to another.
	displaced context.Context
	displace  context.CancelFunc

	// The gate's lock guards these.
	held     load
	source   *source // nil until the address is known
	refusal  *refusal
	accepted bool // the layer above has it, and counts its end

	awaited *list.Element // nil unless its handshake waits for its client
	since   time.Time     // the start of that wait
}

// PassOf returns the pass of a Conn that a server has accepted. Any other has a nil pass, which refuses nothing.
func PassOf(conn Conn) *Pass {
	c, _ := conn.(admitted)
	return c.pass
}

// admitted is a server's Conn.
type admitted struct {
	Conn

	pass   *Pass
	client net.Addr // behind any proxies
}

func (c admitted) RemoteAddr() net.Addr { return c.client }

// Refusal returns nil, or else why the connection is only there to be told that and closed.
func (p *Pass) Refusal() *session.Error {
	if p == nil {
		return nil
	}
	p.gate.mu.Lock()
	defer p.gate.mu.Unlock()
	if p.refusal == nil {
		return nil
	}
	return &session.Error{Code: session.Busy, Reason: p.refusal.reason}
}

// Settle says that the connection's handshake is over: its client has logged in, or made an HTTP request.
func (p *Pass) Settle() {
	if p != nil {
		p.gate.mu.Lock()
		defer p.gate.mu.Unlock()
		p.set(load{connections: p.held.connections})
	}
}

// Heard says that the client has done its part of the handshake, which then gives way to no other.
func (p *Pass) Heard() {
	if p != nil {
		p.gate.mu.Lock()
		defer p.gate.mu.Unlock()
		p.stopAwaiting()
	}
}

// Await undoes [Pass.Heard], for a handshake that needs another word from its client.
func (p *Pass) Await() {
	if p != nil {
		p.gate.mu.Lock()
		defer p.gate.mu.Unlock()
		if p.held.handshakes > 0 {
			p.startAwaiting()
		}
	}
}

// identify counts the connection as in its handshake, and against an address that is now known.
func (p *Pass) identify(from netip.Addr) {
	p.gate.mu.Lock()
	defer p.gate.mu.Unlock()
	if p.held.connections > 0 && p.refusal == nil {
		p.beginStep(from)
	}
}

// release gives the place back. It may be called many times.
func (p *Pass) release() {
	p.gate.mu.Lock()
	defer p.gate.mu.Unlock()
	if p.held.handshakes > 0 && !p.accepted {
		p.gate.counters.Drop(stats.HandshakeFailed, 1)
	}
	p.set(load{})
}

func (p *Pass) accept() {
	p.gate.mu.Lock()
	defer p.gate.mu.Unlock()
	p.accepted = true
}

// The callers of the rest hold the gate's lock.

// beginStep starts a handshake or its next step, if there is room for that.
func (p *Pass) beginStep(from netip.Addr) {
	known, begins := p.source != nil, p.held.handshakes == 0
	p.charge(from)
	switch {
	case p.refusal != nil:
	case begins && known && p.source.handshakes >= p.source.limit.handshakes, begins && !p.gate.makeRoom(p.source):
		p.refuse(handshakesFull)
	default:
		p.set(load{connections: 1, handshakes: 1})
		p.startAwaiting()
	}
}

func (p *Pass) startAwaiting() {
	p.stopAwaiting()
	p.awaited, p.since = p.gate.awaited.PushBack(p), time.Now()
}

func (p *Pass) stopAwaiting() {
	if p.awaited != nil {
		p.gate.awaited.Remove(p.awaited)
		p.awaited = nil
	}
}

func (p *Pass) charge(from netip.Addr) {
	if p.source != nil || !from.IsValid() || p.gate.proxies.contain(from) {
		return
	}
	s := p.gate.source(from)
	if why := s.judge(); why != nil {
		p.refuse(why)
		return
	}
	s.arrivals.Allow()
	p.source = s
	s.replace(load{}, p.held)
}

func (p *Pass) refuse(why *refusal) {
	p.set(load{})
	p.refusal = why
	p.gate.counters.TurnAway(why.counter)
}

func (p *Pass) set(held load) {
	p.gate.total.replace(p.held, held)
	if p.source != nil {
		p.source.replace(p.held, held)
	}
	p.held = held
	if held.handshakes == 0 {
		p.stopAwaiting()
	}
}

func (l *load) replace(old, with load) {
	l.connections += with.connections - old.connections
	l.handshakes += with.handshakes - old.handshakes
}
