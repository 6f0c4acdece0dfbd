package actors

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

var (
	errSeated      = &session.Error{Code: session.Refused, Reason: "Already in a world: leave it first"}
	errTransferred = &session.Error{Code: session.Transferred, Reason: "You were moved to another world"}
	errElsewhere   = &session.Error{Code: session.Left, Reason: "The player has gone elsewhere"}
	errWorldGone   = &session.Error{Code: session.WorldEnded, Reason: "The world has ended"}
)

// What a session is told about its seat.
type (
	// joined answers a join. With a world, handled follows once the view has been sent.
	joined struct {
		own
		world   *worldHandle
		refusal *session.Error
	}
	left struct {
		own
		world *worldHandle
		cause *session.Error
	}
	// adopt offers a seat that the player did not ask for, by way of the directory:
	// one in a restored world, or one that a transfer from another world has taken.
	adopt struct {
		own
		world     *worldHandle
		from      post.Address
		identity  session.Identity
		spectator bool
		joinedAt  int64
	}
)

// seat is a session actor's state as regards its world.
type seat struct {
	world     *worldHandle
	spectator bool
	told      *connection // the one that the world knows of
	views     uint32
	evictedBy post.Address // the last world, if it ended with the player in it

	// Each of these holds up the line.
	joining    *frame
	afterLeave func()
	moving     bool // the leave is part of a transfer, and the client need not know of it
}

// presence returns the present connection, with a number for its new view.
func (a *sessionActor) presence() presence {
	a.told = a.connection
	a.views++
	return presence{client: a.client, connection: a.connection, view: a.views}
}

// syncSeat tells the world if the player's connection has changed.
func (a *sessionActor) syncSeat() {
	if a.world != nil && a.told != a.connection && a.departures == 0 && a.afterLeave == nil {
		a.node.send(a.world.pid, &connect{presence: a.presence()})
	}
}

func (a *sessionActor) join(f *frame) {
	j := f.control.GetJoin()
	target := &storagepb.Target{Kind: j.GetKind(), Key: j.GetKey(), Labels: j.GetLabels(), New: j.GetNew(), Private: j.GetPrivate()}
	if j.GetParamsType() != "" {
		target.Params = &anypb.Any{TypeUrl: post.TypeURL(protoreflect.FullName(j.GetParamsType())), Value: j.GetParams()}
	}
	switch {
	case a.world == nil:
		a.joining, a.spectator = f, j.GetSpectate()
		a.node.send(a.node.directory, &join{presence: a.presence(), identity: a.identity, target: target, spectate: j.GetSpectate()})
	case a.satisfies(j):
		a.complete(f, wire.Result{})
	default:
		a.complete(f, wire.Result{Failure: errSeated})
	}
}

// satisfies reports whether the seat is what a join asks for, as after a page is reloaded.
func (a *sessionActor) satisfies(j *wirepb.Join) bool {
	at := a.world.address
	return sameName(j.GetKind(), at.Kind) && (j.GetKey() == "" || sameName(j.GetKey(), at.Key)) &&
		j.GetSpectate() == a.spectator && !j.GetNew() && !j.GetPrivate()
}

func sameName(typed, name string) bool { return strings.EqualFold(trim(typed), name) }

func (a *sessionActor) joined(m *joined) {
	if a.world = m.world; m.world != nil {
		a.inFlight.push(a.joining)
	} else {
		a.complete(a.joining, wire.Result{Failure: m.refusal})
	}
	a.joining, a.evictedBy = nil, post.Address{}
}

// leave gives up the seat, if there is one, and then calls done.
func (a *sessionActor) leave(cause *session.Error, done func()) {
	if a.world == nil {
		a.evictedBy = post.Address{}
		done()
		return
	}
	a.afterLeave = done
	a.node.send(a.world.pid, &leave{id: a.client.id, cause: cause})
}

func (a *sessionActor) left(m *left) {
	if m.world != a.world {
		return
	}
	for a.inFlight.len() > 0 {
		a.complete(a.inFlight.pop(), wire.Result{Failure: m.cause})
	}
	if !a.moving {
		a.client.Send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Left{Left: wire.Cause(m.cause)}}))
	}
	done := a.afterLeave
	if a.world, a.afterLeave, a.moving = nil, nil, false; done != nil {
		done()
	} else if m.cause.Code == session.WorldEnded {
		a.evictedBy = m.world.address
	}
}

func (a *sessionActor) adopt(m *adopt) {
	if a.taken++; a.taken == 1 {
		a.identity = m.identity
	}
	a.waiting.push(m)
}

// move takes an offered seat, unless the player has since left or joined a world by itself.
func (a *sessionActor) move(m *adopt) {
	switch {
	case a.world != nil && a.world.address == m.from:
		a.moving = true
		a.leave(errTransferred, func() { a.sit(m) })
	case a.world == nil && a.evictedBy == m.from && m.from != post.Address{}:
		a.sit(m)
	case a.views == 0: // it has been nowhere yet, as after a restart
		if a.sit(m); a.connection == nil && a.expiry == nil {
			a.awaitReturn()
		}
	default:
		a.node.send(m.world.pid, &leave{id: a.client.id, cause: errElsewhere})
	}
}

func (a *sessionActor) sit(m *adopt) {
	a.world, a.spectator, a.evictedBy = m.world, m.spectator, post.Address{}
	a.node.send(a.world.pid, &connect{presence: a.presence()})
	if isClosed(a.world.done) { // it may have stopped before that arrived
		a.node.send(a.client.pid, &left{world: a.world, cause: errWorldGone})
	}
}
