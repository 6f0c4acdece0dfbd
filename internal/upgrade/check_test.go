package upgrade_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func TestAChangedFieldOfAWorldIsRefusedAtStartUntilAMigrationCoversIt(t *testing.T) {
	d := newDisk()
	var match world.Address
	d.run(t, realms[*whole](world.Config{}), func(t *testing.T, s *tactustest.Server) {
		match = open(t, s, session.Target{Kind: "realm"})
		s.Send(match, &whole{Points: 5})
		s.Advance(time.Second)
	})
	d.rename(t, wholeName, fractionName)
	next := func(migrate func(*world.Saved) error) build {
		return realms[*fraction](world.Config{Version: 1}, migratingWorld(migrate))
	}

	d.expectRefused(t, realms[*fraction](world.Config{}), misread, match.String(), `table "purse"`, "raise Config.Version")
	d.expectRefused(t, realms[*fraction](world.Config{Version: 1}), misread)
	d.expectRefused(t, next(func(*world.Saved) error { return nil }), misread)
	d.expectRefused(t, next(func(saved *world.Saved) error {
		return world.Convert(saved, func(m *fraction) (*fraction, error) { return m, nil })
	}), misread)
	d.run(t, next(func(saved *world.Saved) error {
		return errors.Join(world.Renamed[*whole](saved, fractionName), world.Convert(saved, halve))
	}), func(t *testing.T, s *tactustest.Server) {
		expectHeld(t, s, match, &fraction{Dx: 2.5})
	})
}

func TestAChangedFieldOfAServiceIsRefusedAtStartUntilAMigrationCoversIt(t *testing.T) {
	d := newDisk()
	d.give(t, wallets[*whole]("wallet", service.Config{}), &whole{Points: 5}, ann)
	d.rename(t, wholeName, fractionName)
	next := func(migrate func(*service.Saved) error) build {
		return wallets[*fraction]("wallet", service.Config{Version: 1}, migrating(migrate))
	}

	d.expectRefused(t, wallets[*fraction]("wallet", service.Config{}), misread, "wallet/ann", "raise Config.Version")
	d.expectRefused(t, next(func(*service.Saved) error { return nil }), misread)
	d.run(t, next(func(saved *service.Saved) error {
		return errors.Join(service.Renamed[*whole](saved, fractionName), service.Convert(saved, halve))
	}), func(t *testing.T, s *tactustest.Server) {
		expectHeld(t, s, ann, &fraction{Dx: 2.5})
	})
}

// stuck is a bank whose receiver fails, so that what is sent to it stays on its way.
func stuck(server *tactus.Server) {
	server.AddService("bank", func(s *service.Service) {
		service.Receive(s, func(context.Context, *whole) error { return errors.New("closed") })
	}, service.Config{})
}

func TestEveryMessageThatARecordHoldsIsChecked(t *testing.T) {
	inWorld := func(do func(*world.World)) build {
		return realms[*narrow](world.Config{}, func(w *world.World) {
			world.Receive(w, func(*whole) error { return nil })
			world.Receive(w, func(*testpb.Note) error {
				do(w)
				return nil
			})
		})
	}
	paying := wallets[*narrow]("wallet", service.Config{}, func(s *service.Service) {
		service.Receive(s, func(context.Context, *testpb.Note) error {
			s.SendDurable(bank, &whole{Points: 5})
			return nil
		})
	})
	for name, c := range map[string]struct {
		build  build
		params proto.Message
		place  string
	}{
		"a timer":            {inWorld(func(w *world.World) { w.After(time.Hour, &whole{Points: 5}) }), nil, "a timer"},
		"parameters":         {inWorld(func(*world.World) {}), &whole{Points: 5}, "its parameters"},
		"a world's outbox":   {inWorld(func(w *world.World) { w.SendDurable(bank, &whole{Points: 5}) }), nil, "a durable message"},
		"a service's outbox": {inWorld(func(*world.World) {}).with(paying), nil, "wallet/ann: a durable message"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDisk()
			d.give(t, c.build, &narrow{Target: 1}, crowd(100)...)
			d.run(t, c.build.with(stuck), func(t *testing.T, s *tactustest.Server) {
				s.Send(open(t, s, session.Target{Kind: "realm", Params: c.params}), new(testpb.Note))
				s.Send(ann, new(testpb.Note))
				s.Advance(time.Second)
			})
			d.rename(t, wholeName, fractionName)
			d.expectRefused(t, c.build, c.place+": "+misread)
		})
	}
}

