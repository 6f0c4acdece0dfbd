package actors

import (
	"sync/atomic"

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
	route      *route // nil until the datagram actor has passed it on
}

// canWait is true of a report to a world, which needs none before its next tick.
func (d *datagram) canWait() bool { return d.route != nil && d.kind == wire.KindReport }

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
	// waiting counts those that the world has not taken. What a world that stops leaves untaken goes with its route.
	waiting atomic.Int32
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
	d.connection.datagrams.Add(-1)
	counters := d.connection.node.counters
	switch r := a.routes[d.connection]; {
	case r == nil:
		counters.Drop(stats.NoWorld, 1)
	case d.kind == wire.KindReport && d.report.View != r.view,
		d.kind == wire.KindUnreliablePacket && d.sequence <= r.newest:
		counters.Drop(stats.Stale, 1)
	case r.waiting.Load() >= maxDatagrams:
		counters.Drop(stats.DatagramFlood, 1)
	default:
		r.newest, d.route = max(r.newest, d.sequence), r
		r.waiting.Add(1)
		ctx.Send(r.world, d)
	}
}
