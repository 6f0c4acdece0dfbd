package actors

import (
	"sync"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/host"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
)

// maxDatagrams is how many of a connection's datagrams may wait in one mailbox. More are dropped.
const maxDatagrams = 256

// datagram is a report or an unreliable packet, on its way to a world.
type datagram struct {
	host.Datagram
	body     []byte // which the report or the packet points into
	sequence uint64
	route    *route // nil until the datagram actor has passed it on
}

// spentReports have been delivered. A packet is never among them, since a game may put off its handling.
var spentReports = sync.Pool{New: func() any { return new(datagram) }}

// newDatagram copies the body.
func newDatagram(c *connection, kind wire.Kind, body []byte) *datagram {
	d := spentReports.Get().(*datagram)
	d.Conn, d.Kind, d.body = c, kind, append(d.body, body...)
	return d
}

func (d *datagram) recycle() {
	*d = datagram{body: d.body[:0]}
	spentReports.Put(d)
}

// canWait is true of a report to a world, which needs none before its next tick.
func (d *datagram) canWait() bool { return d.route != nil && d.Kind == wire.KindReport }

type route struct {
	event.Route
	newest uint64 // the sequence number of the last unreliable packet
	// waiting counts those that the world has not taken. What a world that stops leaves untaken goes with its route.
	waiting atomic.Int32
}

// datagramActor takes every client's unreliable messages, drops the stale ones, and routes the rest.
type datagramActor struct {
	*shell
	routes map[*connection]*route
}

func (n *Node) startDatagrams() {
	a := &datagramActor{n.newShell(n.Datagrams, n.uniqueName("datagrams"), 0), map[*connection]*route{}}
	a.mailbox.keepGoroutine()
	a.spawn(a)
}

func (a *datagramActor) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *datagram:
		a.route(m)
	case event.Route:
		if m.World == nil {
			delete(a.routes, m.Conn.(*connection))
		} else {
			a.routes[m.Conn.(*connection)] = &route{Route: m}
		}
	}
}

func (a *datagramActor) route(d *datagram) {
	c, counters := d.Conn.(*connection), a.node.Counters
	c.datagrams.Add(-1)
	switch r := a.routes[c]; {
	case r == nil:
		counters.Drop(stats.NoWorld, 1)
	case d.Kind == wire.KindReport && d.Report.View != r.View,
		d.Kind == wire.KindUnreliablePacket && d.sequence <= r.newest:
		counters.Drop(stats.Stale, 1)
	case r.waiting.Load() >= maxDatagrams:
		counters.Drop(stats.DatagramFlood, 1)
	default:
		r.newest, d.route = max(r.newest, d.sequence), r
		r.waiting.Add(1)
		a.node.send(r.World, d)
	}
}