func TestRecordsWithoutShapesAreJudgedByTheirBytes(t *testing.T) {
	d := newDisk()
	first := realms[*whole](standing).with(wallets[*whole]("wallet", service.Config{}))
	d.give(t, first, &whole{Points: 5}, realm, ann)
	d.forgetShapes(t)
	d.rename(t, wholeName, fractionName)
	const shown = "field tactus.test.v1.Move.dx is float, and was written as another type"
	d.expectRefused(t, realms[*fraction](standing), "world realm/1", shown)
	d.expectRefused(t, wallets[*fraction]("wallet", service.Config{}), "service wallet/ann", shown)

	d.rename(t, fractionName, wholeName)
	d.run(t, first, func(t *testing.T, s *tactustest.Server) {
		expectHeld(t, s, realm, &whole{Points: 5})
		expectHeld(t, s, ann, &whole{Points: 5})
	})
}

// crowded has Ann's wallet in a shape of its own, behind many that the next build reads rightly.
func crowded(t *testing.T) *disk {
	d := newDisk()
	d.give(t, wallets[*fraction]("wallet", service.Config{}), &fraction{Dx: 1}, crowd(100)...)
	d.give(t, wallets[*whole]("wallet", service.Config{}), &whole{Points: 5}, ann)
	d.rename(t, wholeName, fractionName)
	return d
}

func TestAChangeIsRefusedAtStartThoughOneRecordInManyShowsIt(t *testing.T) {
	d := crowded(t)
	d.expectRefused(t, wallets[*fraction]("wallet", service.Config{}), `the services of kind "wallet"`, misread)
}

func TestARecordThatTheStartDidNotReadIsRefusedWhenItIsLoaded(t *testing.T) {
	d := crowded(t)
	d.forgetShapes(t)
	_, before, err := d.Read(t.Context(), "service/wallet/ann")
	must(t, err)
	d.run(t, wallets[*fraction]("wallet", service.Config{}), func(t *testing.T, s *tactustest.Server) {
		if got, err := ask[*fraction](s, ann); err == nil {
			t.Errorf("it was read as %v", got)
		}
		expectText(t, s.Log(), "field tactus.test.v1.Move.dx", "left as it is")
	})
	_, after, err := d.Read(t.Context(), "service/wallet/ann")
	must(t, err)
	expect(t, "the record", after, before)
}

func TestAShapeThatNoRecordHasRefusesNothing(t *testing.T) {
	d := newDisk()
	d.give(t, realms[*whole](standing).with(wallets[*whole]("wallet", service.Config{})), new(whole), realm, ann)
	d.rename(t, wholeName, fractionName)
	next := realms[*fraction](standing).with(wallets[*fraction]("wallet", service.Config{}))
	d.give(t, next, &fraction{Dx: 1}, append(crowd(100), ann)...)
	d.run(t, next, func(t *testing.T, s *tactustest.Server) { expectHeld(t, s, ann, &fraction{Dx: 1}) })
}

func TestAWiderFieldNeedsNothingAndCanBeRolledBackWhileItsValuesFit(t *testing.T) {
	d := newDisk()
	old := realms[*narrow](standing).with(wallets[*narrow]("wallet", service.Config{}))
	d.give(t, old, &narrow{Target: 5}, append(crowd(100), realm, ann)...)
	d.rename(t, narrowName, wideName)
	rich := world.Address{Kind: "wallet", Key: "rich"}
	d.run(t, realms[*wide](standing).with(wallets[*wide]("wallet", service.Config{})), func(t *testing.T, s *tactustest.Server) {
		expectHeld(t, s, realm, &wide{Weight: 5})
		expectHeld(t, s, ann, &wide{Weight: 5})
		s.Send(ann, &wide{Weight: 6})
		s.Send(rich, &wide{Weight: 1 << 40})
		s.Advance(time.Second)
	})
	d.rename(t, wideName, narrowName)
	d.run(t, old, func(t *testing.T, s *tactustest.Server) {
		expectHeld(t, s, realm, &narrow{Target: 5})
		expectHeld(t, s, ann, &narrow{Target: 6})
		if got, err := ask[*narrow](s, rich); err == nil {
			t.Errorf("1<<40 was read as %v", got)
		}
		expectText(t, s.Log(), "field tactus.test.v1.Command.target", "does not fit")
	})
}

func TestAFieldOutlastsABuildThatLacksIt(t *testing.T) {
	const noteName = "tactus.test.v1.Note" // a whole, with string text = 2
	d := newDisk()
	both := realms[*testpb.Note](standing).with(wallets[*testpb.Note]("wallet", service.Config{}))
	d.give(t, both, &testpb.Note{Number: 5, Text: "kept"}, realm, ann)
	d.rename(t, noteName, wholeName)
	d.give(t, realms[*whole](standing).with(func(server *tactus.Server) {
		server.AddService("wallet", func(s *service.Service) {
			state := service.NewState[*whole](s)
			service.Receive(s, func(context.Context, *look) error {
				state.Points++
				return nil
			})
		}, service.Config{})
	}), new(look), ann)
	d.rename(t, wholeName, noteName)
	d.run(t, both, func(t *testing.T, s *tactustest.Server) {
		expectHeld(t, s, realm, &testpb.Note{Number: 5, Text: "kept"})
		expectHeld(t, s, ann, &testpb.Note{Number: 6, Text: "kept"})
	})
}

