package actors

import (
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/match"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

const (
	// maxJoinAttempts is how many worlds a join may find full or stopping before it is refused.
	maxJoinAttempts = 4
	// matchPatience is how long the matchmaker has to answer. It outlasts startPatience.
	matchPatience = 4 * time.Second
)

var errTooLate = &session.Error{Code: session.WorldEnded, Reason: "The world ended before you could join it"}

type (
	// join goes from a session to the directory, and on to a world, which may send it back.
	join struct {
		own
		presence
		identity session.Identity
		target   *storagepb.Target
		spectate bool
		errand   *meshpb.Errand // without a world until one is picked
	}
	list struct {
		own
		call *serviceCall
	}
)

func refuse(format string, args ...any) *session.Error {
	return &session.Error{Code: session.Refused, Reason: fmt.Sprintf(format, args...)}
}

// seats returns how many the join takes.
func (j *join) seats() int {
	if j.spectate {
		return 0
	}
	return 1
}

// retry has the directory pick another world for a join, unless too many have let it down.
func (n *Node) retry(j *join, setback *session.Error) {
	if j.errand = (&meshpb.Errand{Setbacks: j.errand.GetSetbacks() + 1}); j.errand.GetSetbacks() < maxJoinAttempts {
		n.send(n.directory, j)
	} else {
		n.send(j.client.pid, &joined{refusal: setback})
	}
}

func (a *directoryActor) join(j *join) {
	if j.errand.GetWorld() != nil {
		a.sendJoin(j)
		return
	}
	a.match(j.request(), func(r *meshpb.Reply) {
		if r.GetNeedsPermission() {
			a.apply(j)
		} else {
			a.matched(j, r)
		}
	})
}

func (j *join) request() *meshpb.Match {
	return &meshpb.Match{Target: j.target, Seats: uint32(j.seats()), Spectate: j.spectate, Player: post.IdentityProto(j.identity)}
}

func (a *directoryActor) matched(j *join, r *meshpb.Reply) {
	switch refusal := post.CauseOf(r.GetRefusal()); {
	case refusal == nil:
		j.errand = &meshpb.Errand{World: r.GetWorld(), Matched: r.GetMatched(), Setbacks: j.errand.GetSetbacks()}
		a.sendJoin(j)
	case refusal.Code == session.Busy && !a.alone():
		a.node.retry(j, refusal)
	default:
		a.node.send(j.client.pid, &joined{refusal: refusal})
	}
}

func (a *directoryActor) sendJoin(j *join) {
	address := post.AddressOf(j.errand.GetWorld())
	switch node := a.whereIs(address); {
	case a.worlds[address] != nil:
		a.node.send(a.worlds[address].pid, j)
	case node == "" || node == a.Self:
		a.node.retry(j, errTooLate)
	default:
		a.node.send(j.client.pid, &joined{errand: j.errand})
	}
}

// matchmaker returns the one node that picks and starts the worlds of a kind, so that they fill up one by one.
// Every node has all the listings, so any can take over at any time.
func (a *directoryActor) matchmaker(kind string) string {
	if hosts := a.hosts(kind); len(hosts) > 0 {
		return hosts[0].GetId()
	}
	return a.Self
}

// match finds or starts a world, and promises seats in it. If the cluster fails it, the refusal's code is Busy.
func (a *directoryActor) match(request *meshpb.Match, then func(*meshpb.Reply)) {
	kind := a.index.Kind(request.GetTarget().GetKind())
	if kind == nil || a.closed || a.matchmaker(kind.Name) == a.Self {
		a.matchHere(request, then)
		return
	}
	a.ask(a.matchmaker(kind.Name), &meshpb.Envelope{Content: &meshpb.Envelope_Match{Match: request}}, matchPatience, func(r *meshpb.Reply) {
		if code := session.Code(r.GetRefusal().GetCode()); code == session.Lost || code == session.Shutdown {
			r = refusedWith(errBusy)
		}
		then(r)
	})
}

func (a *directoryActor) matchHere(request *meshpb.Match, then func(*meshpb.Reply)) {
	if a.closed {
		then(refusedWith(errShutdown))
		return
	}
	choice := a.index.Pick(time.Now(), request)
	switch choice.Outcome {
	case match.Refused:
		then(refusedWith(choice.Refusal))
		return
	case match.NeedsPermission:
		then(&meshpb.Reply{NeedsPermission: true})
		return
	case match.NeedsWorld:
		kind := a.index.Kind(request.GetTarget().GetKind())
		order := &meshpb.Start{World: a.newAddress(kind).Proto(), Target: request.GetTarget(), Creator: choice.Creator}
		choice.World = a.start(kind, a.hosts(kind.Name), order)
	default: // it has been found
	}
	a.index.Promise(time.Now(), choice.World, int(request.GetSeats()))
	a.whenSettled(choice.World.Address, func(started bool) {
		if started {
			then(&meshpb.Reply{World: choice.World.Address.Proto(), Matched: choice.Outcome == match.Matched})
		} else {
			then(refusedWith(errBusy))
		}
	})
}

func (a *directoryActor) newAddress(kind *sim.Kind) post.Address {
	for {
		address := a.births[kind].Address(a.node.run())
		if a.index.Find(address) == nil && !a.dormant[address] && !a.orphans[address] && a.holds[address] == nil && a.Owner(address).Node == "" {
			return address
		}
	}
}

func (a *directoryActor) list(call *serviceCall) {
	request, done := call.frame.control.GetList(), &serviceDone{call: call}
	if reply, refusal := a.index.List(request.GetKind(), request.GetLabels()); refusal != nil {
		done.result.Failure = refusal
	} else {
		done.result = wire.Result{Type: wire.TypeOf(proto.MessageName(reply)), Payload: post.Pack(reply).GetValue()}
	}
	a.node.send(call.frame.client.pid, done)
}
