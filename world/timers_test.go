package world_test

import (
	"math"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

const ms = time.Millisecond

// withAlarms ticks every 100 ms. It logs each alarm with its tick, and then calls rung.
func withAlarms(rung func(*game, *testpb.Alarm)) arena {
	return arena{config: world.Config{TickRate: 10}, declare: func(g *game) {
		world.Receive(g.World, func(a *testpb.Alarm) error {
			if g.log("%s@%d", a.Name, g.Tick()); rung != nil {
				rung(g, a)
			}
			return nil
		})
	}}
}

func alarm(name string) *testpb.Alarm { return &testpb.Alarm{Name: name} }

func TestTimersFireBeforeUpdateByDeadlineAndThenByCreation(t *testing.T) {
	withAlarms(nil).run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		g.After(math.MaxInt64, alarm("never"))
		g.After(101*ms, alarm("e"))
		g.After(100*ms, alarm("c"))
		g.After(100*ms, alarm("d"))
		g.After(50*ms, alarm("b"))
		g.After(-time.Second, alarm("a"))
		g.update = func() { g.log("update") }
		s.AdvanceTicks(2)
		check(t, "the order", g.events, []string{"a@1", "b@1", "c@1", "d@1", "update", "e@2", "update"})
	})
}

func TestATimerSetByATimerWaitsForALaterTick(t *testing.T) {
	withAlarms(func(g *game, a *testpb.Alarm) { g.After(0, a) }).run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		g.After(0, alarm("a"))
		s.AdvanceTicks(3)
		check(t, "the alarms", g.events, []string{"a@1", "a@2", "a@3"})
	})
}

func TestCancelStopsATimerAndSaysWhetherItWasSet(t *testing.T) {
	withAlarms(nil).run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		fired, cancelled := g.After(0, alarm("a")), g.After(200*ms, alarm("b"))
		g.After(300*ms, alarm("c"))
		s.AdvanceTicks(1)
		check(t, "what Cancel says", []bool{g.Cancel(fired), g.Cancel(cancelled), g.Cancel(cancelled), g.Cancel(0)}, []bool{false, true, false, false})
		s.AdvanceTicks(5)
		check(t, "the alarms", g.events, []string{"a@1", "c@3"})
	})
}

func TestEveryRepeatsWithoutDriftUntilItsReceiverCancelsIt(t *testing.T) {
	var timer world.TimerID
	withAlarms(func(g *game, a *testpb.Alarm) {
		if a.Name = "changed"; len(g.events) == 4 {
			g.Cancel(timer)
		}
	}).run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		message := alarm("a")
		timer = g.Every(250*ms, message)
		message.Name = "changed"
		s.AdvanceTicks(20)
		check(t, "the alarms", g.events, []string{"a@3", "a@5", "a@8", "a@10"})
	})
}

func TestEveryFiresAtMostOnceInATick(t *testing.T) {
	withAlarms(nil).run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		g.Every(0, alarm("a"))
		g.Every(10*ms, alarm("b"))
		s.AdvanceTicks(2)
		check(t, "the alarms", g.events, []string{"a@1", "b@1", "a@2", "b@2"})
	})
}

func TestAPanicInOneTimerCostsNeitherTheOthersNorTheTick(t *testing.T) {
	a := withAlarms(func(*game, *testpb.Alarm) { panic("boom") })
	a.panics = true
	a.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		g.After(0, alarm("a"))
		g.After(0, alarm("b"))
		g.inUpdate(s, func() { g.log("update") })
		check(t, "the events", g.events, []string{"a@1", "b@1", "update"})
		checkHolds(t, s.Log(), "level=ERROR", "tactus.test.v1.Alarm", "boom")
	})
}
