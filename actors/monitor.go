package actors

import (
	"cmp"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/monitor"
	"github.com/tactus-go/tactus/internal/wire"
)

// Monitor returns what the admin port shows of the node.
func (n *Node) Monitor() *monitor.Monitor { return n.monitor }

// watch tells the monitor which delivery begins.
func (a *worldActor) watch(message any) {
	switch w := a.handle.watch; m := message.(type) {
	case *datagram:
		if m.kind == wire.KindReport {
			w.Begin("")
		} else {
			w.BeginPacket(m.packet)
		}
	case *frame:
		w.BeginPacket(m.packet)
	case *tick:
		w.Begin("a tick")
	case *join:
		w.Begin("a join")
	case *leave, *decline:
		w.Begin("a leave")
	case *connect:
		w.Begin("a drop or a return")
	case proto.Message:
		w.Begin("a message")
	default:
		w.Begin("")
	}
}

// Backlog is part of [monitor.Host].
func (a *worldActor) Backlog() int { return a.handle.mailbox.UserMessageCount() }

// Stopping is part of [monitor.Host].
func (a *worldActor) Stopping() <-chan struct{} { return a.handle.ticking.Done() }

// HasDatagrams is part of [monitor.Host].
func (a *worldActor) HasDatagrams(player string) bool {
	o := a.seats[player]
	return o != nil && o.connection != nil && o.connection.HasDatagrams()
}

// SaveSoon is part of [monitor.Host].
func (a *worldActor) SaveSoon() { a.keeper.lastSave = time.Time{} }

// watch tells the monitor which delivery begins.
func (a *serviceActor) watch(message any) {
	in := "its start or stop"
	switch m := message.(type) {
	case *serviceCall:
		in = a.node.packetName(m.frame.packet)
	case *serviceLetter:
		in = cmp.Or(string(m.letter.GetBody().MessageName()), "a message")
	case *alarm:
		in = "a timer"
	}
	a.handle.watch.Begin(in)
}

func (n *Node) packetName(p wire.Packet) string {
	if route := n.routes[p.Type]; route != nil {
		return string(route.Packet.Descriptor().FullName())
	}
	return "a packet"
}
