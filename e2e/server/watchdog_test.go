package server_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

//go:noinline
func hangInUpdate(until <-chan struct{}) { <-until }

//go:noinline
func hangInHandler(until <-chan struct{}) { <-until }

func TestAWorldThatPanicsEveryTickAndOneThatHangsLeaveTheOthersAtFullRate(t *testing.T) {
	var release chan struct{}
	var healthyTicks atomic.Int64
	sc := script{kit: allowPanics, world: world.Config{Standing: 3}, update: func(g *game) {
		switch key := g.Address().Key; {
		case key == "1" && g.Tick() == 60:
			hangInUpdate(release)
		case key == "2":
			panic("boom")
		case key == "3":
			healthyTicks.Add(1)
			for p := range g.Players() {
				g.bodies.Of(p).Hp++
			}
		}
	}}
	sc.kit.Setup = func(*tactus.Server) { release = make(chan struct{}) }
	play(t, sc, func(t *testing.T, s *stage) {
		defer close(release)
		ann := s.connect("Ann")
		must(t, ann.Join(session.Target{Kind: "arena", Key: "3"}))
		bodies := bodiesOf(ann)
		s.Advance(time.Second)
		mine := bodies.Mine()
		ticks, seen, failed := healthyTicks.Load(), mine.Hp, s.Stats().FailedTicks

		s.Advance(10 * time.Second)
		expect(t, "the healthy world's ticks", healthyTicks.Load()-ticks, 600)
		expectBetween(t, "those that its player saw", mine.Hp-seen, 599, 601)
		expect(t, "the panicking world's ticks", s.Stats().FailedTicks-failed, 600)
		expect(t, "dropped ticks", s.Stats().DroppedTicks, 0)
		expectText(t, s.askAdmin("GET", "/healthz", http.StatusServiceUnavailable), "stuck worlds: 1", "arena/1")
	})
}

func TestTheWatchdogLogsEachStuckWorldsOwnStackOnceAndThenItsRecovery(t *testing.T) {
	var release chan struct{}
	sc := script{world: world.Config{Standing: 2}, note: func(*game, *world.Player, *testpb.Note) error {
		hangInHandler(release)
		return nil
	}}
	play(t, sc, func(t *testing.T, s *stage) {
		release = make(chan struct{})
		ann := s.connect("Ann")
		must(t, ann.Join(session.Target{Kind: "arena", Key: "2"}))
		s.inTick(func(*game) { hangInUpdate(release) })
		sendNotes(t, ann, 1)
		ann.SampleInputs(func() proto.Message { return new(testpb.Move) })
		s.Advance(1900 * time.Millisecond)
		s.askAdmin("GET", "/healthz", http.StatusOK)

		s.Advance(20 * time.Second)
		lines := s.logged("a world hangs")
		expect(t, "lines", len(lines), 2)
		for _, line := range lines {
			if strings.Contains(line, "hangInUpdate") {
				expectText(t, line, "level=ERROR", "world=arena/1", `in="a tick"`, "watchdog_test.go")
				expect(t, "the other world's stack is there too", strings.Contains(line, "hangInHandler"), false)
			} else {
				expectText(t, line, "world=arena/2", "in=tactus.test.v1.Note", "hangInHandler")
			}
		}
		expect(t, "stuck worlds", s.metric("tactus_stuck_worlds"), 2)
		expectBetween(t, "the deepest mailbox, with 256 reports", s.metric(`tactus_mailbox_depth{kind="arena"}`), 256, 4096)

		close(release)
		s.Advance(time.Second)
		expect(t, "recoveries", len(s.logged("has recovered")), 2)
		s.askAdmin("GET", "/healthz", http.StatusOK)
	})
}

func TestTheWatchdogThrottlesAWorldThatSticksAgainAndAgain(t *testing.T) {
	slowAtFirst := func(g *game) {
		if g.Tick() <= 4 {
			time.Sleep(2100 * time.Millisecond)
		}
	}
	play(t, script{world: oneStanding, update: slowAtFirst}, func(t *testing.T, s *stage) {
		s.Advance(10 * time.Second)
		lines := s.logged("a world hangs")
		expect(t, "lines", len(lines), 2)
		expectText(t, lines[1], "count=4")
	})
}

func TestTheAdminPortAnswersForAStuckWorldAndLeavesNothingForItToDoLater(t *testing.T) {
	play(t, script{world: oneStanding}, func(t *testing.T, s *stage) {
		ann, release := s.Join("arena", "Ann"), make(chan struct{})
		kick := "/api/kick?world=arena/1&player=" + ann.Identity().ID
		s.inTick(func(*game) { hangInUpdate(release) })
		expectText(t, s.askAdmin("POST", kick, http.StatusServiceUnavailable), "nothing was done") // before the watchdog knows

		asked := time.Now()
		expectText(t, s.askAdmin("POST", kick, http.StatusServiceUnavailable), "stuck")
		w := s.inspect("")
		expectBetween(t, "the wait for both answers", time.Since(asked), 0, 100*time.Millisecond)
		expectText(t, w.Stuck.Stack, "hangInUpdate")
		expect(t, "its contents", w.Contents, nil)

		close(release)
		s.Advance(time.Second)
		must(t, ann.Err())
		expect(t, "players", len(s.inspect("").Contents.Players), 1)
	})
}
