package nodes_test

import (
	"context"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

func TestASecondLoginOnAnyNodeTakesThePlaceOfTheFirst(t *testing.T) {
	run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
		first := c.join(c.nodes[0], "Ann", firstTown)
		second := c.connect(c.nodes[1], "Ann")
		second.expectPlaying(firstTown)
		expectCause(t, first.Err(), session.Replaced, "somewhere else")
		expectEvents(t, "joins and leaves", c.seen("join", "leave"), "join Ann")
		expect(t, "B", c.nodes[1].gauges(), gauges{})
	})
}

func TestOfLoginsAtOnceOnEveryNodeOneRemains(t *testing.T) {
	run(t, setup{size: 3}, func(t *testing.T, c *cluster) {
		for _, n := range c.nodes {
			go c.dial(n, client.Config{Name: "Ann"}, nil) //nolint:errcheck // it may be replaced before its welcome
		}
		time.Sleep(5 * time.Second)
		var connections, sessions int
		for _, n := range c.live() {
			connections, sessions = connections+n.gauges().connections, sessions+n.gauges().sessions
		}
		expect(t, "connections and sessions", [2]int{connections, sessions}, [2]int{1, 1})
	})
}

func TestTheAuthenticatorRunsOnceAcrossRedirects(t *testing.T) {
	logins := new(record)
	authenticate := func(s *tactus.Server) {
		s.OnLogin(func(_ context.Context, login session.Login) (session.Identity, error) {
			logins.add("%s", login.Token)
			return session.Identity{ID: "ann", Name: "Ann", Attributes: map[string]string{"token": login.Token}}, nil
		})
	}
	run(t, setup{town: oneTown, server: authenticate}, func(t *testing.T, c *cluster) {
		_, err := c.dial(c.nodes[1], client.Config{Token: "first"}, nil)
		must(t, err)
		ann, err := c.dial(c.nodes[0], client.Config{Token: "second"}, nil) // it is sent to B
		must(t, err)
		must(t, ann.Join(c.within(), session.Target{Kind: "town"})) // and back to A
		c.shutDown(c.nodes[0])
		in(c, firstTown, func(g *town) { expect(t, "the attribute", g.Player("ann").Attribute("token"), "second") })
		ann.expectPlaying(firstTown)
		expectEvents(t, "logins", logins.seen(""), "first", "second")
	})
}

// greet says hello as Ann, and returns the server's first word.
func (c *cluster) greet(n *node, ticket []byte) *wirepb.Control {
	c.t.Helper()
	return c.answerTo(n, &wirepb.Hello{GuestKey: "the guest key of Ann", Ticket: ticket})
}

func TestATicketIsGoodOnlyUnchangedOnItsNodeAndForAWhile(t *testing.T) {
	run(t, setup{}, func(t *testing.T, c *cluster) {
		a, b := c.nodes[0], c.nodes[1]
		c.connect(a, "Ann")
		ticket := c.greet(b, nil).GetRedirect().GetTicket()
		forged := append([]byte{ticket[0] + 1}, ticket[1:]...)
		expectCause(t, wire.Error(c.greet(a, forged).GetClose()), session.BadTicket, "not issued by this cluster")
		expectCause(t, wire.Error(c.greet(a, ticket[:5]).GetClose()), session.BadTicket, "not issued by this cluster")
		expectCause(t, wire.Error(c.greet(b, ticket).GetClose()), session.BadTicket, "for another node")
		expect(t, "whether the ticket itself is welcome", c.greet(a, ticket).GetWelcome() != nil, true)
		time.Sleep(mesh.TicketLife)
		expectCause(t, wire.Error(c.greet(a, ticket).GetClose()), session.BadTicket, "expired")
	})
}

func TestNoMoreThanMaxAwaySessionsWaitForTheirClients(t *testing.T) {
	run(t, setup{town: oneTown, limits: session.Limits{MaxAway: 1}}, func(t *testing.T, c *cluster) {
		a := c.nodes[0]
		ann, bob := c.join(a, "Ann", firstTown), c.join(a, "Bob", firstTown)
		for i, p := range []*player{ann, bob} {
			p.link.Set(netsim.Faults{Down: true})
			c.until("the server notices", func() bool { return len(c.seen("drop", "leave")) == i+1 })
		}
		expect(t, "sessions turned away", a.Stats().Dropped["away_full"], 1)

		c.shutDown(a)
		ann.link.Set(linkUp)
		ann.expectPlaying(firstTown)
		ann.link.Set(netsim.Faults{Down: true})
		time.Sleep(10 * time.Second)
		expectEvents(t, "hooks", c.seen("drop", "leave", "return"), "drop Ann", "leave Bob: lost", "return Ann", "drop Ann")
	})
}
