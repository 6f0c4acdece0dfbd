package upgrade_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// scaling is a version of the game whose migration multiplies all points.
func scaling(version, factor uint32, more ...func(*service.Service)) build {
	scale := func(m *whole) (*whole, error) { //nolint:unparam // it is Convert's function
		return &whole{Points: m.GetPoints() * factor}, nil
	}
	more = append(more, migrating(func(saved *service.Saved) error { return service.Convert(saved, scale) }))
	return wallets[*whole]("wallet", service.Config{Version: version}, more...).with(
		realms[*whole](world.Config{Standing: 1, Version: version}, migratingWorld(func(saved *world.Saved) error { return world.Convert(saved, scale) })))
}

func (d *disk) expectPoints(t *testing.T, b build, want uint32, holders ...world.Address) {
	t.Helper()
	d.run(t, b, func(t *testing.T, s *tactustest.Server) {
		for _, holder := range holders {
			expectHeld(t, s, holder, &whole{Points: want})
		}
	})
}

// undo returns what has become of each record, as text.
func (d *disk) undo(t *testing.T, undo tactus.Undo) string {
	t.Helper()
	all, err := tactus.UndoMigrations(t.Context(), d, undo)
	must(t, err)
	return fmt.Sprint(all)
}

func TestAMigrationThatEmptiedEverythingCanBeUndoneAndDoneAgain(t *testing.T) {
	d := newDisk()
	d.give(t, scaling(1, 1), &whole{Points: 5}, realm, ann)
	d.expectPoints(t, scaling(2, 0), 0, realm, ann)
	d.expectPoints(t, scaling(2, 0), 0, realm, ann)

	expect(t, "the worlds", d.undo(t, tactus.Undo{Kind: "realm", Version: 1}), "[{realm/1 0 <nil>}]")
	expect(t, "the services", d.undo(t, tactus.Undo{Kind: " Wallet ", Version: 1}), "[{wallet/ann 0 <nil>}]")
	expect(t, "a second time", d.undo(t, tactus.Undo{Kind: "wallet", Version: 1}), "[]")
	d.expectPoints(t, scaling(1, 1), 5, realm, ann)
	d.expectPoints(t, scaling(2, 10), 50, realm, ann)
}

func TestWhatAMigrationReplacedIsKeptThoughTheFirstSavesFail(t *testing.T) {
	d := newDisk()
	d.give(t, scaling(1, 1), &whole{Points: 5}, realm, ann)
	d.run(t, scaling(2, 2), func(t *testing.T, s *tactustest.Server) {
		d.full.Store(true)
		expectHeld(t, s, ann, &whole{Points: 10})
		s.Advance(10 * time.Second)
		d.full.Store(false)
		expectHeld(t, s, ann, &whole{Points: 10})
		s.Advance(10 * time.Second)
	})
	expect(t, "the worlds", d.undo(t, tactus.Undo{Kind: "realm", Version: 1}), "[{realm/1 0 <nil>}]")
	expect(t, "the services", d.undo(t, tactus.Undo{Kind: "wallet", Version: 1}), "[{wallet/ann 0 <nil>}]")
	d.expectPoints(t, scaling(1, 1), 5, realm, ann)
}

func TestAnUndoGoesBackPastSeveralVersions(t *testing.T) {
	d := newDisk()
	bob := world.Address{Kind: "wallet", Key: "bob"}
	d.give(t, scaling(1, 1), &whole{Points: 5}, ann, bob)
	d.expectPoints(t, scaling(2, 2), 10, ann)
	d.expectPoints(t, scaling(10, 3), 30, ann)
	d.expectPoints(t, scaling(10, 3), 15, bob)
	d.undo(t, tactus.Undo{Kind: "wallet", Key: "ann", Version: 1})
	d.expectPoints(t, scaling(10, 3), 15, ann, bob)

	d.undo(t, tactus.Undo{Kind: "wallet", Version: 2})
	d.undo(t, tactus.Undo{Kind: "realm", Version: 2})
	d.expectPoints(t, scaling(2, 7), 35, ann, bob)
}

// summing is a bank that adds up what it is sent.
func summing(server *tactus.Server) {
	server.AddService("bank", func(s *service.Service) {
		sum := service.NewState[*whole](s)
		service.Receive(s, func(_ context.Context, m *whole) error {
			sum.Points += m.GetPoints()
			return nil
		})
		service.ReceiveQuestion(s, func(context.Context, *look) (*whole, error) { return sum, nil })
	}, service.Config{})
}

func TestAnUndoNeitherRepeatsNorLosesAMessageThatWasOnItsWay(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile build
		want      uint32
	}{"it has arrived since": {summing, 30}, "it is still on its way": {stuck, 3}} {
		t.Run(name, func(t *testing.T) {
			d := newDisk()
			d.give(t, scaling(1, 1, paying).with(stuck), &testpb.Note{Number: 3}, ann)
			d.give(t, scaling(2, 10, paying).with(c.meanwhile), nil)
			expect(t, "the services", d.undo(t, tactus.Undo{Kind: "wallet", Version: 1}), "[{wallet/ann 0 <nil>}]")
			d.undo(t, tactus.Undo{Kind: "realm", Version: 1})
			d.give(t, scaling(1, 1, paying).with(summing), &testpb.Note{Number: 100}, ann)
			d.expectPoints(t, scaling(1, 1).with(summing), 100+c.want, bank)
		})
	}
}