func TestANarrowerFieldIsRefusedInANewBuild(t *testing.T) {
	d := newDisk()
	d.give(t, realms[*wide](standing).with(wallets[*wide]("wallet", service.Config{})), &wide{Weight: 5}, realm, ann)
	d.rename(t, wideName, narrowName)
	d.expectRefused(t, realms[*narrow](standing).with(wallets[*narrow]("wallet", service.Config{})),
		"world realm/1", "service wallet/ann", "Command.target was int64, and is now uint32")
}

func TestTheCostOfAStartDoesNotFollowTheNumberOfServices(t *testing.T) {
	reads := func(records int) int64 {
		d := newDisk()
		gone := crowd(records)
		for i := range gone {
			gone[i].Kind = "gone"
		}
		game := wallets[*whole]("wallet", service.Config{})
		d.give(t, game.with(wallets[*whole]("gone", service.Config{})), &whole{Points: 5}, append(crowd(records), gone...)...)
		d.reads.Store(0)
		d.run(t, game, func(*testing.T, *tactustest.Server) {})
		return d.reads.Load()
	}
	if few, many := reads(100), reads(1000); many > few+5 { // a server's own looks at its store depend on the scheduler
		t.Errorf("a start reads %d things among 100 records, and %d among 1,000", few, many)
	}
}

func TestEachKindOfServiceThatTheServerLacksIsReportedOnce(t *testing.T) {
	d := newDisk()
	kinds := wallets[*whole]("wallet", service.Config{}).with(wallets[*whole]("wallet.old", service.Config{}))
	kept := wallets[*whole]("bank", service.Config{})
	d.give(t, kinds.with(kept), &whole{Points: 5}, append(crowd(3), bank, world.Address{Kind: "wallet.old", Key: "a/b"})...)
	d.run(t, kept, func(t *testing.T, s *tactustest.Server) {
		expectText(t, s.Log(), "kind=wallet\n", "kind=wallet.old\n", "StoredAs")
		expect(t, "the warnings", strings.Count(s.Log(), "level=WARN"), 2)
	})
}

func TestADamagedRecordOrCatalogStopsNoServer(t *testing.T) {
	d := newDisk()
	game := realms[*whole](world.Config{}).with(wallets[*whole]("wallet", service.Config{}))
	d.give(t, game, &whole{Points: 5}, ann)
	for _, name := range []string{"world/realm/torn", "service/wallet/torn", "tactus/catalog"} {
		epoch, _, err := d.Claim(t.Context(), name)
		must(t, errors.Join(err, d.Save(t.Context(), name, epoch, store.Record{Data: []byte("torn"), Active: name == "world/realm/torn"})))
	}
	d.run(t, game, func(t *testing.T, s *tactustest.Server) {
		expectHeld(t, s, ann, &whole{Points: 5})
		expectText(t, s.Log(), "world=realm/torn", "service wallet/torn")
	})
}

func TestAServerWhoseStandingWorldCannotBeRestoredWritesNothing(t *testing.T) {
	version := func(n uint32, more ...func(*world.World)) build {
		return realms[*whole](world.Config{Standing: 2, Version: n}, more...)
	}
	pets := func(w *world.World) { world.NewSingle[*whole](w, "pets", world.Public) }
	withPet := func(w *world.World) {
		pet := world.NewSingle[*whole](w, "pets", world.Public)
		world.Receive(w, func(*testpb.Note) error {
			pet.Get().Points++
			return nil
		})
	}
	second := world.Address{Kind: "realm", Key: "2"}
	const failed = "world realm/2 failed to start: its checkpoint cannot be restored, and is left as it is: "
	d := newDisk()
	d.give(t, version(1, withPet), new(testpb.Note), second)

	d.expectRefused(t, version(0, pets), failed+"it was saved by version 1 of the game, and this is the older version 0")
	d.expectRefused(t, version(2, pets), failed, "version 2 declares no OnMigrate")
	d.expectRefused(t, version(1), failed+`it has a table "pets"`)
	d.expectRefused(t, version(2, migratingWorld(func(*world.Saved) error { return nil })), failed+`it has a table "pets"`)
	d.expectRefused(t, version(2, pets, migratingWorld(func(*world.Saved) error { panic("a slip") })), failed, "panic: a slip")

	epoch, _, err := d.Claim(t.Context(), "world/realm/2")
	must(t, errors.Join(err, d.Save(t.Context(), "world/realm/2", epoch, store.Record{Data: []byte("torn")})))
	d.expectRefused(t, version(1, pets), failed)
	d.damaged = "world/realm/2"
	d.expectRefused(t, version(1, pets), failed+store.ErrDamaged.Error())
}
