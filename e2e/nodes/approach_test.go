package nodes_test

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

// longestPause returns the longest time between two of a player's snapshots, in the time to come.
func (p *player) longestPause(during time.Duration) (longest time.Duration) {
	last := p.Stats().LastSnapshot
	for end := time.Now().Add(during); time.Now().Before(end); time.Sleep(time.Millisecond) {
		if arrived := p.Stats().LastSnapshot; arrived.After(last) {
			last = arrived
		}
		longest = max(longest, time.Since(last))
	}
	return longest
}

func TestThePauseOfAMoveHasNoHandshakeInIt(t *testing.T) {
	const roundTrip = 100 * time.Millisecond
	restless := setup{town: world.Config{Standing: 1, TickRate: 100}, declare: func(g *town) {
		g.update = func() { g.gold.Get().Points++ }
	}}
	for _, transport := range []client.Transport{client.QUIC, client.WebTransport, client.WebSocket} {
		run(t, restless, func(t *testing.T, c *cluster) {
			ann, err := c.dial(c.nodes[0], client.Config{Name: "Ann", Transport: transport}, nil)
			must(t, err)
			must(t, ann.Join(c.within(), session.Target{Kind: "town"}))
			ann.link.Set(netsim.Faults{Latency: roundTrip / 2})
			time.Sleep(5 * time.Second)

			c.nodes[0].stop()
			pause := ann.longestPause(3 * time.Second)
			t.Logf("over %s: %v", transport, pause)
			expectBetween(t, "the pause, with one round trip for the hello", pause, roundTrip, 2*roundTrip-time.Millisecond)
			expect(t, "the town's node", c.hostsOf(firstTown), "B")
			ann.expectUndisturbed()
		})
	}
}

func TestAMoveWaitsASecondForAClientThatDoesNotAnswer(t *testing.T) {
	run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
		ann := c.join(c.nodes[0], "Ann", firstTown)
		ann.link.Set(netsim.Faults{Down: true})
		began := time.Now()
		c.nodes[0].stop()
		c.until("the town has moved", func() bool { return c.hostsOf(firstTown) == "B" })
		expectBetween(t, "the wait", time.Since(began), time.Second, 1300*time.Millisecond)
		ann.link.Set(linkUp)
		ann.expectPlaying(firstTown)
	})
}
