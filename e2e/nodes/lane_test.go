package nodes_test

import (
	"testing"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/session"
)

func TestAPlayerGetsALaneAtEachNodeThatItMovesTo(t *testing.T) {
	for _, transport := range []client.Transport{client.QUIC, client.WebSocket} {
		run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
			a, b := c.nodes[0], c.nodes[1]
			ann, err := c.dial(b, client.Config{Name: "Ann", Transport: transport}, nil)
			must(t, err)
			must(t, ann.Join(c.within(), session.Target{Kind: "town"}))
			onLaneAt := func(here, left *node) func() bool {
				return func() bool { return ann.Stats().Lane && here.Stats().Lanes == 1 && left.Stats().Lanes == 0 }
			}
			c.until("she is on A's lane", onLaneAt(a, b))
			a.stop()
			c.until("she is on B's lane", onLaneAt(b, a))
			ann.expectPlaying(firstTown)
			ann.expectUndisturbed()
		})
	}
}
