package nodes_test

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

func TestASubscriberThatLeavesANodeASecondTimeHearsItsTopicOnTheWay(t *testing.T) {
	run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
		second := c.open()
		ann := c.join(c.nodes[0], "Ann", firstTown)
		in(c, walletAt("bank"), func(w *wallet) { w.Subscribe("news", ann.address()) })
		goTo := func(to world.Address) {
			must(t, ann.Leave(c.within()))
			must(t, ann.Join(t.Context(), session.Target{Kind: to.Kind, Key: to.Key}))
		}
		goTo(second)
		goTo(firstTown)
		time.Sleep(4 * time.Second)
		c.strikeOnce(isSession, func() bool { // held until its first departure has been forgotten
			time.Sleep(2 * time.Second)
			c.nodes[0].Send(world.Topic("news"), &testpb.Alarm{Name: "late"})
			time.Sleep(frameTime)
			return true
		})
		goTo(second)
		time.Sleep(time.Second)
		expectEvents(t, "what Ann heard", ann.seen("alarm"), "alarm late")
	})
}

func TestANodeThatShutsDownPassesOnTheMessagesOfOneThatLags(t *testing.T) {
	run(t, setup{size: 3, town: oneTown}, func(t *testing.T, c *cluster) {
		ann, publisher := c.join(c.nodes[0], "Ann", firstTown), c.nodes[2]
		in(c, firstTown, func(g *town) { g.Subscribe("news") })
		time.Sleep(frameTime)
		publisher.mesh.Lag(1900 * time.Millisecond)
		time.AfterFunc(1600*time.Millisecond, func() {
			publisher.Send(world.Topic("news"), &testpb.Alarm{Name: "late"})
			publisher.Send(ann.address(), &testpb.Note{Number: 1})
		})
		c.shutDown(c.nodes[0])
		time.Sleep(2 * time.Second)
		expect(t, "alarms at the town", len(c.seen("alarm")), 1)
		expectEvents(t, "what Ann heard", ann.seen("note"), "note 1")
	})
}

func TestAnUnsubscribeDoesNotOvertakeItsSubscribe(t *testing.T) {
	run(t, setup{}, func(t *testing.T, c *cluster) {
		in(c, walletAt("a"), func(w *wallet) {
			w.Subscribe("news", walletAt("b"))
			w.Unsubscribe("news", walletAt("b"))
		})
		time.Sleep(time.Second)
		c.nodes[0].Send(world.Topic("news"), &testpb.Alarm{Name: "x"})
		time.Sleep(time.Second)
		expectEvents(t, "heard", c.seen("wallet b"))
	})
}
