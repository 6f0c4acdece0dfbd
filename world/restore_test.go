package world_test

import (
	"errors"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// release is one version of a game.
type release struct {
	config  world.Config
	declare func(*world.World)
}

func (r release) addTo(s *tactus.Server) {
	s.AddWorld("realm", func(w *world.World) world.Game {
		r.declare(w)
		return &game{World: w}
	}, r.config)
}

// firstRelease gives each player an item, a score and an alarm in ten seconds.
func firstRelease(w *world.World) {
	items := world.NewTable(w, "items", world.TableConfig[*testpb.Item]{})
	scores := world.NewPerPlayer[*testpb.Score](w, "scores", world.Public)
	world.Receive(w, func(*testpb.Alarm) error { return nil })
	w.OnJoin(func(p *world.Player) error {
		items.SpawnFor(p, &testpb.Item{Name: "sword", Weight: 3})
		scores.Of(p).Points = 5
		w.After(10*time.Second, &testpb.Alarm{Name: "dawn"})
		return nil
	})
}

// upgrade runs the first release for a second with a player, and restarts the server with another.
func upgrade(t *testing.T, next release, test func(*testing.T, *tactustest.Server)) {
	t.Helper()
	config := tactustest.Config{
		Setup:  release{world.Config{Version: 1}, firstRelease}.addTo,
		Server: tactus.Config{Store: store.NewMemory()}, AllowPanics: true,
	}
	tactustest.Run(t, config, func(t *testing.T, s *tactustest.Server) {
		s.Join("realm", "Ann")
		s.AdvanceTicks(60 - int(tactustest.Game[*game](s).Tick()))
		check(t, "the shutdown's error", s.Shutdown(), nil)
		s.Setup = next.addTo
		s.Start()
		test(t, s)
	})
}

func firstPlayer(s *tactustest.Server) *world.Player {
	for p := range tactustest.Game[*game](s).Players() {
		return p
	}
	return nil
}

func TestNewTablesNeedNoMigration(t *testing.T) {
	var board *world.Single[*testpb.Note]
	var hands *world.PerPlayer[*testpb.Note]
	next := release{world.Config{Version: 1}, func(w *world.World) {
		board, hands = world.NewSingle[*testpb.Note](w, "board", world.Public), world.NewPerPlayer[*testpb.Note](w, "hands", world.OwnerOnly)
		world.NewTable(w, "bodies", bodyConfig{})
		firstRelease(w)
	}}
	upgrade(t, next, func(t *testing.T, s *tactustest.Server) {
		check(t, "whether both new messages exist", board.Get() != nil && hands.Of(firstPlayer(s)) != nil, true)
	})
}

func TestAMigrationRenamesDropsAndConvertsOnce(t *testing.T) {
	var bodies *world.Table[*testpb.Body]
	var from []uint32
	var rung string
	next := release{world.Config{Version: 2}, func(w *world.World) {
		bodies = world.NewTable(w, "bodies", bodyConfig{})
		world.Receive(w, func(c *testpb.Command) error {
			rung = c.Name
			return nil
		})
		w.OnMigrate(func(saved *world.Saved) error {
			from = append(from, saved.Version())
			saved.RenameTable("items", "bodies")
			saved.DropTable("scores")
			return errors.Join(
				world.Renamed[*testpb.Command](saved, "tactus.test.v1.Alarm"),
				world.Convert(saved, func(item *testpb.Item) (*testpb.Body, error) {
					return &testpb.Body{Name: item.Name, Hp: uint32(item.Weight)}, nil
				}),
			)
		})
	}}
	upgrade(t, next, func(t *testing.T, s *tactustest.Server) {
		check(t, "the shutdown's error", s.Shutdown(), nil)
		s.Start()
		check(t, "the versions migrated from", from, []uint32{1})
		body := bodies.Of(firstPlayer(s))
		check(t, "the player's body", []any{body.GetName(), body.GetHp()}, []any{"sword", uint32(3)})
		s.Advance(10 * time.Second)
		check(t, "the timer's message", rung, "dawn")
	})
}

func TestAMigrationDropsTimers(t *testing.T) {
	next := release{world.Config{Version: 2}, func(w *world.World) {
		w.OnMigrate(func(saved *world.Saved) error {
			saved.DropTable("items")
			saved.DropTable("scores")
			saved.DropTimers("tactus.test.v1.Alarm")
			return nil
		})
	}}
	upgrade(t, next, func(t *testing.T, s *tactustest.Server) {
		check(t, "the tick", tactustest.Game[*game](s).Tick(), 60)
		check(t, "whether the timer is set", tactustest.Game[*game](s).Cancel(1), false)
	})
}

func TestTheWorldsClockGoesOnAtAnotherTickRate(t *testing.T) {
	upgrade(t, release{world.Config{Version: 1, TickRate: 20}, firstRelease}, func(t *testing.T, s *tactustest.Server) {
		g := tactustest.Game[*game](s)
		check(t, "the tick and the time", []any{g.Tick(), g.Now()}, []any{uint64(20), time.Second})
		s.Join("realm", "Bob")
		s.Settle()
	})
}

func TestAFailedUpgradeSaysWhyAndCanBeRolledBack(t *testing.T) {
	migrating := func(migrate func(*world.Saved) error) release {
		return release{world.Config{Version: 2}, func(w *world.World) {
			firstRelease(w)
			w.OnMigrate(migrate)
		}}
	}
	tables := func(w *world.World) {
		world.NewTable(w, "items", world.TableConfig[*testpb.Item]{})
		world.NewPerPlayer[*testpb.Score](w, "scores", world.Public)
	}
	for cause, next := range map[string]release{
		"version 2 declares no OnMigrate":      {world.Config{Version: 2}, firstRelease},
		"this is the older version 0":          {world.Config{}, firstRelease},
		"from version 1 failed: not ready":     migrating(func(*world.Saved) error { return errors.New("not ready") }),
		"from version 1 failed: panic: a slip": migrating(func(*world.Saved) error { panic("a slip") }),
		"entity 2: too heavy": migrating(func(saved *world.Saved) error {
			return world.Convert(saved, func(*testpb.Item) (*testpb.Item, error) { return nil, errors.New("too heavy") })
		}),
		"it holds tactus.test.v1.Item, and the game declares tactus.test.v1.Body": {world.Config{Version: 1}, func(w *world.World) {
			world.NewTable(w, "items", bodyConfig{})
		}},
		"a timer holds a tactus.test.v1.Alarm": {world.Config{Version: 1}, tables},
		"the restore hook failed: no map": {world.Config{Version: 1}, func(w *world.World) {
			firstRelease(w)
			w.OnRestore(func() error { return errors.New("no map") })
		}},
	} {
		t.Run(cause, func(t *testing.T) {
			upgrade(t, next, func(t *testing.T, s *tactustest.Server) {
				checkHolds(t, s.Log(), cause, "is left as it is")
				check(t, "the worlds", len(s.Worlds()), 0)
				check(t, "the shutdown's error", s.Shutdown(), nil)
				s.Setup = release{world.Config{Version: 1}, firstRelease}.addTo
				s.Start()
				check(t, "the tick", tactustest.Game[*game](s).Tick(), 60)
			})
		})
	}
}
