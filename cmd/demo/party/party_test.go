package party_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/cmd/demo/demotest"
	"github.com/tactus-go/tactus/cmd/demo/game"
	"github.com/tactus-go/tactus/cmd/demo/motion"
	"github.com/tactus-go/tactus/cmd/demo/party"
	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/cmd/demo/realm"
	"github.com/tactus-go/tactus/cmd/demo/town"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// shown returns the party that a player was last sent.
func shown(p *demotest.Player) *pb.Party {
	if all := tactustest.Received[*pb.Party](p.Player); len(all) > 0 {
		return all[len(all)-1]
	}
	return nil
}

// expect checks the names, leader first, that each player is shown without asking.
func expect(t *testing.T, d demotest.Demo, want string, players ...*demotest.Player) {
	t.Helper()
	d.Advance(100 * time.Millisecond)
	for _, p := range players {
		var names []string
		for _, member := range shown(p).GetMembers() {
			names = append(names, member.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Fatalf("%s is shown the party %q, want %q", p.Identity().Name, got, want)
		}
	}
}

func do(p *demotest.Player, request proto.Message) { demotest.Must[*pb.Party](p, request) }

func accept(id string) *pb.Respond { return &pb.Respond{FromId: id, Accept: true} }

func TestAnInvitationIsDeclinedOrAccepted(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann, bob := d.Enter("Ann"), d.Enter("Bob")
		do(ann, &pb.Invite{Name: " bOB "})
		expect(t, d, "", ann, bob)
		if got := shown(bob).GetInvitations(); len(got) != 1 || got[0].From != "Ann" || got[0].FromId != "ann" {
			t.Fatalf("Bob's invitations are %v", got)
		}
		do(bob, &pb.Respond{FromId: "ann"})
		ann.UntilNotice("Bob declined")
		bob.Refused(accept("ann"), "expired")
		d.Party(ann, bob)
		expect(t, d, "Ann Bob", ann, bob)
	})
}

// withoutWorlds runs the services alone, where minutes cost nothing. The test takes the censuses.
func withoutWorlds(t *testing.T, test func(t *testing.T, d demotest.Demo, census func(after time.Duration, ids ...string))) {
	t.Helper()
	config := demotest.Config()
	config.Setup = func(server *tactus.Server) {
		server.AddWorld(realm.Town, town.New, world.Config{}) // none is standing
		game.AddServices(server)
	}
	demotest.RunWith(t, config, func(t *testing.T, d demotest.Demo) {
		test(t, d, func(after time.Duration, ids ...string) {
			d.Advance(after)
			census := new(pb.Census)
			for _, id := range ids {
				census.Players = append(census.Players, &pb.Whereabouts{Id: id, Name: id, Online: true, WorldKind: realm.Town})
			}
			d.Send(realm.PartyDesk(), census)
		})
	})
}

func TestAnInvitationExpires(t *testing.T) {
	withoutWorlds(t, func(_ *testing.T, d demotest.Demo, census func(time.Duration, ...string)) {
		ann, bob, cy := d.Login("ann"), d.Login("bob"), d.Login("cy")
		census(0, "ann", "bob", "cy")
		do(ann, &pb.Invite{Name: "bob"})
		do(cy, &pb.Invite{Name: "bob"})
		census(40*time.Second, "bob", "cy")
		bob.Refused(accept("ann"), "ann is no longer online")
		census(21*time.Second, "bob", "cy")
		bob.Refused(accept("cy"), "expired")
	})
}

func TestWhatAPartyRefuses(t *testing.T) {
	demotest.Run(t, func(_ *testing.T, d demotest.Demo) {
		ann, bob, eve := d.Enter("Ann"), d.Enter("Bob"), d.Enter("Eve")
		d.Party(ann, bob)
		do(ann, &pb.Invite{Name: "Eve"})
		ann.Refused(&pb.Invite{Name: "eve"}, "has your invitation already")
		ann.Refused(&pb.Invite{Name: "ANN"}, "yourself")
		ann.Refused(&pb.Invite{Name: "Zed"}, "Nobody called Zed")
		ann.Refused(&pb.Invite{}, "empty")
		ann.Refused(&pb.KickMember{Id: "eve"}, "not one of")
		ann.Refused(&pb.KickMember{Id: "ann"}, "not one of")
		ann.Refused(&pb.StartMission{Id: "picnic"}, "no such mission")
		bob.Refused(&pb.Invite{Name: "Eve"}, "Only the leader")
		bob.Refused(&pb.KickMember{Id: "ann"}, "Only the leader")
		bob.Refused(&pb.StartMission{Id: "survey"}, "Only the leader")
		eve.Refused(&pb.Invite{Name: "Bob"}, "Bob is in a party already")
		eve.Refused(&pb.KickMember{Id: "bob"}, "Only the leader")
		eve.Refused(&pb.LeaveParty{}, "not in a party")
		eve.Refused(accept("bob"), "expired")

		for i := 2; i < party.Capacity; i++ {
			d.Party(ann, d.Enter(fmt.Sprint("Member ", i)))
		}
		ann.Refused(&pb.Invite{Name: "Eve"}, "full")
		eve.Refused(accept("ann"), "full")
	})
}

