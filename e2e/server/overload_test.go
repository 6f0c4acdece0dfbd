package server_test

import (
	"context"
	"net/http"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

const (
	overloadBegins = "the server is overloaded"
	overloadEnds   = "the server is no longer overloaded"
)

// ballast is a game that cannot keep up while it is heavy.
type ballast struct{ heavy *atomic.Bool }

func (ballast) Start() error { return nil }
func (ballast) Stop(bool)    {}

func (b ballast) Update(elapsed time.Duration) {
	if b.heavy.Load() {
		time.Sleep(2 * elapsed)
	}
}

// withBallast adds more such worlds than there are processors, or other worlds.
func withBallast(sc script) (script, *atomic.Bool) {
	heavy := new(atomic.Bool)
	sc.kit.Setup = func(s *tactus.Server) {
		s.AddWorld("ballast", func(*world.World) world.Game { return ballast{heavy} }, world.Config{TickRate: 20, Standing: runtime.GOMAXPROCS(0) + 3})
	}
	return sc, heavy
}

// walk changes every body in every tick.
func walk(g *game) {
	for _, body := range g.bodies.All() {
		body.X = float32(g.Tick() % 2000)
	}
}

func (s *stage) untilOverloaded(is bool) {
	s.t.Helper()
	s.Until("the server's overload has begun or ended", func() bool { return s.Stats().Overloaded == is })
}

func (s *stage) snapshotsInASecond(p *tactustest.Player) uint64 {
	before := p.Stats().Snapshots
	s.Advance(time.Second)
	return p.Stats().Snapshots - before
}

func TestAnOverloadedServerThinsSnapshotsRefusesNewPlayersAndRecovers(t *testing.T) {
	sc, heavy := withBallast(script{update: walk, kit: tactustest.Config{CheckDeterminism: true}})
	play(t, sc, func(t *testing.T, s *stage) {
		ann, bob := s.Join("arena", "Ann"), s.connect("Bob")
		heavy.Store(true)
		s.untilOverloaded(true)
		s.Advance(2 * time.Second)
		expect(t, "snapshots at the floor", s.snapshotsInASecond(ann), 15)

		_, err := s.Connect(client.Config{Name: "Cat"})
		expectCause(t, err, session.Busy, "The server is overloaded")
		expectBetween(t, "the attempts of a login", s.Stats().Dropped["overloaded"], 5, 9)
		expectCause(t, bob.Join(session.Target{Kind: "arena", Key: s.game().Address().Key}), session.Busy, "The server is overloaded")
		expectBetween(t, "with those of a join", s.Stats().Dropped["overloaded"], 10, 18)
		expectText(t, s.askAdmin("GET", "/healthz", http.StatusOK), overloadBegins)
		s.askAdmin("GET", "/readyz", http.StatusOK)
		expectText(t, s.askAdmin("GET", "/metrics", http.StatusOK), "tactus_overloaded 1", "tactus_overloads_total 1")
		expectText(t, s.askAdmin("GET", "/api/server", http.StatusOK), `"overload":{"seconds":`, `"stride":4`)

		heavy.Store(false)
		must(t, bob.Join(session.Target{Kind: "arena"})) // it outlasts the recovery
		s.Join("arena", "Cat")
		expect(t, "snapshots afterwards", s.snapshotsInASecond(ann), 60)
		now := s.Stats()
		expect(t, "overloaded, overloads and thinned worlds", [3]any{now.Overloaded, now.Overloads, now.ThinnedWorlds}, [3]any{false, uint64(1), 0})
		expect(t, "health", s.askAdmin("GET", "/healthz", http.StatusOK), "ok\n")
		s.expectLogged(overloadBegins)
		s.expectLogged(overloadEnds)
	})
}

func TestThoseWhoHaveSeatsComeBackAndTravelUnderOverload(t *testing.T) {
	sc, heavy := withBallast(script{update: walk, kit: tactustest.Config{CheckDeterminism: true}})
	sc.note = func(g *game, p *world.Player, _ *testpb.Note) error {
		return g.Transfer(session.Target{Kind: "arena", New: true}, nil, p)
	}
	play(t, sc, func(t *testing.T, s *stage) {
		guest := client.Config{Name: "Bob", GuestKey: "the key of a guest called Bob"}
		ann, bob := s.Join("arena", "Ann"), s.login(guest)
		must(t, bob.Join(session.Target{Kind: "arena"}))
		told := diary(ann)
		heavy.Store(true)
		s.untilOverloaded(true)

		bob.SetLink(linkDown)
		s.cut(ann, 10*time.Second)
		s.Until("Ann is back", func() bool { return len(told.seen("view")) == 1 })
		expectEvents(t, told.seen("back"), "back, resumed: true")
		bob = s.login(guest)
		s.Advance(time.Second)
		expectEvents(t, slices.Sorted(slices.Values(s.seen("return", "leave"))), "return Ann", "return Bob")

		sendNotes(t, ann, 1)
		s.Until("Ann is in a new world", func() bool { return len(told.seen("view")) == 2 })
		expect(t, "Bob's snapshots", s.snapshotsInASecond(bob), 15)
		expect(t, "refusals", s.Stats().Dropped["overloaded"], 0)
	})
}

// lastRound is ballast that ends its world once it is told to.
type lastRound struct {
	ballast
	*world.World
	over *atomic.Bool
}

func (r lastRound) Update(elapsed time.Duration) {
	if r.ballast.Update(elapsed); r.over.Load() {
		r.End("The match is over")
	}
}

func TestWorldsThatHaveEndedAndWaitForTheStoreKeepNoServerOverloaded(t *testing.T) {
	disk, heavy, over := &stalledStore{Store: store.NewMemory()}, new(atomic.Bool), new(atomic.Bool)
	setup := func(s *tactus.Server) {
		config := world.Config{TickRate: 20, Standing: runtime.GOMAXPROCS(0) + 3, CheckpointInterval: time.Second}
		s.AddWorld("ballast", func(w *world.World) world.Game { return lastRound{ballast{heavy}, w, over} }, config)
	}
	play(t, script{kit: tactustest.Config{Setup: setup, Server: tactus.Config{Store: disk}}}, func(t *testing.T, s *stage) {
		defer func() {
			heavy.Store(false)
			over.Store(false)
			disk.stalled.Store(false)
		}()
		disk.stalled.Store(true)
		heavy.Store(true)
		s.Advance(3 * time.Second)
		s.untilOverloaded(true)
		over.Store(true)
		s.Advance(10 * time.Second)
		expect(t, "overloaded", s.Stats().Overloaded, false)
	})
}

func TestALeaveEndsAJoinThatWaitsForABusyServer(t *testing.T) {
	sc, heavy := withBallast(script{})
	play(t, sc, func(t *testing.T, s *stage) {
		ann := s.connect("Ann")
		heavy.Store(true)
		s.untilOverloaded(true)
		joined := make(chan error, 1)
		go func() { joined <- ann.Client.Join(t.Context(), session.Target{Kind: "arena"}) }()
		s.Advance(100 * time.Millisecond)
		must(t, ann.Leave())
		expect(t, "joins that have returned", len(joined), 1)
		expectCause(t, <-joined, session.Busy)

		err := s.Await(func(ctx context.Context) error {
			ctx, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
			defer cancel()
			return ann.Client.Join(ctx, session.Target{Kind: "arena"})
		})
		expectCause(t, err, session.Busy, "overloaded", "deadline")
	})
}

func TestOthersAreDrawnEvenlyWhileSnapshotsThinOutAndComeBack(t *testing.T) {
	sc, heavy := withBallast(script{update: walk, kit: tactustest.Config{Link: tactustest.Link{Latency: 30 * time.Millisecond}}})
	for _, sc.kit.Transport = range []client.Transport{client.QUIC, client.WebSocket} {
		play(t, sc, func(t *testing.T, s *stage) {
			ann := s.Join("arena", "Ann")
			bodies := bodiesOf(ann)
			var id world.ID
			s.inTick(func(g *game) { id = g.bodies.Spawn(new(testpb.Body)) })
			s.Advance(time.Second)
			var drawn []float32
			ann.OnFrame(func() { drawn = append(drawn, bodies.Smooth(id).X) })
			s.Advance(time.Second)
			settled, delay := len(drawn), s.game().bodies.Get(id).X-drawn[len(drawn)-1]

			heavy.Store(true)
			s.Advance(4 * time.Second)
			expect(t, "snapshots at the floor", s.snapshotsInASecond(ann), 15)
			heavy.Store(false)
			s.untilOverloaded(false)
			s.Advance(3 * time.Second)
			for i := settled; i < len(drawn); i++ {
				if step := drawn[i] - drawn[i-1]; step < 0.85 || step > 1.1 {
					t.Fatalf("over %s, frame %d moved it by %.2f of its stride", sc.kit.Transport, i-settled, step)
				}
			}
			expectBetween(t, "the delay afterwards", s.game().bodies.Get(id).X-drawn[len(drawn)-1], 0, delay+1)
		})
	}
}

func TestOneHeavyWorldShedsItsOwnSnapshotsEvenlyAndDropsNoTick(t *testing.T) {
	var built, most atomic.Int64 // snapshots: since the last tick, and in any one
	sc := script{world: world.Config{Standing: 2}}
	sc.update = func(g *game) {
		if walk(g); g.Address().Key == "1" {
			time.Sleep(100 * time.Microsecond) // so that the last snapshots have left
			most.Store(max(most.Load(), built.Swap(0)))
		}
	}
	sc.table.Filter = func(_ *world.Player, _ world.ID, body *testpb.Body) bool {
		if body.Name == "costly" {
			built.Add(1)
			time.Sleep(4400 * time.Microsecond)
		}
		return true
	}
	play(t, sc, func(t *testing.T, s *stage) {
		var crowd []*tactustest.Player
		for _, name := range []string{"Ann", "Bob", "Cat", "Dan"} {
			crowd = append(crowd, s.Join("arena", name))
		}
		s.inTick(func(g *game) { g.bodies.Spawn(&testpb.Body{Name: "costly"}) })
		s.Until("the world thins out", func() bool { return s.Stats().ThinnedWorlds == 1 })
		eve := s.connect("Eve")
		must(t, eve.Join(session.Target{Kind: "arena", Key: "2"}))
		s.Advance(500 * time.Millisecond)
		most.Store(0)
		expectBetween(t, "snapshots in the heavy world", s.snapshotsInASecond(crowd[0]), 29, 31)
		expect(t, "the most in one tick", most.Load(), 2)
		s.Advance(20 * time.Second)
		expect(t, "snapshots in the other", s.snapshotsInASecond(eve), 60)
		now := s.Stats()
		expect(t, "overloads and dropped ticks", [2]uint64{now.Overloads, now.DroppedTicks}, [2]uint64{})
		expectBetween(t, "shed snapshots", now.ShedSnapshots, 2000, 2800)
		s.expectLogged("a world cannot keep up", "arena/1")

		crowd[2].Close()
		crowd[3].Close()
		s.Advance(6 * time.Second)
		expect(t, "snapshots once it is lighter", s.snapshotsInASecond(crowd[0]), 60)
		s.expectLogged("a world keeps up", "arena/1")
	})
}

func TestAPauseOfEveryWorldTripsNothing(t *testing.T) {
	sc := script{world: world.Config{Standing: runtime.GOMAXPROCS(0) + 1}, update: func(g *game) {
		if g.Tick() == 30 {
			time.Sleep(1500 * time.Millisecond)
		}
		time.Sleep(14 * time.Millisecond)
	}}
	play(t, sc, func(t *testing.T, s *stage) {
		s.Advance(5 * time.Second)
		expect(t, "overloads", s.Stats().Overloads, 0)
		expectEvents(t, s.logged("cannot keep up"))
	})
}

func TestAServerThatDoesNotShedAdmitsEveryone(t *testing.T) {
	sc, heavy := withBallast(script{update: walk, kit: tactustest.Config{Server: tactus.Config{NoShedding: true}}})
	play(t, sc, func(t *testing.T, s *stage) {
		heavy.Store(true)
		s.Advance(3 * time.Second)
		expect(t, "snapshots", s.snapshotsInASecond(s.Join("arena", "Ann")), 60)
	})
}
