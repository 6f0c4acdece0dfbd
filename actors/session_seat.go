package actors

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/match"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/typed"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

var (
	errLeft        = &session.Error{Code: session.Left, Reason: "You left"}
	errSeated      = &session.Error{Code: session.Refused, Reason: "Already in a world: leave it first"}
	errTransferred = &session.Error{Code: session.Transferred, Reason: "You were moved to another world"}
	errElsewhere   = &session.Error{Code: session.Left, Reason: "The player has gone elsewhere"}
	errWorldGone   = &session.Error{Code: session.WorldEnded, Reason: "The world has ended"}
)

// What a session is told about its seat.
type (
	// joined answers a join. With a world, handled follows once the view has been sent. With an errand, the world is on another node.
	joined struct {
		own
		world   *worldHandle
		errand  *meshpb.Errand
		refusal *session.Error
	}
	left struct {
		own
		world *worldHandle
		cause *session.Error
	}
)

// seat is a session actor's state as regards its world.
type seat struct {
	world     *worldHandle
	spectator bool
	told      *connection // the one that the world knows of
	views     uint32
	evictedBy post.Address // the last world, if it ended with the player in it
	// offeredAt is when the player joined the world, if the seat is one from a checkpoint.
	offeredAt int64

	// Each of these holds up the line.
	joining *frame
	leaving any // what it gives up its seat for: a *frame, a *depart or an *offer
}

// seated reports whether a view will follow a welcome.
func (a *sessionActor) seated() bool {
	return (a.world != nil || a.claimed != nil) && a.departures == 0
}

// presence returns the present connection, with a number for its new view.
func (a *sessionActor) presence() presence {
	a.told = a.connection
	a.views++
	return presence{client: a.client, connection: a.connection, view: a.views}
}

// syncSeat tells the world if the player's connection has changed.
func (a *sessionActor) syncSeat() {
	if a.world != nil && a.told != a.connection && a.departures == 0 && a.leaving == nil {
		a.node.send(a.world.pid, &connect{presence: a.presence()})
	}
}

func (a *sessionActor) join(f *frame) {
	j := f.control.GetJoin()
	target := &storagepb.Target{Kind: j.GetKind(), Key: j.GetKey(), Labels: j.GetLabels(), New: j.GetNew(), Private: j.GetPrivate()}
	if j.GetParamsType() != "" {
		target.Params = &anypb.Any{TypeUrl: post.TypeURL(protoreflect.FullName(j.GetParamsType())), Value: j.GetParams()}
	}
	errand := a.errand
	switch a.errand = nil; {
	case a.world == nil:
		a.joining, a.spectator = f, j.GetSpectate()
		a.node.send(a.node.directory, &join{presence: a.presence(), identity: a.identity, target: target, spectate: a.spectator, errand: errand})
	case a.satisfies(j):
		a.complete(f, wire.Result{})
	default:
		a.complete(f, wire.Result{Failure: errSeated})
	}
}

// satisfies reports whether the seat is what a join asks for, as after a page is reloaded.
func (a *sessionActor) satisfies(j *wirepb.Join) bool {
	at := a.world.address
	picked := sameName(j.GetKey(), at.Key) || j.GetKey() == "" && match.HasLabels(*a.world.labels.Load(), j.GetLabels())
	return sameName(j.GetKind(), at.Kind) && picked && j.GetSpectate() == a.spectator && !j.GetNew() && !j.GetPrivate()
}

func sameName(given, name string) bool { return strings.EqualFold(typed.Trim(given), name) }

func (a *sessionActor) joined(m *joined) {
	f := a.joining
	if a.joining, a.world = nil, m.world; m.world != nil {
		a.inFlight.push(f)
		a.evictedBy, a.offeredAt = post.Address{}, 0
		return
	}
	a.views-- // the view never began, so a seat that is offered later still finds the player free
	if m.errand == nil {
		a.complete(f, wire.Result{Failure: m.refusal})
		return
	}
	a.errand = m.errand
	a.putBack(f)
	a.follow(post.AddressOf(m.errand.GetWorld()))
}

// leave gives up the seat, if there is one, and then goes on with the item that asked for that.
func (a *sessionActor) leave(item any, cause *session.Error) {
	if a.leaving = item; a.world == nil {
		a.afterLeave()
	} else {
		a.node.send(a.world.pid, &leave{id: a.client.id, cause: cause})
	}
}

func (a *sessionActor) afterLeave() {
	item := a.leaving
	a.world, a.leaving, a.evictedBy = nil, nil, post.Address{}
	switch m := item.(type) {
	case *frame:
		a.complete(m, wire.Result{})
	case *depart:
		a.departures--
	case *offer:
		a.claim(m.Offer)
	}
}

func (a *sessionActor) left(m *left) {
	if m.world != a.world {
		return
	}
	for a.inFlight.len() > 0 {
		a.complete(a.inFlight.pop(), wire.Result{Failure: m.cause})
	}
	if _, transferred := a.leaving.(*offer); !transferred {
		a.tellLeft(m.cause)
	}
	if a.leaving != nil {
		a.afterLeave()
	} else if a.world = nil; m.cause.Code == session.WorldEnded || m.cause == errNodeGone {
		a.evictedBy = m.world.address
	}
}

// tellLeft ends the session instead if the seat outlives this node. The client then finds it again as after a crash.
func (a *sessionActor) tellLeft(cause *session.Error) {
	if cause == errNodeGone {
		a.endSession(cause)
		a.stopWaiting()
		return
	}
	a.client.Send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Left{Left: wire.Cause(cause)}}))
}

func (a *sessionActor) takeOffer(m *offer) {
	a.taken++
	a.waiting.push(m)
}

// consider takes an offered seat, unless the player has since left or joined a world by itself.
func (a *sessionActor) consider(m *offer) {
	world, from := post.AddressOf(m.GetWorld()), post.AddressOf(m.GetFrom())
	switch {
	case a.world != nil && a.world.address == world: // a repeat
	case a.world != nil && a.world.address == from:
		a.leave(m, errTransferred)
	case a.world != nil && a.offeredAt != 0 && a.offeredAt < m.GetJoinedAt(): // it moved shortly before a crash, and is in two checkpoints
		a.leave(m, errElsewhere)
	case a.world == nil && a.evictedBy != post.Address{} && (a.evictedBy == from || a.evictedBy == world):
		a.claim(m.Offer)
	case a.views == 0: // it has been nowhere yet, as after a restart
		a.claim(m.Offer)
		if a.bar != nil {
			a.depart(a.bar.cause)
		} else if a.connection == nil && a.expiry == nil {
			a.awaitReturn()
		}
	default:
		a.node.send(a.node.directory, (*decline)(m))
	}
}

func (a *sessionActor) sit(w *worldHandle, seat *meshpb.Offer) {
	a.world, a.spectator, a.evictedBy, a.offeredAt = w, seat.GetSpectator(), post.Address{}, seat.GetJoinedAt()
	a.node.send(w.pid, &connect{presence: a.presence()})
	if isClosed(w.done) { // it may have stopped before that arrived
		a.node.send(a.client.pid, &left{world: w, cause: errWorldGone})
	}
}
