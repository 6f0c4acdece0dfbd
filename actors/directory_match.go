package actors

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/typed"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

const (
	// maxJoinAttempts is how many worlds a join may find full or stopping before it is refused.
	maxJoinAttempts = 4
	maxListed       = 200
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

func refuse(code session.Code, format string, args ...any) *session.Error {
	return &session.Error{Code: code, Reason: fmt.Sprintf(format, args...)}
}

func unknownKind(kind string) *session.Error {
	return refuse(session.UnknownWorld, "Unknown kind of world %.64q", kind)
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
	request := &meshpb.Match{Target: j.target, Seats: uint32(j.seats()), Spectate: j.spectate, Player: post.IdentityProto(j.identity)}
	a.match(request, func(r *meshpb.Reply) {
		switch refusal := post.CauseOf(r.GetRefusal()); {
		case refusal == nil:
			j.errand = &meshpb.Errand{World: r.GetWorld(), Matched: r.GetMatched(), Setbacks: j.errand.GetSetbacks()}
			a.sendJoin(j)
		case refusal.Code == session.Busy && !a.alone():
			a.node.retry(j, refusal)
		default:
			a.node.send(j.client.pid, &joined{refusal: refusal})
		}
	})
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
	s := a.shelfOf(request.GetTarget().GetKind())
	if s == nil || a.closed || a.matchmaker(s.kind.Name) == a.Self {
		a.matchHere(request, then)
		return
	}
	a.ask(a.matchmaker(s.kind.Name), &meshpb.Envelope{Content: &meshpb.Envelope_Match{Match: request}}, matchPatience, func(r *meshpb.Reply) {
		if code := session.Code(r.GetRefusal().GetCode()); code == session.Lost || code == session.Shutdown {
			r = refusedWith(errBusy)
		}
		then(r)
	})
}

func (a *directoryActor) matchHere(request *meshpb.Match, then func(*meshpb.Reply)) {
	e, matched, refusal := a.pick(request)
	if refusal != nil {
		then(refusedWith(refusal))
		return
	}
	e.promise(int(request.GetSeats()), time.Now())
	a.whenSettled(e.address, func(started bool) {
		if started {
			then(&meshpb.Reply{World: e.address.Proto(), Matched: matched})
		} else {
			then(refusedWith(errBusy))
		}
	})
}

// pick also reports whether it went by the world's listing, which may be out of date.
func (a *directoryActor) pick(request *meshpb.Match) (_ *entry, matched bool, _ *session.Error) {
	target := request.GetTarget()
	s := a.shelfOf(target.GetKind())
	switch {
	case a.closed:
		return nil, false, errShutdown
	case s == nil:
		return nil, false, unknownKind(target.GetKind())
	case target.GetKey() != "":
		e := s.byKey[strings.ToLower(typed.Trim(target.GetKey()))]
		if e == nil || e.GetHidden() {
			return nil, false, refuse(session.UnknownWorld, "There is no %q world %.64q", s.kind.Name, target.GetKey())
		}
		return e, false, nil
	}
	var found []*entry
	if !target.GetNew() && !target.GetPrivate() {
		found = s.public(target.GetLabels())
	}
	spectate, now := request.GetSpectate(), time.Now()
	i := slices.IndexFunc(found, func(e *entry) bool {
		if spectate {
			return int(e.GetSpectators()) < s.kind.MaxSpectators
		}
		return e.taken(now)+int(request.GetSeats()) <= s.kind.Capacity
	})
	switch {
	case i >= 0:
		return found[i], true, nil
	case spectate && len(found) > 0:
		return nil, false, refuse(session.WorldFull, "No %q world has room for another spectator", s.kind.Name)
	case spectate:
		return nil, false, refuse(session.UnknownWorld, "There is no %q world to watch", s.kind.Name)
	default:
		e, refusal := a.create(s, request)
		return e, false, refusal
	}
}

func (a *directoryActor) list(call *serviceCall) {
	request, done := call.frame.control.GetList(), &serviceDone{call: call}
	defer a.node.send(call.frame.client.pid, done)
	s := a.shelfOf(request.GetKind())
	if s == nil {
		done.result.Failure = unknownKind(request.GetKind())
		return
	}
	found, reply := s.public(request.GetLabels()), new(wirepb.WorldList)
	for _, e := range found[:min(len(found), maxListed)] {
		reply.Worlds = append(reply.Worlds, &wirepb.ListedWorld{
			Kind: e.address.Kind, Key: e.address.Key, Labels: e.GetLabels(),
			Players: e.GetPlayers(), Capacity: uint32(s.kind.Capacity), Spectators: e.GetSpectators(),
		})
	}
	done.result = wire.Result{Type: wire.TypeOf(proto.MessageName(reply)), Payload: post.Pack(reply).GetValue()}
}
