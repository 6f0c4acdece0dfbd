package nodes_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/mesh/conformance"
	"github.com/tactus-go/tactus/internal/mesh/meshtest"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

var oftenSaved = world.Config{Standing: 1, CheckpointInterval: time.Second}

func TestTheWorldsOfADeadNodeGoOnElsewhereWithTheirSeats(t *testing.T) {
	run(t, setup{size: 3, town: oftenSaved}, func(t *testing.T, c *cluster) {
		ann := c.join(c.nodes[0], "Ann", firstTown)
		bob, err := c.dial(c.nodes[1], client.Config{Name: "Bob", Transport: client.QUIC}, nil)
		must(t, err)
		must(t, bob.Join(c.within(), session.Target{Kind: "town"}))
		time.Sleep(2 * time.Second)
		var restored uint64
		c.declare = func(g *town) { g.OnRestore(func() error { restored = g.Tick(); return nil }) }
		last, start := c.tickOf(firstTown), time.Now()
		c.nodes[0].kill()
		for _, p := range c.players {
			c.until("the player is back", func() bool { return len(p.seen("back")) > 0 })
			p.expectPlaying(firstTown)
			expectEvents(t, "what it was told", p.seen("left", "dropped", "back"), "dropped: lost", "back, resumed: false")
		}
		expectBetween(t, "the time taken", time.Since(start), meshtest.Lease, 10*time.Second)
		expectBetween(t, "the tick that was restored", restored, last-10, last)
		expect(t, "the town's node", c.hostsOf(firstTown), "B")
		expectEvents(t, "hooks", c.seen("start", "join", "leave"), "start", "join "+ann.Identity().Name, "join Bob")
	})
}

func TestAServiceOfADeadNodeFinishesItsDurableMessages(t *testing.T) {
	run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
		c.strikeOnce(isDurable, func() bool { c.nodes[1].kill(); return false })
		c.nodes[1].Send(walletAt("bank"), c.errand(func(w *wallet) { w.SendDurable(firstTown, &testpb.Score{Points: 3}) }))
		time.Sleep(meshtest.Lease + 2*time.Second)
		expect(t, "the gold", c.goldAt(firstTown), 3)
	})
}

func TestANodeThatWasCutOffPastItsLeaseStopsItsWorldsAndJoinsAfresh(t *testing.T) {
	for name, interval := range map[string]time.Duration{"told by the store": time.Second, "told by the registry": time.Hour} {
		t.Run(name, func(t *testing.T) {
			run(t, setup{town: world.Config{Standing: 1, CheckpointInterval: interval}}, func(t *testing.T, c *cluster) {
				a, id := c.nodes[0], c.nodes[0].mesh.ID()
				ann := c.join(a, "Ann", firstTown)
				in(c, firstTown, func(g *town) { g.SendDurable(walletAt("bank"), &testpb.Score{}) }) // which saves it
				time.Sleep(time.Second)
				a.mesh.Cut(true)
				time.Sleep(15 * time.Second)
				if interval == time.Second { // its players do not wait for the network to heal
					expect(t, "B", c.nodes[1].gauges(), gauges{connections: 1, sessions: 1, players: 1, worlds: 1})
				}
				a.mesh.Cut(false)
				time.Sleep(5 * time.Second)
				expect(t, "the town's node", c.hostsOf(firstTown), "B")
				ann.expectPlaying(firstTown)
				expect(t, "whether A has a new id", a.mesh.ID() != id, true)
				expect(t, "the node of a new town", c.hostsOf(c.open()), "A")
				expectEvents(t, "hooks", c.seen("join", "leave", "stop"), "join Ann", "stop, final: false")
				expectEvents(t, "the leaves that Ann was told of", ann.seen("left"))
			})
		})
	}
}

func TestNodesThatAreAllCutOffPastTheLeaseKeepTheirWorlds(t *testing.T) {
	for name, size := range map[string]int{"alone": 1, "three": 3} {
		t.Run(name, func(t *testing.T) {
			run(t, setup{size: size, town: oftenSaved}, func(t *testing.T, c *cluster) {
				ann := c.join(c.nodes[0], "Ann", firstTown)
				id, tick, start := c.nodes[0].mesh.ID(), c.tickOf(firstTown), time.Now()
				for _, n := range c.nodes {
					n.mesh.Cut(true)
				}
				time.Sleep(2 * meshtest.Lease)
				for _, n := range slices.Backward(c.nodes) { // the town's is the last
					n.mesh.Cut(false)
					time.Sleep(time.Second)
				}
				time.Sleep(time.Until(start.Add(20 * time.Second)))
				expect(t, "the id of the town's node", c.nodes[0].mesh.ID(), id)
				expect(t, "ticks in 20 s", c.tickOf(firstTown)-tick, 200)
				ann.expectUndisturbed()
			})
		})
	}
}

