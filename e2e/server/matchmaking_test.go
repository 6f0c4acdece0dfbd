package server_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

var (
	anyArena     = session.Target{Kind: "arena"}
	newArena     = session.Target{Kind: "arena", New: true}
	privateArena = session.Target{Kind: "arena", Private: true}
	openToAll    = world.Config{Capacity: 2, AllowCreate: func(session.Identity, session.Target) error { return nil }}
)

func arenaFor(mode string) session.Target {
	return session.Target{Kind: "arena", Labels: map[string]string{"mode": mode}}
}

func arenaAt(key string) session.Target { return session.Target{Kind: "arena", Key: key} }

// enter returns the key of the world in which a new player lands.
func (s *stage) enter(target session.Target) string {
	s.t.Helper()
	p := s.connect("Guest")
	must(s.t, p.Join(target))
	return keyOf(p)
}

func (s *stage) list(p *tactustest.Player, labels map[string]string) (worlds []session.WorldInfo) {
	s.t.Helper()
	must(s.t, s.Await(func(ctx context.Context) (err error) {
		worlds, err = p.List(ctx, " Arena", labels)
		return err
	}))
	return worlds
}

func TestLabelsPickAWorldOrGoToANewOneAndAreListed(t *testing.T) {
	play(t, script{world: openToAll}, func(t *testing.T, s *stage) {
		duel, race := s.enter(arenaFor("duel")), s.enter(arenaFor("race"))
		expect(t, "the second racer's world", s.enter(arenaFor("race")), race)
		spilled := s.enter(arenaFor("race"))
		expect(t, "the world of one who takes any", s.enter(anyArena), duel)

		ann := s.connect("Ann")
		expect(t, "the races", fmt.Sprint(s.list(ann, arenaFor("race").Labels)),
			fmt.Sprintf("[{arena %s map[mode:race] 2 2 0} {arena %s map[mode:race] 1 2 0}]", race, spilled))
		s.inTick(func(g *game) { g.SetLabel("mode", "race") })
		expect(t, "races after a change of label", len(s.list(ann, arenaFor("race").Labels)), 3)
		expect(t, "duels", len(s.list(ann, arenaFor("duel").Labels)), 0)

		_, err := ann.List(t.Context(), "lobby", nil)
		expectCause(t, err, session.UnknownWorld, `"lobby"`)
		expectCause(t, ann.Join(arenaFor(strings.Repeat("x", 129))), session.OverLimit, "128 bytes")
	})
}

func TestASeatSatisfiesAJoinOnlyIfItsWorldHasTheLabels(t *testing.T) {
	play(t, script{world: openToAll}, func(t *testing.T, s *stage) {
		ann := s.connect("Ann")
		must(t, ann.Join(arenaFor("casual")))
		expectCause(t, ann.Join(arenaFor("ranked")), session.Refused, "leave it first")
		must(t, ann.Join(arenaFor("casual")))
		must(t, ann.Join(anyArena))

		s.inTick(func(g *game) { g.SetLabel("mode", "ranked") })
		must(t, ann.Join(arenaFor("ranked")))
		expectCause(t, ann.Join(arenaFor("casual")), session.Refused, "leave it first")
		expectEvents(t, s.seen("join", "leave"), "join Ann")
	})
}

func TestAPrivateWorldIsReachedOnlyByItsKey(t *testing.T) {
	play(t, script{world: openToAll}, func(t *testing.T, s *stage) {
		key, ann := s.enter(privateArena), s.connect("Ann")
		expect(t, "listed", len(s.list(ann, nil)), 0)
		expect(t, "a stranger lands in it", s.enter(anyArena) == key, false)
		expect(t, "by its key, as typed", s.enter(arenaAt(" "+strings.ToUpper(key)+"\r\n")), key)
		expectCause(t, ann.Join(arenaAt(key)), session.WorldFull, "The world is full")
		expectCause(t, ann.Join(arenaAt("guess")), session.UnknownWorld, `There is no "arena" world "guess"`)
		expect(t, "occupancy", s.occupancy(), "[2 1]")

		s.inTick(func(g *game) { g.SetPrivate(false) })
		expect(t, "listed once it is public", len(s.list(ann, nil)), 2)
	})
}

func TestJoinsOnTheirWayToAMatchThatHasJustBegunGoElsewhere(t *testing.T) {
	play(t, script{start: func(*game) { time.Sleep(time.Second) }, join: func(g *game, _ *world.Player) error {
		g.SetPrivate(g.PlayerCount() == 2)
		return nil
	}}, func(t *testing.T, s *stage) {
		s.crowd(12)
		expect(t, "occupancy", s.occupancy(), "[2 2 2 2 2 2]")
	})
}

