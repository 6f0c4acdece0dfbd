package actors

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
)

// datagram is a report or an unreliable packet, on its way to a world.
type datagram struct {
	own
	connection *connection
	kind       wire.Kind
	report     wire.Report
	sequence   uint64
	packet     wire.Packet
	routed     bool
}

// canWait is true of a report to a world, which needs none before its next tick.
func (d *datagram) canWait() bool { return d.routed && d.kind == wire.KindReport }

func (d *datagram) done() { d.connection.datagrams.Add(-1) }

func (d *datagram) drop(reason stats.Drop) {
	d.connection.node.counters.Drop(reason, 1)
	d.done()
}

// setRoute says where a connection's datagrams go. With no world, they are dropped.
type setRoute struct {
	own
	connection *connection
	world      *actor.PID
	view       uint32
}

type route struct {
	world  *actor.PID
	view   uint32
	newest uint64 // the sequence number of the last unreliable packet
}

// datagramActor takes every client's unreliable messages, drops the stale ones, and routes the rest.
type datagramActor struct {
	routes map[*connection]*route
}

func (a *datagramActor) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *datagram:
		a.route(ctx, m)
	case *setRoute:
		if m.world == nil {
			delete(a.routes, m.connection)
		} else {
			a.routes[m.connection] = &route{world: m.world, view: m.view}
		}
	}
}

func (a *datagramActor) route(ctx actor.Context, d *datagram) {
	switch r := a.routes[d.connection]; {
	case r == nil:
		d.drop(stats.NoWorld)
	case d.kind == wire.KindReport && d.report.View != r.view,
		d.kind == wire.KindUnreliablePacket && d.sequence <= r.newest:
		d.drop(stats.Stale)
	default:
		r.newest, d.routed = max(r.newest, d.sequence), true
		ctx.Send(r.world, d)
	}
}
