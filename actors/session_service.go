package actors

import (
	"log/slog"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/monitor"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/service"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

var errLate = &session.Error{Code: session.Timeout, Reason: "The server took too long"}

type (
	// serviceCall is a frame on its way to a service, through the directory.
	serviceCall struct {
		own
		frame    *frame
		to       post.Address
		identity session.Identity
		network  netip.Prefix
		deadline time.Time
		asker    *meshpb.Asker // if the session is on another node

		// Whichever comes first takes it and answers it: its service, or its withdrawal at the deadline.
		taken      atomic.Bool
		withdrawal *time.Timer

		// These belong to the session.
		timer      *time.Timer
		late, hung bool
	}
	// serviceDone comes back through the directory too, so that it follows what the handler sent the player.
	serviceDone struct {
		own
		call   *serviceCall
		result wire.Result
	}
	serviceLate struct {
		own
		call *serviceCall
	}
)

func (a *sessionActor) callService(f *frame, route *service.Route) {
	key, err := route.Key(a.identity, f.packet.Payload)
	if err != nil {
		refusal := fault.Refusal(err)
		if refusal == nil {
			a.node.report(slog.LevelError, "a service's Key function failed", route.Kind.Name, err)
			refusal = fault.ErrInternal
		}
		a.finishCall(f, wire.Result{Failure: refusal}, false)
		return
	}
	call := &serviceCall{
		frame: f, to: post.Address{Kind: route.Kind.Name, Key: key},
		identity: a.identity, network: a.network, deadline: time.Now().Add(route.Kind.Timeout),
	}
	call.timer = time.AfterFunc(route.Kind.Timeout, func() { a.node.send(a.client.pid, &serviceLate{call: call}) })
	a.call = call
	a.node.send(a.node.directory, call)
}

// withdrawAtDeadline ends a call that its service has not begun by then.
func (n *Node) withdrawAtDeadline(call *serviceCall) {
	call.withdrawal = time.AfterFunc(time.Until(call.deadline), func() {
		if call.taken.CompareAndSwap(false, true) {
			n.send(n.directory, &serviceDone{call: call, result: wire.Result{Failure: errLate}})
		}
	})
}

// begin reports false if the call has been withdrawn.
func (call *serviceCall) begin() bool {
	call.withdrawal.Stop()
	return call.taken.CompareAndSwap(false, true)
}

// serviceLate tells the client of a missed deadline. It comes again if the handler then hangs.
func (a *sessionActor) serviceLate(m *serviceLate) {
	switch call := m.call; {
	case call != a.call:
	case call.late:
		call.hung = true
	default:
		call.late = true
		call.timer.Reset(monitor.StuckAfter)
		a.reply(call.frame, wire.Result{Failure: errLate})
	}
}

func (a *sessionActor) serviceDone(m *serviceDone) {
	switch m.call {
	case a.call:
		a.finishCall(m.call.frame, m.result, m.call.late)
		a.afterCall()
	case a.behind:
		a.behind = nil
	}
}

func (a *sessionActor) afterCall() {
	stop(a.call.timer)
	if a.call = nil; a.following {
		a.follow(a.destination)
	}
}

func (a *sessionActor) finishCall(f *frame, result wire.Result, replied bool) {
	if failure := result.Failure; failure != nil && failure.Code == session.ProtocolError {
		f.channel.CloseLink(failure)
	} else if !replied {
		a.reply(f, result)
	}
	<-a.client.credits
}

func packetProto(p wire.Packet) *storagepb.Packet {
	return &storagepb.Packet{Type: uint32(p.Type), Seen: uint64(p.Seen), Payload: p.Payload, Request: p.Request}
}

func packetOf(p *storagepb.Packet) wire.Packet {
	return wire.Packet{Type: wire.TypeID(p.GetType()), Seen: wire.Moment(p.GetSeen()), Payload: p.GetPayload(), Request: p.GetRequest()}
}