func TestAllowCreateDecidesWhatClientsMayStartAndParamsReachTheGame(t *testing.T) {
	config := world.Config{AllowCreate: func(by session.Identity, target session.Target) error {
		switch params, _ := target.Params.(*testpb.Item); {
		case by.Name == "Eve":
			return world.Refuse("Not you")
		case params.GetName() == "error":
			return errors.New("a secret")
		case params.GetName() == "panic":
			panic("a secret")
		}
		return nil
	}}
	start := func(g *game) {
		g.add("map %q, %v", world.Params[*testpb.Item](g.World).GetName(), world.Params[*testpb.Note](g.World) != nil)
	}
	play(t, script{kit: allowPanics, world: config, start: start}, func(t *testing.T, s *stage) {
		ann, eve := s.connect("Ann"), s.connect("Eve")
		onMap := func(name string) session.Target {
			return session.Target{Kind: "arena", Params: &testpb.Item{Name: name}}
		}
		expectCause(t, eve.Join(session.Target{Kind: "arena"}), session.Refused, "Not you")
		expectCause(t, ann.Join(onMap("error")), session.Internal, "Something went wrong")
		expectCause(t, ann.Join(onMap("panic")), session.Internal, "Something went wrong")
		s.expectLogged("AllowCreate failed", "a secret")
		s.expectGauges(2, 0, 0)

		must(t, ann.Join(onMap("ice")))
		must(t, eve.Join(onMap("lava"))) // it creates nothing
		expectEvents(t, s.seen("map"), `map "ice", false`)
	})
}

func TestWithoutAllowCreateAClientStartsOnlyPlainWorlds(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		ann := s.connect("Ann")
		for _, target := range []session.Target{newArena, privateArena, arenaFor("duel"), {Kind: "arena", Params: &testpb.Item{}}} {
			expectCause(t, ann.Join(target), session.Refused, "does not let clients create")
		}
		s.expectGauges(1, 0, 0)
	})
}

func TestOnlyTheServerStartsAServerCreatedWorld(t *testing.T) {
	config := openToAll
	config.ServerCreated = true
	play(t, script{world: config}, func(t *testing.T, s *stage) {
		ann := s.connect("Ann")
		expectCause(t, ann.Join(session.Target{Kind: "arena"}), session.Refused, "does not let clients create")
		address, err := s.OpenWorld(t.Context(), arenaFor("raid"))
		must(t, err)
		expect(t, "by label", s.enter(arenaFor("raid")), address.Key)
		expect(t, "by kind", s.enter(anyArena), address.Key)
		expectCause(t, ann.Join(session.Target{Kind: "arena"}), session.WorldFull, `Every "arena" world is full`)
		expectCause(t, ann.Join(newArena), session.Refused)
	})
}

func TestAPlayerMayCreateOnlySoManyWorldsUntilTheyEndEmpty(t *testing.T) {
	play(t, script{kit: withLimits(session.Limits{MaxWorldsPerPlayer: 2}), world: openToAll}, func(t *testing.T, s *stage) {
		ann := s.login(guestAnn)
		for range 2 {
			must(t, ann.Join(privateArena))
			must(t, ann.Leave())
		}
		ann.Close()
		ann = s.login(guestAnn)
		expectCause(t, ann.Join(newArena), session.OverLimit, "created 2 worlds")
		s.enter(privateArena)
		must(t, ann.Join(session.Target{Kind: "arena"})) // a plain world does not count
		must(t, ann.Leave())

		s.Advance(11 * time.Second)
		expect(t, "occupancy", s.occupancy(), "[1]")
		must(t, ann.Join(newArena))
	})
}

func TestAJoinThatIsGivenUpEndsInNoWorld(t *testing.T) {
	play(t, script{start: func(*game) { time.Sleep(2 * time.Second) }}, func(t *testing.T, s *stage) {
		ann := s.connect("Ann")
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		expect(t, "the error", ann.Client.Join(ctx, session.Target{Kind: "arena"}), context.DeadlineExceeded)
		s.Advance(2 * time.Second)
		expectEvents(t, s.seen("join", "leave"), "join Ann", "leave Ann: left")
		expect(t, "the client's world", keyOf(ann), "")
	})
}

func letWatch(g *game) {
	g.OnSpectate(func(p *world.Player) error {
		if g.add("watch %s", p.Name()); p.Name() == "Eve" {
			return world.Refuse("No spies")
		}
		return nil
	})
}

