package nodes_test

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

func TestNewPlayersAndWorldsGoToTheNodesThatAreNotOverloaded(t *testing.T) {
	var heavy [2]atomic.Bool
	worlds := runtime.GOMAXPROCS(0) + 2 // on each node
	run(t, setup{size: 2, town: world.Config{TickRate: 20}, declare: func(g *town) {
		g.update = func() {
			if heavy[g.node.name[0]-'A'].Load() {
				time.Sleep(100 * time.Millisecond)
			}
		}
	}}, func(t *testing.T, c *cluster) {
		a, b := c.nodes[0], c.nodes[1]
		open := func() world.Address {
			address, err := a.OpenWorld(c.within(), session.Target{Kind: "town", New: true})
			must(t, err)
			time.Sleep(20 * time.Millisecond)
			return address
		}
		oldest := open()
		for range 2*worlds - 1 {
			open()
		}
		ann := c.join(a, "Ann", oldest)
		expect(t, "the oldest town's node", c.hostsOf(oldest), "A")
		heavy[0].Store(true)
		c.until("A is overloaded", func() bool { return a.Stats().Overloaded })

		bob := c.connect(a, "Bob")
		expect(t, "the sessions on B", b.gauges().sessions, 1)
		must(t, bob.Join(c.within(), session.Target{Kind: "town"}))
		expect(t, "the players on B", b.gauges().players, 1)
		expect(t, "the nodes of new towns", c.hostsOf(open())+c.hostsOf(open())+c.hostsOf(open()), "BBB")

		heavy[1].Store(true)
		c.until("B is overloaded", func() bool { return b.Stats().Overloaded })
		time.Sleep(100 * time.Millisecond)
		_, err := c.dial(a, client.Config{Name: "Cat"}, nil)
		expectCause(t, err, session.Busy, "overloaded")
		ann.expectUndisturbed()

		heavy[1].Store(false)
		heavy[0].Store(false)
		c.until("both have recovered", func() bool { return !a.Stats().Overloaded && !b.Stats().Overloaded })
		c.join(b, "Cat", oldest)
	})
}
