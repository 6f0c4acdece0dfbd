package nodes_test

import (
	"testing"
	"time"
)

func TestAClientHearsOfANodeThatJoinedAfterItsWelcome(t *testing.T) {
	run(t, setup{size: 1, town: oftenSaved}, func(_ *testing.T, c *cluster) {
		ann := c.join(c.nodes[0], "Ann", firstTown)
		c.start()
		time.Sleep(2 * time.Second)
		c.nodes[0].kill()
		c.until("the player is back", func() bool { return len(ann.seen("back")) > 0 })
		ann.expectPlaying(firstTown)
	})
}
