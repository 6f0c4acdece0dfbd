package nodes_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/mesh/meshtest"
	"github.com/tactus-go/tactus/session"
)

func TestAnIsolatedNodeGetsNoNewWorldsUntilItIsBack(t *testing.T) {
	for name, i := range map[string]int{"the matchmaker": 0, "another node": 2} {
		t.Run(name, func(t *testing.T) {
			run(t, setup{size: 3}, func(t *testing.T, c *cluster) {
				isolated, newTown := c.nodes[i], session.Target{Kind: "town", New: true}
				open := func(count int) (hosts string) {
					for range count {
						address, err := c.nodes[1].OpenWorld(c.within(), newTown)
						must(t, err)
						time.Sleep(20 * time.Millisecond) // its node hears of its own claim
						hosts += c.hostsOf(address)
					}
					return hosts
				}
				isolated.mesh.Isolate(true)
				time.Sleep(meshtest.Silence + time.Second)
				expect(t, "the nodes of new towns", open(4), strings.Repeat(strings.Replace("ABC", isolated.name, "", 1), 2))
				_, err := isolated.OpenWorld(c.within(), newTown)
				expectCause(t, err, session.Busy, "")
				expect(t, "its worlds", isolated.gauges().worlds, 0)

				isolated.mesh.Isolate(false)
				time.Sleep(time.Second)
				expect(t, "the nodes of new towns once it is back", open(2), isolated.name+isolated.name)
			})
		})
	}
}

func TestAJoinAvoidsTheWorldsOfAnIsolatedNode(t *testing.T) {
	run(t, setup{size: 3, town: oneTown}, func(t *testing.T, c *cluster) {
		c.nodes[0].mesh.Isolate(true)
		time.Sleep(meshtest.Silence + time.Second)
		ann, err := c.dial(c.nodes[1], client.Config{Name: "Ann"}, nil)
		must(t, err)
		expectCause(t, ann.Join(c.within(), session.Target{Kind: "town", Key: firstTown.Key}), session.Busy, "")
		must(t, ann.Join(c.within(), session.Target{Kind: "town"}))
		expect(t, "the players on A", c.nodes[0].gauges().players, 0)
		ann.expectUndisturbed()
		c.nodes[0].mesh.Isolate(false)
	})
}