func TestASpectatorSeesTheWorldButTakesNoSeatAndDoesNotKeepItAlive(t *testing.T) {
	config := world.Config{Capacity: 1, MaxSpectators: 1, EmptyTimeout: time.Second}
	play(t, script{world: config, declare: letWatch}, func(t *testing.T, s *stage) {
		sam, eve := s.connect("Sam"), s.connect("Eve")
		told, bodies := diary(sam), bodiesOf(sam)
		expectCause(t, sam.Spectate(anyArena), session.UnknownWorld, "to watch")
		ann := s.Join("arena", "Ann")
		expectCause(t, eve.Spectate(anyArena), session.Refused, "No spies")
		must(t, sam.Spectate(arenaAt(keyOf(ann))))
		expectCause(t, eve.Spectate(anyArena), session.WorldFull, "another spectator")
		expectCause(t, eve.Spectate(arenaAt(keyOf(ann))), session.WorldFull)
		expectCause(t, sam.Join(session.Target{Kind: "arena"}), session.Refused, "leave it first")
		expectError(t, sam.SendInput(&testpb.Move{}), "takes no inputs")
		expect(t, "the listing", fmt.Sprint(s.list(eve, nil)), fmt.Sprintf("[{arena %s map[] 1 1 1}]", keyOf(ann)))

		s.cut(sam, 10*time.Second)
		s.game().Broadcast(&testpb.Note{Number: 1})
		s.Settle()
		w, _ := sam.World()
		expect(t, "a spectator after a resume", w.Spectator, true)
		expect(t, "the body that Sam sees", bodies.First().GetName(), "Ann")
		expectEvents(t, notesOf(sam), "note 1")

		bob, tom := s.Join("arena", "Bob"), s.connect("Tom")
		must(t, tom.Spectate(anyArena))
		expect(t, "the world with room for Tom", keyOf(tom), keyOf(bob))

		must(t, ann.Leave())
		s.Advance(2 * time.Second)
		expectEvents(t, told.seen("left"), "left: world_ended")
		expectEvents(t, s.seen("join Sam", "watch Sam", "leave Sam"), "watch Sam", "leave Sam: world_ended")
	})
}

func TestAWorldTakesNoSpectatorsUnlessItsGameSaysSo(t *testing.T) {
	play(t, script{world: oneStanding}, func(t *testing.T, s *stage) {
		expectCause(t, s.connect("Sam").Spectate(anyArena), session.Refused, "takes no spectators")
	})
}

func TestASlowAllowCreateHoldsUpOnlyJoinsThatNeedItAndIsAskedOnceForAWorld(t *testing.T) {
	var asked atomic.Int32
	config := world.Config{Standing: 1, Capacity: 3, AllowCreate: func(session.Identity, session.Target) error {
		asked.Add(1)
		time.Sleep(5 * time.Second)
		return nil
	}}
	play(t, script{world: config}, func(t *testing.T, s *stage) {
		duellists, bystander := []*tactustest.Player{s.connect("Ann"), s.connect("Bob"), s.connect("Cy")}, s.connect("Di")
		must(t, s.Await(func(ctx context.Context) error {
			var joins errgroup.Group
			for _, p := range duellists {
				joins.Go(func() error { return p.Client.Join(ctx, arenaFor("duel")) })
			}
			time.Sleep(time.Second)
			began := time.Now()
			joins.Go(func() error {
				defer func() { expectBetween(t, "the wait of a plain join", time.Since(began), 0, time.Second) }()
				return bystander.Client.Join(ctx, anyArena)
			})
			return joins.Wait()
		}))
		expect(t, "calls of AllowCreate", asked.Load(), 1)
		s.expectGauges(4, 2, 4)
	})
}

func TestAJoinDoesNotWaitForEverForAllowCreate(t *testing.T) {
	var hung atomic.Bool
	config := world.Config{AllowCreate: func(session.Identity, session.Target) error {
		if !hung.Swap(true) {
			time.Sleep(25 * time.Second)
		}
		return nil
	}}
	play(t, script{world: config}, func(t *testing.T, s *stage) {
		ann := s.connect("Ann")
		for range 2 {
			expectCause(t, ann.Join(anyArena), session.Timeout, "took too long")
		}
		s.expectGauges(1, 0, 0)
		must(t, ann.Join(anyArena))
		s.expectGauges(1, 1, 1)
		expect(t, "whether the log tells of it", len(s.logged("AllowCreate is too slow")) > 0, true)
	})
}
