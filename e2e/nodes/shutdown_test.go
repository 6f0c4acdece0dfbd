package nodes_test

import (
	"slices"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/mesh/meshtest"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

func TestTheLastNodesShutDownAsAServerAloneDoes(t *testing.T) {
	for name, size := range map[string]int{"one": 1, "three at once": 3} {
		t.Run(name, func(t *testing.T) {
			run(t, setup{size: size}, func(t *testing.T, c *cluster) {
				var towns []world.Address
				for _, name := range []string{"Ann", "Bob", "Cat"} {
					towns = append(towns, c.open())
					c.join(c.nodes[0], name, towns[len(towns)-1])
					in(c, towns[len(towns)-1], func(g *town) { g.gold.Get().Points = 7 })
				}
				start := time.Now()
				c.shutDown(c.nodes...)
				expectBetween(t, "the time taken", time.Since(start), 0, 2*time.Second)
				expectEvents(t, "hooks", c.seen("stop", "leave"), slices.Repeat([]string{"stop, final: false"}, 3)...)
				for _, p := range c.players {
					expectCause(t, p.Err(), session.Shutdown, "Server shutting down")
				}
				c.connect(c.start(), "Bob").expectPlaying(towns[1])
				for _, at := range towns {
					expect(t, "the gold", c.goldAt(at), 7)
				}
			})
		})
	}
}

func TestADrainedNodeIsEmptyAndPassesNewWorkOn(t *testing.T) {
	run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
		a := c.nodes[0]
		ann, bob, bank := c.join(a, "Ann", firstTown), c.connect(a, "Bob"), c.bankOn(a)
		in(c, bank, func(w *wallet) { w.gold.Points = 5 })
		must(t, c.drain(a))
		expect(t, "A", a.gauges(), gauges{})

		cat := c.connect(a, "Cat")
		a.Send(walletAt("new"), &testpb.Score{Points: 1})
		expect(t, "the node of a new town", c.hostsOf(c.open()), "B")
		expect(t, "the wallets' gold", c.goldAt(bank)+c.goldAt(walletAt("new")), 6)
		expect(t, "A", a.gauges(), gauges{})
		for _, p := range []*player{ann, bob, cat} {
			p.flush()
			p.expectUndisturbed()
		}
	})
}

func TestAShutdownDuringADrainLetsItFinish(t *testing.T) {
	run(t, setup{town: world.Config{Standing: 20}}, func(t *testing.T, c *cluster) {
		c.strikeOnce(isMove, func() bool { c.nodes[0].stop(); return true })
		must(t, c.drain(c.nodes[0]))
		c.shutDown(c.nodes[0])
		expect(t, "B", c.nodes[1].gauges(), gauges{worlds: 20})
		expectEvents(t, "stops", c.seen("stop"))
	})
}

func TestAShutdownWaitsForThePlayersOfAWorldThatIsEnding(t *testing.T) {
	run(t, setup{}, func(t *testing.T, c *cluster) {
		from, to := c.open(), c.open()
		ann := c.join(c.nodes[0], "Ann", from)
		c.strikeOnce(isDurable, func() bool { c.nodes[0].stop(); return false })
		in(c, from, func(g *town) {
			expect(t, "the error", g.Transfer(session.Target{Kind: "town", Key: to.Key}, &testpb.Score{}, slices.Collect(g.Players())...), nil)
			g.End("The match is over")
		})
		<-c.nodes[0].stopped
		ann.expectPlaying(to)
		ann.expectUndisturbed()
	})
}

func TestASessionThatReachesANodeAtTheEndOfItsDrainMovesOn(t *testing.T) {
	run(t, setup{}, func(t *testing.T, c *cluster) {
		c.open()
		at, ann := c.open(), c.connect(c.nodes[0], "Ann")
		ann.link.Set(slowLink)
		c.strikeOnce(isSession, func() bool {
			c.nodes[1].stop()
			c.until("the town has moved", func() bool { return c.hostsOf(at) == "A" })
			return true
		})
		must(t, ann.Join(c.within(), session.Target{Kind: "town", Key: at.Key}))
		ann.expectPlaying(at)
		ann.expectUndisturbed()
	})
}

func TestANodeThatLosesItsLeaseInItsDrainStopsAtOnce(t *testing.T) {
	run(t, setup{}, func(t *testing.T, c *cluster) {
		a := c.nodes[0]
		c.connect(a, "Ann")
		c.strikeOnce(isSession, func() bool { a.mesh.Cut(true); return false })
		c.bankOn(a)
		a.stop()
		time.Sleep(meshtest.Lease + time.Second)
		a.mesh.Cut(false)
		start := time.Now()
		c.shutDown(a)
		expectBetween(t, "the time taken", time.Since(start), 0, 2*time.Second)
	})
}
