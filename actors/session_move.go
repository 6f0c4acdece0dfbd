package actors

import (
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

// followGrace is how long a session waits for its client to follow it to another node, before its world hears of that.
const followGrace = 3 * time.Second

type (
	// moved says that a session's world has gone to another node, without the frames that it had not handled.
	moved struct {
		own
		world *worldHandle
	}
	// pack comes after every frame that a detached channel has counted.
	pack struct {
		own
		taken int
	}
	graceOver struct{ own }
)

// journey is a session actor's state as regards getting to its world's node.
type journey struct {
	following   bool // it waits for the directory; this holds up the line
	destination post.Address
	// claimed is the seat to take there. Otherwise errand is for the join at the head of the line, or neither is set.
	claimed *meshpb.Offer
	errand  *meshpb.Errand

	detached *connection // its channel is off this connection
	expected *time.Timer // runs while its client is on the way here; this holds up the line
	stays    bool        // a drain has found no other node; the next one pokes it
}

// follow waits for a call in flight or a confirmation, whose answer could not find the session on another node.
func (a *sessionActor) follow(world post.Address) {
	if a.following, a.destination = true, world; a.call == nil && a.unsaved == 0 {
		a.node.send(a.node.directory, &follow{client: a.client, world: world})
	}
}

func (a *sessionActor) found(m *found) {
	if m.elsewhere {
		if channel := a.client.channel.Load(); channel != nil {
			if a.behind != nil && a.behind.frame.channel == channel { // no other node would hear of its end
				channel.End(errStalledMove)
			}
			channel.Detach()
		}
		a.detached = a.connection
		a.node.send(a.client.pid, &pack{taken: a.taken})
		return
	}
	if a.detached != nil { // it stays after all, and a resume brings what was not counted
		a.detached.Close(link.ErrLost)
	}
	claimed := a.claimed
	a.following, a.claimed, a.detached, a.stays = false, nil, nil, a.destination == post.Address{}
	switch {
	case claimed == nil:
	case m.world != nil:
		a.sit(m.world, claimed)
	default:
		a.tellLeft(m.whyNot)
	}
}

// moved puts what the world did not finish back in line, and goes after it.
func (a *sessionActor) moved(m *moved) {
	if m.world != a.world {
		return
	}
	var unfinished []any
	for a.inFlight.len() > 0 {
		unfinished = append(unfinished, a.inFlight.pop())
	}
	if a.leaving != nil {
		unfinished = append(unfinished, a.leaving)
	}
	a.putBack(unfinished...)
	a.claim(&meshpb.Offer{World: a.world.address.Proto(), Spectator: a.spectator, JoinedAt: a.offeredAt})
	a.world, a.leaving = nil, nil
}

// claim sets out for a seat that the player has.
func (a *sessionActor) claim(seat *meshpb.Offer) {
	a.claimed = seat
	a.follow(post.AddressOf(seat.GetWorld()))
}

func (a *sessionActor) putBack(items ...any) {
	for a.waiting.len() > 0 {
		items = append(items, a.waiting.pop())
	}
	for _, item := range items {
		a.waiting.push(item)
	}
}

// leaveIfDraining takes a session without a seat off a draining node.
func (a *sessionActor) leaveIfDraining() {
	if a.node.draining.Load() && !a.stays && a.world == nil && a.errand == nil && !a.busy() && !a.idle() {
		a.follow(post.Address{})
	}
}

func (a *sessionActor) pack(m *pack) {
	s := &meshpb.Session{
		Identity: post.IdentityProto(a.identity), Tokens: a.tokens, Views: a.views,
		Connected: a.connection != nil, Seat: a.claimed, Errand: a.errand,
		Id: a.sessionID, ClientId: a.clientID, Network: a.network.String(), HooksRunning: a.node.hooks.running(a.client.id),
	}
	if a.bar != nil {
		s.Bar = post.CauseProto(a.bar.cause)
	}
	for _, f := range a.farewells {
		s.Farewells = append(s.Farewells, &meshpb.Farewell{Token: f.token, Cause: post.CauseProto(f.cause)})
	}
	for _, item := range a.waiting.all() {
		if packed := a.packItem(item); packed != nil {
			s.Line = append(s.Line, packed)
		}
	}
	a.node.send(a.node.directory, &follow{client: a.client, world: a.destination, packed: s, taken: m.taken, connection: a.connection})
}

// packItem returns nil for a drain, whose world has let the session go, and for a stalled frame.
func (a *sessionActor) packItem(item any) *meshpb.Waiting {
	switch m := item.(type) {
	case *frame:
		if a.isStalled(m) {
			return nil
		}
		w := &meshpb.Waiting{Item: &meshpb.Waiting_Packet{Packet: packetProto(m.packet)}, Request: m.request, Orphan: m.channel != a.client.channel.Load()}
		if m.control != nil {
			w.Item = &meshpb.Waiting_Control{Control: post.Pack(m.control).GetValue()}
		}
		return w
	case *depart:
		return &meshpb.Waiting{Item: &meshpb.Waiting_Depart{Depart: post.CauseProto(m.cause)}}
	case *offer:
		return &meshpb.Waiting{Item: &meshpb.Waiting_Offer{Offer: m.Offer}}
	default:
		return nil
	}
}

func (a *sessionActor) unpack(s *unpack) {
	a.taken++
	a.identity, a.views, a.errand = post.IdentityOf(s.GetIdentity()), s.GetViews(), s.GetErrand()
	a.sessionID, a.clientID, a.network = s.GetId(), s.GetClientId(), networkOf(s.GetNetwork())
	if s.GetBar() != nil {
		a.setBar(post.CauseOf(s.GetBar()), a.node.barTime())
	}
	if s.GetChannel() != nil { // or it has ended, and cannot be resumed
		a.tokens = s.GetTokens()
	}
	for _, f := range s.GetFarewells() {
		a.farewells = append(a.farewells, farewell{f.GetToken(), post.CauseOf(f.GetCause())})
	}
	ended := link.NewChannel(0)
	for _, w := range s.GetLine() {
		a.unpackItem(w, ended)
	}
	a.claimed = s.GetSeat()
	if s.GetConnected() && s.GetChannel() != nil {
		a.expected = time.AfterFunc(followGrace, func() { a.node.send(a.client.pid, graceOver{}) })
	} else {
		a.stopExpecting()
	}
}

func (a *sessionActor) unpackItem(w *meshpb.Waiting, ended *link.Channel) {
	switch {
	case w.GetDepart() != nil:
		a.depart(post.CauseOf(w.GetDepart()))
	case w.GetOffer() != nil:
		a.waiting.push(&offer{Offer: w.GetOffer()})
	default:
		f := &frame{binding: binding{a.client, a.client.channel.Load()}, packet: packetOf(w.GetPacket()), request: w.GetRequest()}
		if w.GetOrphan() || f.channel == nil {
			f.channel = ended
		}
		if w.GetPacket() == nil {
			f.control = new(wirepb.Control)
			_ = proto.Unmarshal(w.GetControl(), f.control) // a node has marshalled it
		}
		a.client.credits <- struct{}{} // it had one there too
		a.waiting.push(f)
	}
}

// stopExpecting goes on with a session that has come from another node, with or without its client.
func (a *sessionActor) stopExpecting() {
	stop(a.expected)
	if a.expected = nil; a.connection == nil {
		a.awaitReturn()
	}
	if a.claimed != nil {
		a.claim(a.claimed)
	}
}
