package actors

import (
	"time"

	"github.com/tactus-go/tactus/internal/match"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/session"
)

var (
	errFailedStart = &session.Error{Code: session.Internal, Reason: "The world failed to start"}
	errUnmatched   = &session.Error{Code: session.Refused, Reason: "The world is no longer what the join asks for"}
)

// presence is a session's connection, nil while it is away, and the number of the view to start on it.
type presence struct {
	client     *client
	connection *connection
	view       uint32
}

// What a session tells its world.
type (
	connect struct {
		own
		presence
	}
	leave struct {
		own
		id    string
		cause *session.Error
	}
)

// occupant is a session in a world: the world's [sim.Peer].
type occupant struct {
	presence
	world  *worldActor
	player *sim.Player
}

func (a *worldActor) join(j *join) {
	refusal := a.admit(j)
	a.publish(j.seats())
	switch {
	case refusal == errUnmatched: // the directory knows better by now
		j.errand = &meshpb.Errand{Setbacks: j.errand.GetSetbacks()}
		a.node.send(a.node.directory, j)
	case refusal == errTooLate, refusal == sim.ErrFull && j.target.GetKey() == "":
		a.node.retry(j, refusal)
	case refusal != nil:
		a.node.send(j.client.pid, &joined{refusal: refusal})
	default:
		a.node.send(j.client.pid, &joined{world: a.handle})
		if a.connect(j.presence); a.seats[j.client.id] != nil {
			a.node.send(j.client.pid, &handled{})
		}
	}
}

func (a *worldActor) admit(j *join) *session.Error {
	var rtt time.Duration
	if j.connection != nil {
		rtt = j.connection.RTT()
	}
	switch {
	case a.handle.startErr != nil:
		return errFailedStart
	case a.phase != running:
		return errTooLate
	case a.seats[j.client.id] == nil && a.core.Find(j.client.id) != nil: // the offer of its seat has yet to reach it
		return nil
	case j.errand.GetMatched() && (a.core.Listing().Private || !match.HasLabels(a.core.Listing().Labels, j.target.GetLabels())):
		return errUnmatched
	default:
		return a.core.Join(sim.Seat{Identity: j.identity, Spectator: j.spectate, RTT: rtt})
	}
}

func (a *worldActor) find(id string) *sim.Player {
	if a.phase >= closing {
		return nil
	}
	return a.core.Find(id)
}

func (a *worldActor) connect(p presence) {
	player, newcomer := a.find(p.client.id), a.checkIn(p.client.id)
	if player == nil {
		cause := errWorldGone
		if newcomer != nil && newcomer.Leaving() != nil {
			cause = newcomer.Leaving()
			newcomer.SendHeld(p.client.Send)
		} else if a.cause == errNodeGone {
			cause = errNodeGone
		}
		if cause.Code == session.Kicked { // before the world knew its session
			a.node.send(p.client.pid, &kick{cause: cause})
		}
		a.node.send(p.client.pid, &left{world: a.handle, cause: cause})
		return
	}
	if old := a.seats[p.client.id]; old != nil {
		old.unroute()
	}
	o := &occupant{presence: p, world: a, player: player}
	a.seats[p.client.id] = o
	var screen sim.Screen
	if p.connection != nil {
		// The route comes first, so that it is there for the client's first datagram.
		a.node.send(a.node.datagrams, &setRoute{connection: p.connection, world: a.handle.pid, view: p.view})
		a.byConnection[p.connection], screen = o, p.connection
	}
	a.core.Connect(player, o, screen, p.view)
}

func (a *worldActor) leave(m *leave) {
	if player := a.find(m.id); player != nil {
		a.core.Leave(player, m.cause)
	}
}

// publish tells the directory of a change to the listing, and of so many joins answered.
func (a *worldActor) publish(answered int) {
	if a.phase == closing || a.phase < closing && (a.core.TakeRelisted() || answered+a.redeemed > 0) {
		a.relist(answered)
	}
}

func (a *worldActor) relist(answered int) {
	var listing sim.Listing
	if a.phase < closing {
		listing = a.core.Listing()
	}
	a.node.counters.Players.Add(int64(listing.Players - a.players))
	a.players = listing.Players
	a.handle.labels.Store(&listing.Labels)
	a.node.send(a.node.directory, &listed{world: a.handle, listing: listing, hidden: a.phase != running, answered: answered + a.redeemed})
	a.redeemed = 0
}

func (o *occupant) unroute() {
	if o.connection != nil {
		delete(o.world.byConnection, o.connection)
		o.world.node.send(o.world.node.datagrams, &setRoute{connection: o.connection})
	}
}

func (o *occupant) Send(message []byte) { o.client.Send(message) }

func (o *occupant) Close(cause *session.Error) { o.world.node.send(o.client.pid, &kick{cause: cause}) }

func (o *occupant) Left(cause *session.Error) {
	a := o.world
	delete(a.seats, o.client.id)
	delete(a.undrained, o.client.id)
	o.unroute()
	a.publish(0) // before the client can ask for the seat again
	a.node.send(o.client.pid, &left{world: a.handle, cause: cause})
}
