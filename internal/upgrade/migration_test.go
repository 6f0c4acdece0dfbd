package upgrade_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// paying has a wallet send the bank the points of each note.
func paying(s *service.Service) {
	service.Receive(s, func(_ context.Context, n *testpb.Note) error {
		s.SendDurable(bank, &whole{Points: n.GetNumber()})
		return nil
	})
}

func TestAServicesMigrationConvertsItsStateAndItsOutboxOnce(t *testing.T) {
	d := newDisk()
	d.run(t, wallets[*whole]("wallet", service.Config{Version: 1}, paying).with(stuck), func(_ *testing.T, s *tactustest.Server) {
		s.Send(ann, &whole{Points: 5})
		s.Send(ann, &testpb.Note{Number: 3})
		s.Advance(time.Second)
	})
	var from []uint32
	next := wallets[*fraction]("wallet", service.Config{Version: 3}, migrating(func(saved *service.Saved) error {
		from = append(from, saved.Version())
		return service.Convert(saved, halve)
	}))
	d.run(t, next.with(wallets[*fraction]("bank", service.Config{})), func(t *testing.T, s *tactustest.Server) {
		expectHeld(t, s, ann, &fraction{Dx: 2.5})
		s.Crash()
		s.Start()
		s.Advance(time.Second)
		expectHeld(t, s, ann, &fraction{Dx: 2.5})
		expectHeld(t, s, bank, &fraction{Dx: 1.5})
		expectHeld(t, s, world.Address{Kind: "wallet", Key: "new"}, new(fraction))
	})
	expect(t, "the versions migrated from", from, []uint32{1})
}

func TestAServicesStateTypeCanBeRenamed(t *testing.T) {
	d := newDisk()
	d.give(t, wallets[*whole]("wallet", service.Config{}), &whole{Points: 5}, ann)
	d.rename(t, wholeName, "game.v1.Gone")
	renamed := func(saved *service.Saved) error { return service.Renamed[*testpb.Note](saved, "game.v1.Gone") }
	mistaken := func(saved *service.Saved) error { return service.Renamed[*fraction](saved, "game.v1.Gone") }
	d.expectRefused(t, wallets[*fraction]("wallet", service.Config{Version: 1}, migrating(mistaken)), misread)
	d.run(t, wallets[*testpb.Note]("wallet", service.Config{Version: 1}, migrating(renamed)), func(t *testing.T, s *tactustest.Server) {
		expectHeld(t, s, ann, &testpb.Note{Number: 5})
	})
}

func TestAServicesFailedUpgradeSaysWhyAndCanBeRolledBack(t *testing.T) {
	first := wallets[*whole]("wallet", service.Config{Version: 1})
	failing := func(migrate func(*service.Saved) error) build {
		return wallets[*whole]("wallet", service.Config{Version: 2}, migrating(migrate))
	}
	for cause, c := range map[string]struct {
		build   build
		atStart bool
	}{
		"version 2 declares no OnMigrate":      {wallets[*whole]("wallet", service.Config{Version: 2}), true},
		"this is the older version 0":          {wallets[*whole]("wallet", service.Config{}), true},
		"in OnMigrate call service.Renamed":    {wallets[*testpb.Note]("wallet", service.Config{Version: 1}), true},
		"from version 1 failed: panic: a slip": {failing(func(*service.Saved) error { panic("a slip") }), false},
		"from version 1 failed: its state: too much": {failing(func(saved *service.Saved) error {
			return service.Convert(saved, func(*whole) (*whole, error) { return nil, errors.New("too much") })
		}), false},
		"from version 1 failed: No": {failing(func(*service.Saved) error { return service.Refuse("No") }), false},
	} {
		t.Run(cause, func(t *testing.T) {
			d := newDisk()
			d.give(t, first, &whole{Points: 5}, ann)
			d.run(t, c.build, func(t *testing.T, s *tactustest.Server) {
				if c.atStart {
					expectText(t, s.Log(), cause)
				}
				_, err := ask[*whole](s, ann)
				refusal, _ := errors.AsType[*session.Error](err)
				expect(t, "whether it failed as internal", refusal != nil && refusal.Code == session.Internal, true)
				expectText(t, s.Log(), cause, "is left as it is")
			})
			d.run(t, first, func(t *testing.T, s *tactustest.Server) { expectHeld(t, s, ann, &whole{Points: 5}) })
		})
	}
}

func TestARollbackPassesOverWhatHoldsNothing(t *testing.T) {
	for name, c := range map[string]struct {
		declare func(*world.World) (use func(*world.Player))
	}{
		"a table": {func(w *world.World) func(*world.Player) {
			pets := world.NewTable(w, "pets", world.TableConfig[*wide]{})
			return func(*world.Player) { pets.Spawn(new(wide)) } // that it exists is something
		}},
		"a single message": {func(w *world.World) func(*world.Player) {
			pets := world.NewSingle[*wide](w, "pets", world.Public)
			return func(*world.Player) { pets.Get().Weight++ }
		}},
		"a per-player message": {func(w *world.World) func(*world.Player) {
			pets := world.NewPerPlayer[*wide](w, "pets", world.OwnerOnly)
			return func(p *world.Player) { pets.Of(p).Weight++ }
		}},
	} {
		t.Run(name, func(t *testing.T) {
			old := realms[*whole](world.Config{})
			next := realms[*whole](world.Config{}, func(w *world.World) {
				use := c.declare(w)
				world.Handle(w, func(p *world.Player, _ *testpb.Note) error {
					use(p)
					return nil
				})
			})
			newDisk().run(t, next, func(t *testing.T, s *tactustest.Server) {
				restart := func(b build) {
					must(t, s.Shutdown())
					s.Setup = b
					s.Start()
				}
				s.Join("realm", "Ann")
				match := s.Worlds()[0].Address
				s.Send(match, &whole{Points: 5})
				s.Advance(time.Second)
				restart(old)
				expectHeld(t, s, match, &whole{Points: 5})

				restart(next)
				must(t, s.Join("realm", "Bob").Send(new(testpb.Note)))
				s.Advance(time.Second)
				restart(old)
				expect(t, "the worlds that run once it is used", len(s.Worlds()), 0)
				expectText(t, s.Log(), "which the game does not declare")
			})
		})
	}
}
