// Package party is the service that knows the parties, and where every player is.
//
// There is one for the whole server. Joining a party changes two players at once,
// and in a single actor that needs no protocol.
package party

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/cmd/demo/realm"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

// Capacity is how many players a party holds.
const Capacity = 4

// Config sends every player's packets to the one desk.
func Config() service.Config {
	return service.Config{Key: func(session.Identity, proto.Message) (string, error) { return realm.PartyDesk().Key, nil }}
}

type desk struct {
	s     *service.Service
	state *pb.Desk

	// The rest is saved only when the desk stops. After a crash, the worlds' next census brings back what matters.
	swept       time.Time
	sightings   map[string]sighting
	invitations map[string][]invitation // by the invited player
	shown       map[string]*pb.Party    // what each player was last sent
}

// New declares the desk.
func New(s *service.Service) {
	d := &desk{
		s: s, state: service.NewState[*pb.Desk](s),
		sightings: map[string]sighting{}, invitations: map[string][]invitation{}, shown: map[string]*pb.Party{},
	}
	s.OnStart(d.start)
	s.OnStop(d.stop)
	handle(d, func(context.Context, session.Identity, *pb.GetParty) error { return nil })
	handle(d, d.invite)
	handle(d, d.respond)
	handle(d, d.leave)
	handle(d, d.kick)
	handle(d, d.startMission)
	service.HandleRequest(s, listMissions)
	service.Receive(s, d.takeCensus)
	service.ReceiveQuestion(s, d.locate)
}

// handle declares a request that is answered with the sender's party.
func handle[T proto.Message](d *desk, do func(context.Context, session.Identity, T) error) {
	service.HandleRequest(d.s, func(ctx context.Context, from session.Identity, request T) (*pb.Party, error) {
		if err := do(ctx, from, request); err != nil {
			return nil, err
		}
		return d.show(from.ID), nil
	})
}

// partyOf returns a player's party, or nil.
func (d *desk) partyOf(id string) *pb.PartyRecord {
	for _, party := range d.state.Parties {
		if slices.ContainsFunc(party.Members, is(id)) {
			return party
		}
	}
	return nil
}

func is(id string) func(*pb.Whereabouts) bool {
	return func(member *pb.Whereabouts) bool { return member.Id == id }
}

// follows reports whether a player is in a party that someone else leads.
func (d *desk) follows(id string) bool {
	party := d.partyOf(id)
	return party != nil && party.Members[0].Id != id
}

func (d *desk) view(id string) *pb.Party {
	view := &pb.Party{Capacity: Capacity}
	for _, member := range d.partyOf(id).GetMembers() {
		if seen := d.whereabouts(member.Id); seen != nil {
			member = seen
		}
		view.Members = append(view.Members, member)
	}
	for _, in := range d.invitations[id] {
		view.Invitations = append(view.Invitations, &pb.Invitation{FromId: in.from.ID, From: in.from.Name})
	}
	return view
}

// show returns a player's view, and sends it to the player if it has changed.
func (d *desk) show(id string) *pb.Party {
	view := d.view(id)
	if !proto.Equal(view, d.shown[id]) {
		d.shown[id] = view
		d.s.Send(world.Client(id), view)
	}
	return view
}

func (d *desk) notify(id, text string) { d.s.Send(world.Client(id), &pb.Notice{Text: text}) }

// announce tells members of a change to their party, and shows them the result.
func (d *desk) announce(members []*pb.Whereabouts, text string) {
	for _, member := range members {
		d.notify(member.Id, text)
		d.show(member.Id)
	}
}
