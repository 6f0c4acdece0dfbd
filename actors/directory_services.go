package actors

import (
	"time"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/service"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// callPatience is how long past its deadline a call to another node may take, before it counts as lost on the way.
const callPatience = 15 * time.Second

var (
	errBusy    = &session.Error{Code: session.Busy, Reason: "The server is too busy: try again"}
	errTooMany = &session.Error{Code: session.Busy, Reason: "You have asked for too many different things: try again later"}
)

// serviceIdle offers to stop, if the service has taken all that the directory sent it.
type serviceIdle struct {
	own
	service *serviceHandle
}

// serviceIndex is the directory's state as regards services.
type serviceIndex struct {
	services       map[post.Address]*serviceHandle
	started        map[quota]int
	servicesClosed bool
}

// quota names the services of a kind that one player has started or, without a player, all of them.
type quota struct{ kind, player string }

// callService takes a player's packet to its service, on whichever node.
func (a *directoryActor) callService(call *serviceCall) {
	fail := func(refusal *session.Error) {
		a.serviceDone(&serviceDone{call: call, result: wire.Result{Failure: refusal}})
	}
	a.placeWithin(time.Until(call.deadline), call.to, func(node string) {
		switch node {
		case "":
			fail(errBusy)
		case a.Self:
			if refusal := a.toService(a.node.serviceKind(call.to.Kind), call.to.Key, call); refusal != nil {
				fail(refusal)
			}
		default:
			a.forwardCall(node, call)
		}
	})
}

func (a *directoryActor) forwardCall(node string, call *serviceCall) {
	left := time.Until(call.deadline)
	e := &meshpb.Envelope{Asker: call.asker, Content: &meshpb.Envelope_Call{Call: &meshpb.Call{
		To: call.to.Proto(), Identity: post.IdentityProto(call.identity), Packet: packetProto(call.frame.packet), TimeLeft: int64(left),
		Network: call.network.String(),
	}}}
	if call.asker != nil {
		a.tell(node, e)
		return
	}
	a.ask(node, e, left+callPatience, func(r *meshpb.Reply) {
		result := wire.Result{Type: wire.TypeID(r.GetType()), Payload: r.GetPayload(), Failure: post.CauseOf(r.GetRefusal())}
		a.serviceDone(&serviceDone{call: call, result: result})
	})
}

func (a *directoryActor) takeCall(asker *meshpb.Asker, c *meshpb.Call) {
	call := &serviceCall{
		frame: &frame{packet: packetOf(c.GetPacket())}, to: post.AddressOf(c.GetTo()), identity: post.IdentityOf(c.GetIdentity()),
		deadline: time.Now().Add(time.Duration(c.GetTimeLeft())), asker: asker, network: networkOf(c.GetNetwork()),
	}
	if a.node.serviceKind(call.to.Kind) == nil {
		a.serviceDone(&serviceDone{call: call, result: wire.Result{Failure: errNobody}})
	} else {
		a.callService(call)
	}
}

func (a *directoryActor) serviceDone(m *serviceDone) {
	if r := m.result; m.call.asker != nil {
		a.answer(m.call.asker, &meshpb.Reply{Type: uint32(r.Type), Payload: r.Payload, Refusal: post.CauseProto(r.Failure)})
	} else {
		c := m.call.frame.client
		a.inOrder(playerAddress(c.id), a.Revision, func() { a.node.send(c.pid, m) }) // behind what the handler has sent the player
	}
}

// toService queues a *serviceCall or a *serviceLetter for a service of this node, which it starts if need be.
func (a *directoryActor) toService(kind *service.Kind, key string, message any) *session.Error {
	if a.servicesClosed {
		return errShutdown
	}
	address := post.Address{Kind: kind.Name, Key: key}
	player, restoring := "", false
	switch m := message.(type) {
	case *serviceCall:
		player = m.identity.ID
	case *serviceLetter:
		restoring, m.queued = m.letter == nil, time.Now()
	}
	if refusal := a.checkRoom(kind, address, player); refusal != nil && !restoring {
		a.node.counters.Drop(stats.MailboxFull, 1)
		return refusal
	}
	s := a.serviceAt(kind, address, player)
	if call, ok := message.(*serviceCall); ok {
		a.node.withdrawAtDeadline(call)
	}
	s.queued.Add(1)
	a.node.send(s.pid, message)
	return nil
}

func (a *directoryActor) checkRoom(kind *service.Kind, address post.Address, player string) *session.Error {
	switch s := a.services[address]; {
	case s != nil && s.queued.Load() >= int64(kind.MaxQueued), s == nil && a.started[quota{kind.Name, ""}] >= kind.MaxServices:
		return errBusy
	case s != nil && player != "" && s.watch.IsStuck(): // or each of a player's packets would wait out its Timeout
		return errBusy
	case s == nil && player != "" && a.started[quota{kind.Name, player}] >= kind.MaxPerPlayer:
		return errTooMany
	default:
		return nil
	}
}

// serviceAt returns a service's actor, which it spawns if need be, on the account of a player or of nobody.
func (a *directoryActor) serviceAt(kind *service.Kind, address post.Address, player string) *serviceHandle {
	s := a.services[address]
	if s == nil {
		s = a.node.spawnService(kind, address)
		a.services[address], s.starter = s, player
		a.countService(s, 1)
	}
	return s
}

// retireService removes a resting service. One with subscriptions stays, so that the limits bound those too.
func (a *directoryActor) retireService(m *serviceIdle) {
	s := m.service
	if a.services[s.address] == s && s.queued.Load() == 0 && s.resting.Load() && a.subscriptions[s.address] == nil && a.holds[s.address] == nil {
		a.removeService(s)
		a.node.send(s.pid, retire{})
	}
}

func (a *directoryActor) removeService(s *serviceHandle) {
	delete(a.services, s.address)
	a.countService(s, -1)
	a.releaseIfUnused(s.address)
}

// handOver stops a service once it has done what it has, and starts it on another node. Its mail waits meanwhile.
func (a *directoryActor) handOver(s *serviceHandle) {
	h := a.hold(s.address)
	if s.queued.Load() > 0 || !s.resting.Load() {
		a.deliver(s.address, nil)
	}
	a.node.send(s.pid, shutDown{})
	go func() {
		if wait(a.node.serving, s.done) {
			a.node.later(func(a *directoryActor) {
				for topic := range a.subscriptions[s.address] {
					a.deliver(s.address, post.Subscription(topic, s.address, true))
				}
				a.unsubscribeAll(s.address)
				a.removeService(s)
				a.rewrite(h, a.Release(s.address), 0)
			})
		}
	}()
}

func (a *directoryActor) countService(s *serviceHandle, change int) {
	add := func(q quota) {
		if a.started[q] += change; a.started[q] == 0 {
			delete(a.started, q)
		}
	}
	if add(quota{s.address.Kind, ""}); s.starter != "" {
		add(quota{s.address.Kind, s.starter})
	}
	if s.address != post.Lot {
		a.node.counters.Services.Add(int64(change))
	} else if change < 0 {
		a.node.counters.Parked.Store(0) // another node may count them next
	}
}
