package nodes_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/mesh/meshtest"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

func TestANewWorldGoesToTheLeastLoadedNode(t *testing.T) {
	run(t, setup{size: 3, town: oneTown}, func(t *testing.T, c *cluster) {
		c.join(c.nodes[1], "Ann", firstTown)
		c.join(c.nodes[2], "Bob", firstTown)
		hosts := ""
		for range 7 {
			hosts += c.hostsOf(c.open())
		}
		expect(t, "the nodes, when A has a world of two players", hosts, "BCBCBCA")
	})
}

func TestANodeThatJoinsDisturbsNothing(t *testing.T) {
	run(t, setup{size: 1, town: world.Config{Standing: 2}}, func(t *testing.T, c *cluster) {
		ann := c.join(c.nodes[0], "Ann", firstTown)
		time.Sleep(6 * time.Second) // the store has the towns
		hooks, tick, start := c.hooks(), c.tickOf(firstTown), time.Now()
		c.vault.intercept(func(n *node, call, name string) error {
			if call == "claim" {
				t.Errorf("%s claimed %s", n.name, name)
			}
			return nil
		})
		b := c.start()
		time.Sleep(time.Until(start.Add(3 * time.Second)))
		expect(t, "ticks in 3 s", c.tickOf(firstTown)-tick, 30)
		expect(t, "B", b.gauges(), gauges{})
		expectEvents(t, "hooks", c.hooks(), hooks...)
		ann.expectUndisturbed()
	})
}

func TestJoinsFromEveryNodeFillWorldsOneByOne(t *testing.T) {
	run(t, setup{size: 3, town: world.Config{Capacity: 4}}, func(t *testing.T, c *cluster) {
		var joins sync.WaitGroup
		for i := range 10 {
			c.connect(c.nodes[i%3], fmt.Sprint("player ", i))
		}
		for _, p := range c.players {
			joins.Go(func() { expect(t, "the join's error", p.Join(t.Context(), session.Target{Kind: "town"}), nil) })
		}
		joins.Wait()
		var counts []int
		for _, n := range c.nodes {
			for _, w := range n.Worlds() {
				counts = append(counts, w.Players)
			}
			expect(t, "the sessions on "+n.name, n.gauges().sessions, n.gauges().players)
		}
		slices.Sort(counts)
		expect(t, "the worlds' players", fmt.Sprint(counts), "[2 4 4]")
	})
}

func TestListingKeysLabelsPrivacyAndSpectatorsWorkAcrossNodes(t *testing.T) {
	run(t, setup{size: 3}, func(t *testing.T, c *cluster) {
		a, b := c.nodes[0], c.nodes[1]
		c.open()
		desert := session.Target{Kind: "town", Labels: map[string]string{"map": "desert"}}
		ann, bob, cat, dan, eve := c.connect(a, "Ann"), c.connect(a, "Bob"), c.connect(b, "Cat"), c.connect(b, "Dan"), c.connect(a, "Eve")
		must(t, ann.Join(c.within(), desert))
		must(t, bob.Join(c.within(), session.Target{Kind: "town", Private: true}))
		must(t, eve.Spectate(c.within(), desert))
		time.Sleep(2 * frameTime)
		expect(t, "the nodes of the new towns", c.hostsOf(ann.town())+c.hostsOf(bob.town()), "BC")
		expect(t, "the town that Eve watches", eve.town(), ann.town())

		for _, p := range []*player{bob, cat} {
			listed, err := p.List(c.within(), "town", nil)
			must(t, err)
			if len(listed) != 2 {
				t.Fatalf("the list is %v, want the two public towns", listed)
			}
			want := session.WorldInfo{Kind: "town", Key: ann.town().Key, Labels: desert.Labels, Players: 1, Capacity: 100, Spectators: 1}
			expect(t, "the second in the list", fmt.Sprint(listed[1]), fmt.Sprint(want))
		}
		must(t, cat.Join(c.within(), session.Target{Kind: "town", Key: bob.town().Key}))
		cat.expectPlaying(bob.town())
		expectCause(t, dan.Join(c.within(), session.Target{Kind: "town", Key: "nowhere"}), session.UnknownWorld, "nowhere")

		c.shutDown(c.nodes[2], b)
		listed, err := dan.List(c.within(), "town", nil)
		must(t, err)
		expect(t, "public towns after their moves", len(listed), 2)
		must(t, dan.Join(c.within(), desert))
		dan.expectPlaying(ann.town())
	})
}

func TestAJoinOutlastsADeadMatchmaker(t *testing.T) {
	run(t, setup{size: 3}, func(t *testing.T, c *cluster) {
		ann := c.connect(c.nodes[2], "Ann")
		c.nodes[0].kill()
		must(t, ann.Join(c.within(), session.Target{Kind: "town"}))
		ann.expectUndisturbed()
	})
}

func TestAWorldThatFailsToStartOnAnotherNodeKeepsNobodyFromTheRest(t *testing.T) {
	failOnC := func(g *town) {
		g.OnRestore(func() error {
			if g.node.name == "C" {
				return errors.New("not here")
			}
			return nil
		})
	}
	run(t, setup{size: 3, town: oneTown, declare: failOnC}, func(t *testing.T, c *cluster) {
		other := c.open()
		ann := c.join(c.nodes[1], "Ann", other)
		time.Sleep(6 * time.Second) // the store has the towns
		c.nodes[0].kill()
		c.until("the restore has failed", func() bool { return c.nodes[2].Stats().FailedRestores == 1 })
		must(t, ann.Leave(c.within()))
		in(c, other, func(g *town) { g.End("") })
		time.Sleep(time.Second)
		must(t, ann.Join(c.within(), session.Target{Kind: "town"}))
	})
}

func TestAListingIsPutRightAfterAnOldChangeLandsLate(t *testing.T) {
	run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
		ann, bob := c.connect(c.nodes[0], "Ann"), c.connect(c.nodes[1], "Bob")
		c.mesh.Set(meshtest.Faults{Doubt: 1})
		must(t, ann.Join(c.within(), session.Target{Kind: "town"}))
		time.Sleep(time.Second)
		c.mesh.Set(calm)
		must(t, ann.Leave(c.within()))
		time.Sleep(2 * time.Second)
		listed, err := bob.List(c.within(), "town", nil)
		must(t, err)
		expect(t, "the players in the list", listed[0].Players, 0)
	})
}

func TestAWorldThatIsOrderedOnADrainingNodeIsMovedOn(t *testing.T) {
	run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
		c.strikeOnce(func(e *meshpb.Envelope) bool { return e.GetStart() != nil }, func() bool {
			c.nodes[1].stop()
			time.Sleep(50 * time.Millisecond)
			return true
		})
		at := c.open()
		time.Sleep(time.Second)
		expect(t, "the town's node", c.hostsOf(at), "A")
		expectEvents(t, "hooks", c.hooks(), "start", "start")
	})
}