func TestTheNextMemberLeadsAndAPartyOfOneEnds(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann, bob, cy, dee := d.Enter("Ann"), d.Enter("Bob"), d.Enter("Cy"), d.Enter("Dee")
		d.Party(ann, bob, cy, dee)
		do(ann, &pb.LeaveParty{})
		expect(t, d, "Bob Cy Dee", bob, cy, dee)
		dee.UntilNotice("Bob now leads")
		do(bob, &pb.KickMember{Id: "cy"})
		expect(t, d, "Bob Dee", bob, dee)
		cy.UntilNotice("Cy was removed")
		do(dee, &pb.LeaveParty{})
		expect(t, d, "", ann, bob, cy, dee)
	})
}

func TestMembersSeeEachOthersHealthAndWhereabouts(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann, bob := d.Enter("Ann"), d.Enter("Bob")
		d.Party(ann, bob)
		bob.Controls = &pb.Controls{Dx: 1}
		d.Advance(time.Second)
		bob.Controls = nil
		d.Advance(time.Second)
		want := &pb.Whereabouts{
			Id: "bob", Name: "Bob", Online: true, Health: motion.FullHealth,
			Place: "Town 1", WorldKind: "town", WorldKey: "1", X: uint32(bob.Body().X), Y: uint32(bob.Body().Y),
		}
		if got := shown(ann).Members[1]; !proto.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		bob.SetLink(tactustest.Link{Down: true})
		d.Until("Bob is shown offline", func() bool { return !shown(ann).Members[1].Online })
		bob.SetLink(tactustest.Link{})
		d.Until("Bob is shown online", func() bool { return shown(ann).Members[1].Online })
	})
}

func TestALeaderWhoHasGoneLosesTheLeadAndThenItsPlace(t *testing.T) {
	withoutWorlds(t, func(t *testing.T, d demotest.Demo, census func(time.Duration, ...string)) {
		ann, bob := d.Login("ann"), d.Login("bob")
		census(0, "ann", "bob")
		d.Party(ann, bob)
		census(10*time.Second, "bob")
		expect(t, d, "ann bob", bob)
		for range 9 {
			census(30*time.Second, "bob")
			expect(t, d, "bob ann", bob)
		}
		census(30*time.Second, "bob")
		expect(t, d, "", bob)
		bob.UntilNotice("ann has been away too long")
	})
}

func TestAPartySurvivesACrash(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann, bob := d.Enter("Ann"), d.Enter("Bob")
		d.Party(ann, bob)
		ann.Close()
		bob.Close()
		d.Restart()
		bob = d.Enter("Bob")
		d.Advance(time.Second)
		expect(t, d, "Ann Bob", bob)
	})
}

// A service moves to another node in the same way.
func TestADeskThatStopsAndStartsKnowsWhoIsOnlineAndInvited(t *testing.T) {
	config, desk := demotest.Config(), party.Config()
	desk.IdleTimeout = 100 * time.Millisecond
	config.Setup = func(server *tactus.Server) {
		server.AddService(realm.Parties, party.New, desk)
		server.OnLogin(func(_ context.Context, login session.Login) (session.Identity, error) {
			return session.Identity{ID: strings.ToLower(login.Guest.Name), Name: login.Guest.Name}, nil
		})
	}
	demotest.RunWith(t, config, func(t *testing.T, d demotest.Demo) {
		ann, bob := d.Login("Ann"), d.Login("Bob")
		d.Send(realm.PartyDesk(), &pb.Census{Players: []*pb.Whereabouts{
			{Id: "ann", Name: "Ann", Online: true, WorldKind: realm.Town}, {Id: "bob", Name: "Bob", Online: true, WorldKind: realm.Town},
		}})
		untilStopped := func() { d.Until("the desk has stopped", func() bool { return d.Stats().Services == 0 }) }
		d.Settle()
		untilStopped()
		do(ann, &pb.Invite{Name: "Bob"})
		untilStopped()
		do(bob, accept("ann"))
		expect(t, d, "Ann Bob", ann, bob)
	})
}