func TestTheClientsOfANodeThatHasBeenBuriedWaitForItToJoinAgain(t *testing.T) {
	run(t, setup{size: 1, town: oftenSaved}, func(t *testing.T, c *cluster) {
		a := c.nodes[0]
		ann := c.join(a, "Ann", firstTown)
		a.mesh.Cut(true)
		time.Sleep(meshtest.Lease + time.Second)
		conformance.Join(t, c.mesh.NewNode()).Leave()         // which buries it, and takes nothing
		c.vault.intercept(func(*node, string, string) error { // so that it is slow to stop
			time.Sleep(time.Second)
			return nil
		})
		time.Sleep(1500 * time.Millisecond)
		a.mesh.Cut(false)
		c.until("Ann is back, or has given up", func() bool { return len(ann.seen("back")) > 0 || ann.Err() != nil })
		ann.expectPlaying(firstTown)
	})
}

// pauseAt cuts a node off at its first such call to the store for a town, and holds the call until the lease is long gone.
func (c *cluster) pauseAt(paused *node, at string, nth int) (over chan struct{}) {
	var mu sync.Mutex
	over = make(chan struct{})
	c.vault.intercept(func(n *node, call, name string) error {
		mu.Lock()
		if n == paused && call == at && strings.Contains(name, "town") {
			nth--
		}
		now := nth == 0
		if now {
			nth--
		}
		if mu.Unlock(); now {
			paused.mesh.Cut(true)
			time.Sleep(meshtest.Lease + 3*time.Second)
			close(over)
		}
		return nil
	})
	return over
}

func TestANodeWithoutALeaseCannotTakeARecordBack(t *testing.T) {
	run(t, setup{size: 3, town: oftenSaved}, func(t *testing.T, c *cluster) {
		time.Sleep(2 * time.Second)
		b := c.nodes[1]
		over := c.pauseAt(b, "claim", 1)
		c.shutDown(c.nodes[0])
		<-over
		time.Sleep(3 * time.Second)
		b.mesh.Cut(false)
		time.Sleep(3 * time.Second)
		expect(t, "the town's node", c.hostsOf(firstTown), "C")
		expectBetween(t, "its tick", c.tickOf(firstTown), 80, 150)
	})
}

func TestAFirstSaveThatLandsAfterItsWorldWasGivenUpDoublesNoGold(t *testing.T) {
	run(t, setup{}, func(t *testing.T, c *cluster) {
		a, at := c.nodes[0], c.open()
		over := c.pauseAt(a, "save", 1)
		in(c, c.bankOn(c.nodes[1]), func(w *wallet) { w.SendDurable(at, &testpb.Score{Points: 5}) })
		<-over
		c.until("the gold has bounced", func() bool { return c.goldAt(walletAt("bank")) == 5 })
		a.mesh.Cut(false)
		time.Sleep(3 * time.Second)
		expect(t, "the town's node", c.hostsOf(at), "")
	})
}

func TestAMovedWorldSendsNothingDurableThatTheStoreLacks(t *testing.T) {
	run(t, setup{size: 3, town: oftenSaved}, func(t *testing.T, c *cluster) {
		a, b, bank := c.nodes[0], c.nodes[1], c.bankOn(c.nodes[2])
		in(c, firstTown, func(g *town) { g.gold.Get().Points = 10 })
		time.Sleep(2 * time.Second)
		c.vault.intercept(func(n *node, _, name string) error {
			if n != c.nodes[2] && name != "" {
				return errStoreAway
			}
			return nil
		})
		a.Send(firstTown, c.errand(func(g *town) { g.SendDurable(bank, g.spend(4)) }))
		c.shutDown(a)
		expect(t, "the town's node", c.hostsOf(firstTown), "B")
		time.Sleep(2 * time.Second)
		b.kill()
		time.Sleep(meshtest.Lease + 2*time.Second)
		expect(t, "all the gold", c.goldAt(firstTown)+c.goldAt(bank), 10)
	})
}

