package nodes_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/mesh/meshtest"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

func TestAWorldGoesOnWhereItWasIfItsMoveFails(t *testing.T) {
	refuseOnC := func(g *town) {
		g.OnRestore(func() error {
			if g.node.name == "C" {
				return errors.New("not here")
			}
			return nil
		})
	}
	for name, arrange := range map[string]func(*cluster){
		"the restore fails":  func(c *cluster) { c.start(); c.shutDown(c.nodes[1]) },
		"the target is dead": func(c *cluster) { c.nodes[1].kill() },
		"the target dies":    func(c *cluster) { c.strikeOnce(isMove, func() bool { c.nodes[1].kill(); return false }) },
		"the offer is lost":  func(c *cluster) { c.strikeOnce(isMove, func() bool { return false }) },
		"the offer is late":  func(c *cluster) { c.strikeOnce(isMove, func() bool { time.Sleep(3 * time.Second); return true }) },
	} {
		t.Run(name, func(t *testing.T) {
			run(t, setup{town: oneTown, declare: refuseOnC}, func(t *testing.T, c *cluster) {
				ann := c.join(c.nodes[0], "Ann", firstTown)
				arrange(c)
				expectCause(t, c.drain(c.nodes[0]), session.Refused, "")
				time.Sleep(meshtest.Lease + time.Second)
				expect(t, "the town's node", c.hostsOf(firstTown), "A")
				ann.expectPlaying(firstTown)
				ann.expectUndisturbed()
				expectEvents(t, "hooks", c.hooks(), "start", "join Ann")
				c.join(c.nodes[0], "Bob", firstTown).expectPlaying(firstTown)
			})
		})
	}
}

func TestAMoveWhoseAnswerIsLostStands(t *testing.T) {
	run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
		ann := c.join(c.nodes[0], "Ann", firstTown)
		c.strikeOnce(isReply, func() bool { return false })
		must(t, c.drain(c.nodes[0]))
		expect(t, "the town's node", c.hostsOf(firstTown), "B")
		ann.expectPlaying(firstTown)
		ann.expectUndisturbed()
		expectEvents(t, "hooks", c.hooks(), "start", "join Ann")
	})
}

func TestAWorldSurvivesOnceWhereverItsTargetDies(t *testing.T) {
	moments := map[string]func(c *cluster, kill func()){
		"as it answers": func(c *cluster, kill func()) { c.strikeOnce(isReply, func() bool { kill(); return false }) },
		"as it answers, while the registry's news is late": func(c *cluster, kill func()) {
			c.strikeOnce(isReply, func() bool {
				c.nodes[0].mesh.Lag(meshtest.Lease)
				time.AfterFunc(2*meshtest.Lease, func() { c.nodes[0].mesh.Lag(0) })
				kill()
				return false
			})
		},
		"before the session comes": func(c *cluster, kill func()) { c.strikeOnce(isSession, func() bool { kill(); return false }) },
	}
	for delay := time.Millisecond; delay < 200*time.Millisecond; delay *= 3 {
		moments[fmt.Sprint(delay, " after the offer")] = func(c *cluster, kill func()) {
			c.strikeOnce(isMove, func() bool { return time.AfterFunc(delay, kill) != nil })
		}
	}
	for name, arrange := range moments {
		t.Run(name, func(t *testing.T) {
			run(t, setup{town: world.Config{CheckpointInterval: time.Hour}}, func(t *testing.T, c *cluster) {
				at := c.open()
				ann := c.join(c.nodes[0], "Ann", at)
				in(c, at, func(g *town) { g.gold.Get().Points = 7 })
				arrange(c, c.nodes[1].kill)
				_ = c.drain(c.nodes[0]) // it may have worked by then
				time.Sleep(15 * time.Second)
				expect(t, "the town's node", c.hostsOf(at), "A")
				expect(t, "the gold", c.goldAt(at), 7)
				ann.expectPlaying(at)
				expectEvents(t, "hooks", c.seen("start", "stop", "join", "leave"), "start", "join Ann")
			})
		})
	}
}

func TestAWorldThatCannotMoveAtShutdownIsRestoredWithItsSeats(t *testing.T) {
	run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
		ann := c.join(c.nodes[0], "Ann", firstTown)
		c.strikeOnce(isMove, func() bool { return false })
		c.shutDown(c.nodes[0])
		c.until("Ann is back", func() bool { return len(ann.seen("back")) > 0 })
		ann.expectPlaying(firstTown)
		expectEvents(t, "what Ann was told", ann.seen("left", "dropped", "back"), "dropped: lost", "back, resumed: false")
		expectEvents(t, "hooks", c.seen("join", "leave", "stop"), "join Ann", "stop, final: false")
	})
}

func TestASessionThatArrivesAfterItsPlayerHasLoggedInAgainLeavesTheSeatAlone(t *testing.T) {
	run(t, setup{size: 3, town: oneTown}, func(t *testing.T, c *cluster) {
		a, b := c.nodes[0], c.nodes[1]
		ann := c.join(a, "Ann", firstTown)
		c.strikeOnce(isSession, func() bool {
			b.mesh.Lag(15 * time.Second)
			time.Sleep(14 * time.Second)
			b.mesh.Lag(0)
			return true
		})
		_ = c.drain(a) // it outlasts the wait for its answer
		time.Sleep(20 * time.Second)
		ann.expectPlaying(firstTown)
		expectEvents(t, "hooks", c.seen("join", "leave"), "join Ann")
	})
}

func TestOnlySoMuchIsKeptForAPlayerWhoIsOnTheWay(t *testing.T) {
	run(t, setup{town: oneTown, limits: session.Limits{MaxQueuedBytes: 64 << 20}}, func(t *testing.T, c *cluster) {
		ann := c.join(c.nodes[0], "Ann", firstTown)
		c.strikeOnce(isSession, func() bool {
			in(c, firstTown, func(g *town) {
				for range 9 {
					g.Broadcast(&testpb.Alarm{Name: strings.Repeat("!", 1<<20)})
				}
			})
			return true
		})
		must(t, c.drain(c.nodes[0]))
		time.Sleep(time.Second)
		expect(t, "how many alarms Ann had", len(ann.seen("alarm")), 0)
		expectEvents(t, "hooks", c.seen("join", "leave"), "join Ann", "leave Ann: overflow")
	})
}