func TestOnlyForceUndoesTheEffectOfADurableMessage(t *testing.T) {
	payer := func(server *tactus.Server) {
		server.AddService("payer", func(s *service.Service) {
			service.Receive(s, func(_ context.Context, m *whole) error {
				s.SendDurable(ann, m)
				s.SendDurable(realm, m)
				return nil
			})
		}, service.Config{})
	}
	d := newDisk()
	d.give(t, scaling(1, 1), &whole{Points: 5}, realm, ann)
	d.give(t, scaling(2, 0).with(payer), &whole{Points: 7}, world.Address{Kind: "payer"})
	d.give(t, scaling(2, 0, paying).with(summing), &testpb.Note{Number: 3}, ann)
	expectText(t, d.undo(t, tactus.Undo{Kind: "realm", Version: 1}), "realm/1 1 it has sent or taken durable messages")
	expectText(t, d.undo(t, tactus.Undo{Kind: "wallet", Version: 1}), "wallet/ann 2 it has sent or taken durable messages")
	d.expectPoints(t, scaling(2, 0), 7, realm, ann)

	expect(t, "the worlds", d.undo(t, tactus.Undo{Kind: "realm", Version: 1, Force: true}), "[{realm/1 1 <nil>}]")
	expect(t, "the services", d.undo(t, tactus.Undo{Kind: "wallet", Version: 1, Force: true}), "[{wallet/ann 2 <nil>}]")
	d.expectPoints(t, scaling(1, 1).with(payer), 5, realm, ann)
}

func TestNotEvenForceUndoesARecordThatIsSendingANewMessage(t *testing.T) {
	d := newDisk()
	d.give(t, scaling(1, 1), &whole{Points: 5}, ann)
	d.give(t, scaling(2, 0, paying).with(stuck), &testpb.Note{Number: 3}, ann)
	expectText(t, d.undo(t, tactus.Undo{Kind: "wallet", Version: 1, Force: true}), "still on its way")
}

func TestAnUndoFreesThePlayersOfATransferThatHasEndedSince(t *testing.T) {
	var transferring bool
	game := func(version uint32) build {
		return realms[*whole](world.Config{Standing: 1, Version: version}, migratingWorld(func(*world.Saved) error { return nil }), func(w *world.World) {
			world.Receive(w, func(*testpb.Note) error {
				for p := range w.Players() {
					transferring = p.Transferring()
				}
				return nil
			})
		})
	}
	d := newDisk()
	d.run(t, game(1), func(_ *testing.T, s *tactustest.Server) { s.Join("realm", "Ann") })
	d.edit(t, func(m proto.Message) {
		if c, ok := m.(*storagepb.Checkpoint); ok {
			c.Players[0].Transfer = "settled"
		}
	})
	d.give(t, game(2), new(testpb.Note), realm)
	expect(t, "whether she is on her way at first", transferring, true)
	d.undo(t, tactus.Undo{Kind: "realm", Version: 1})
	d.give(t, game(1), new(testpb.Note), realm)
	expect(t, "whether she is afterwards", transferring, false)
}

func TestAfterAnUndoTheSameVersionMayHaveAnotherShape(t *testing.T) {
	d := newDisk()
	d.give(t, wallets[*narrow]("wallet", service.Config{}), &narrow{Name: "gold"}, crowd(100)...)
	bad := wallets[*whole]("wallet", service.Config{Version: 1}, migrating(func(saved *service.Saved) error {
		return service.Convert(saved, func(*narrow) (*whole, error) { return &whole{Points: 1}, nil })
	}))
	d.expectPoints(t, bad, 1, crowd(100)...)
	d.undo(t, tactus.Undo{Kind: "wallet"})
	d.rename(t, wholeName, fractionName)
	mended := wallets[*fraction]("wallet", service.Config{Version: 1}, migrating(func(saved *service.Saved) error {
		return service.Convert(saved, func(*narrow) (*fraction, error) { return &fraction{Dx: 1}, nil })
	}))
	d.run(t, mended, func(t *testing.T, s *tactustest.Server) { expectHeld(t, s, crowd(1)[0], &fraction{Dx: 1}) })
}

func TestAnUndoSaysWhatItCannotDo(t *testing.T) {
	d := newDisk()
	d.run(t, scaling(2, 1), func(t *testing.T, s *tactustest.Server) {
		s.Send(ann, &whole{Points: 5})
		s.Advance(time.Second)
		_, err := tactus.UndoMigrations(t.Context(), d, tactus.Undo{Kind: "wallet"})
		expect(t, "whether a running server is in the way", errors.Is(err, store.ErrHeld), true)
	})
	expectText(t, d.undo(t, tactus.Undo{Kind: "wallet", Version: 1}), "wallet/ann 0 it keeps nothing from version 1")
	for want, undo := range map[string]tactus.Undo{
		`its kinds are ["realm" "wallet"]`: {Kind: "purse"},
		"no service wallet/bob":            {Kind: "wallet", Key: "bob"},
	} {
		_, err := tactus.UndoMigrations(t.Context(), d, undo)
		expectText(t, fmt.Sprint(err), want)
	}
}

func TestForgettingFreesWhatMigrationsReplaced(t *testing.T) {
	d := newDisk()
	d.give(t, scaling(1, 1), &whole{Points: 5}, append(crowd(1), ann)...)
	d.give(t, scaling(2, 2), new(whole), crowd(1)...)
	d.expectPoints(t, scaling(2, 2), 10, ann)
	count, err := tactus.ForgetMigrations(t.Context(), d, "wallet", "")
	must(t, err)
	expect(t, "the records that had any", count, 2)
	names, err := d.List(t.Context(), store.Prefix("service/wallet/"))
	must(t, err)
	expect(t, "the records", names, []string{"service/wallet/ann"})
	expectText(t, d.undo(t, tactus.Undo{Kind: "wallet", Version: 1}), "it keeps nothing")
	d.expectPoints(t, scaling(2, 2), 10, ann)
}
