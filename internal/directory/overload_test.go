package directory_test

import (
	"testing"

	"github.com/tactus-go/tactus/internal/directory"
	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/event/eventtest"
	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/session"
)

// search asks for a seat in any town: for a player's join or, with nil, for a transfer.
func search(player *storagepb.Identity) *event.Ask {
	m := &meshpb.Match{Target: &storagepb.Target{Kind: town.Kind}, Seats: 1, Player: player}
	return &event.Ask{From: asker, Question: &meshpb.Envelope{Content: &meshpb.Envelope_Match{Match: m}}}
}

func TestAnOverloadedNodeRefusesAJoinAndSeatsATransferInTheWorldThatItHas(t *testing.T) {
	f := among(t)
	f.startTown()
	f.Step(directory.Overloaded(true), search(&storagepb.Identity{Id: ann.Key}))
	f.answers(session.Busy)
	f.Step(search(nil))
	eventtest.Equal(t, "the transfer's world", f.answers("").GetWorld().GetKey(), town.Key)
}

func TestAJoinStartsAWorldElsewhereRatherThanFillOneOnAnOverloadedNode(t *testing.T) {
	f := among(t, "B")
	f.startTown()
	f.Step(directory.Overloaded(true), search(&storagepb.Identity{Id: ann.Key}))
	f.tells("B:Start")
}

func TestAnOverloadedNodeSendsNoLoginToAnotherThatIs(t *testing.T) {
	f := among(t, "B")
	attach, conn := login()
	f.Step(f.change("B", mesh.Announce(&meshpb.Member{Id: "B", Overloaded: true})), directory.Overloaded(true), attach)
	eventtest.Equal(t, "why it is closed", conn.Closed, event.ErrOverloaded)
}