func TestWorldsGoOnWhileTheRegistryIsAway(t *testing.T) {
	run(t, setup{town: oftenSaved}, func(t *testing.T, c *cluster) {
		ann, bank := c.join(c.nodes[0], "Ann", firstTown), c.bankOn(c.nodes[1])
		tick, start := c.tickOf(firstTown), time.Now()
		c.mesh.Set(meshtest.Faults{Away: true})
		time.AfterFunc(8*time.Second, func() { c.mesh.Set(calm) })
		in(c, firstTown, func(g *town) { g.SendDurable(bank, &testpb.Score{Points: 2}) })
		ann.expectPlaying(firstTown)
		expect(t, "the gold", c.goldAt(bank), 2)
		expectBetween(t, "the time taken", time.Since(start), 0, time.Second)

		c.join(c.nodes[1], "Bob", firstTown).expectPlaying(firstTown) // a login waits
		time.Sleep(time.Until(start.Add(12 * time.Second)))
		expect(t, "ticks in 12 s", c.tickOf(firstTown)-tick, 120)
		expect(t, "failed saves", c.nodes[0].Stats().FailedSaves, 0)
		ann.expectUndisturbed()
	})
}

func TestWorldsGoOnAndMoveWhileTheStoreIsAway(t *testing.T) {
	run(t, setup{town: oftenSaved}, func(t *testing.T, c *cluster) {
		ann := c.join(c.nodes[0], "Ann", firstTown)
		c.vault.away.Store(true)
		c.nodes[0].Send(firstTown, c.errand(func(g *town) { g.SendDurable(walletAt("bank"), &testpb.Score{Points: 2}) }))
		time.Sleep(2 * time.Second)
		c.shutDown(c.nodes[0])
		ann.expectPlaying(firstTown)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := client.Request[*testpb.Score](ctx, ann.Client, &testpb.Item{Name: "bank"})
		expectCause(t, err, session.Internal, "")

		c.vault.away.Store(false)
		time.Sleep(3 * time.Second)
		expect(t, "the gold", c.goldAt(walletAt("bank")), 2)
		ann.expectUndisturbed()
	})
}

func TestFailoverWaitsForTheStore(t *testing.T) {
	run(t, setup{}, func(t *testing.T, c *cluster) {
		at, bank := c.open(), c.bankOn(c.nodes[1])
		ann := c.join(c.nodes[0], "Ann", at)
		time.Sleep(6 * time.Second)
		c.nodes[0].kill()
		in(c, bank, func(w *wallet) { w.SendDurable(at, &testpb.Score{Points: 2}) })
		c.vault.away.Store(true)
		time.Sleep(10 * time.Second)
		c.vault.away.Store(false)
		time.Sleep(10 * time.Second)
		ann.expectPlaying(at)
		expect(t, "the gold in the town and the wallet", [2]uint32{c.goldAt(at), c.goldAt(bank)}, [2]uint32{2, 0})
	})
}

func TestAJoinThatIsRefusedDuringAFailoverCostsNoSeat(t *testing.T) {
	run(t, setup{town: oftenSaved}, func(t *testing.T, c *cluster) {
		ann := c.join(c.nodes[0], "Ann", firstTown)
		time.Sleep(2 * time.Second)
		c.vault.away.Store(true)
		c.nodes[0].kill()
		c.until("Ann is back", func() bool { return len(ann.seen("back")) > 0 })
		expectCause(t, ann.Join(c.within(), session.Target{Kind: "desert"}), session.UnknownWorld, "")
		c.vault.away.Store(false)
		time.Sleep(5 * time.Second)
		ann.expectPlaying(firstTown)
		expectEvents(t, "hooks", c.seen("join", "leave"), "join Ann")
	})
}

func TestACallThatWaitsForTheRegistryHoldsUpItsPlayerOnlyUntilItsDeadline(t *testing.T) {
	run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
		ann := c.join(c.nodes[0], "Ann", firstTown)
		_, err := client.Request[*testpb.Score](c.within(), ann.Client, &testpb.Item{Name: "bank"})
		must(t, err)
		c.mesh.Set(meshtest.Faults{Away: true})
		time.Sleep(5 * time.Second) // the wallet retires, and cannot give up its claim
		start := time.Now()
		must(t, ann.Send(&testpb.Item{Name: "bank"}))
		ann.expectPlaying(firstTown)
		expectBetween(t, "the time taken", time.Since(start), 0, 11*time.Second)
	})
}
