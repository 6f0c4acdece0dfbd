package player_test

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/event/eventtest"
	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/player"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/service"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

const (
	resumeTimeout  = 30 * time.Second
	serviceTimeout = 5 * time.Second

	forWorld, forService wire.TypeID = 1, 2
)

var (
	town, cave = eventtest.Actor("world", "town"), eventtest.Actor("world", "cave")
	errKicked  = &session.Error{Code: session.Kicked}
	errClosed  = &session.Error{Code: session.Closed}

	joinTown = &wirepb.Control{Message: &wirepb.Control_Join{Join: &wirepb.Join{Kind: "world"}}}
	leave    = &wirepb.Control{Message: &wirepb.Control_Leave{Leave: new(wirepb.Leave)}}
)

// fixture is the player Ann on one node.
type fixture struct {
	*eventtest.Recorder
	config *player.Config
	conn   *eventtest.Conn // the last that was opened
}

func newPlayer(t *testing.T) *fixture {
	membership, _ := mesh.Alone{}.Join(t.Context(), mesh.Node{})
	tickets, _ := mesh.NewTickets(membership)
	f := &fixture{Recorder: eventtest.New(t), config: &player.Config{
		Node:    eventtest.Node(session.Limits{ResumeTimeout: resumeTimeout, MaxAway: 1, MaxQueuedBytes: 1 << 10}),
		Routes:  map[wire.TypeID]*service.Route{forService: {Kind: &service.Kind{Name: "wallet", Timeout: serviceTimeout}}},
		Tickets: tickets,
	}}
	f.Core = player.New(f.config, eventtest.Actor(post.PlayerKind, "ann"))
	return f
}

func loggedIn(t *testing.T) *fixture {
	f := newPlayer(t)
	f.Step(f.login())
	f.hears("Welcome")
	return f
}

func inTown(t *testing.T) *fixture {
	f := loggedIn(t)
	f.Step(f.control(1, joinTown))
	f.Step(f.answer(&meshpb.Reply{World: town.Address.Proto()}), event.Entered{World: town}, event.Handled{})
	f.hears("Reply(1)")
	return f
}

// login opens a connection.
func (f *fixture) login() *event.Attach {
	f.conn = new(eventtest.Conn)
	return &event.Attach{Conn: f.conn, Number: f.config.Opened.Add(1), Identity: session.Identity{ID: "ann"}, ClientID: "phone"}
}

func (f *fixture) resume(token string, received uint64) *event.Attach {
	a := f.login()
	a.Resume = &wirepb.Resume{Token: token, Received: received}
	return a
}

func (f *fixture) token() string { return f.conn.Welcome.GetResumeToken() }

func (f *fixture) drop(cause *session.Error) event.Disconnected {
	f.conn.Close(cause)
	return event.Disconnected{Conn: f.conn, Cause: cause}
}

// request takes a credit, as a connection does.
func (f *fixture) request(number uint32, packet wire.TypeID) *event.Frame {
	f.conn.Credits--
	return &event.Frame{Conn: f.conn, Request: number, Packet: wire.Packet{Type: packet}}
}

func (f *fixture) control(number uint32, c *wirepb.Control) *event.Frame {
	frame := f.request(number, 0)
	frame.Control = c
	return frame
}

// answer is for what the last step has asked.
func (f *fixture) answer(reply *meshpb.Reply) event.Answer {
	f.T.Helper()
	return event.Answer{About: eventtest.One[*event.Ask](f.Recorder).About, Reply: reply}
}

func (f *fixture) hears(want string) {
	f.T.Helper()
	eventtest.Equal(f.T, "what the client hears", f.conn.Heard(), want)
}

func (f *fixture) closedFor(want *session.Error) {
	f.T.Helper()
	eventtest.Equal(f.T, "why the connection is closed", f.conn.Closed, want)
}

func (f *fixture) hasAllCredits() {
	f.T.Helper()
	eventtest.Equal(f.T, "the connection's credits", f.conn.Credits, event.MaxFrames)
}

func seatIn(world *event.Actor, joinedAt int64) event.Offer {
	return event.Offer{Offer: &meshpb.Offer{World: world.Address.Proto(), JoinedAt: joinedAt}}
}

func transfer(from, to *event.Actor) event.Offer {
	return event.Offer{Offer: &meshpb.Offer{World: to.Address.Proto(), From: from.Address.Proto()}}
}
