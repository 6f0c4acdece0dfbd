package upgrade_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// banks is a kind of service with accounts of type T, sorted by a field, and notes that no migration converts.
// A T that it is sent becomes the account "new". A look is answered with a summary.
func banks[T proto.Message](version uint32, field string, more ...func(*service.Service)) build {
	return func(server *tactus.Server) {
		server.AddService("bank", func(s *service.Service) {
			accounts, notes := service.NewTable[T](s, "accounts"), service.NewTable[*testpb.Note](s, "notes")
			richest, numbered := service.NewIndex(accounts, field+" desc"), service.NewIndex(notes, "number")
			service.Receive(s, func(ctx context.Context, m T) error {
				return errors.Join(accounts.Put(ctx, "new", m), notes.Put(ctx, "new", &testpb.Note{}))
			})
			service.ReceiveQuestion(s, func(ctx context.Context, _ *look) (*look, error) {
				top, err := richest.At(ctx, 0, 1)
				first, noteErr := numbered.At(ctx, 0, 1)
				if err := cmp.Or(err, noteErr); err != nil {
					return nil, err
				}
				return &look{Name: fmt.Sprintf("%d accounts, %s has %v, note %s", accounts.Len(), top[0].Key, top[0].Value, first[0].Key)}, nil
			})
			service.Receive(s, func(ctx context.Context, count *testpb.Note) error {
				for n := range count.GetNumber() {
					if account, ok := any(&whole{Points: n}).(T); ok {
						_ = accounts.Put(ctx, fmt.Sprint(n), account) // a failure undoes the handler
					}
				}
				if count.GetText() == "timer" {
					_ = s.SetTimerAfter(ctx, "interest", 30*time.Second, &whole{Points: 9001})
				}
				return notes.Put(ctx, "old", count)
			})
			for _, declare := range more {
				declare(s)
			}
		}, service.Config{Version: version})
	}
}

var (
	wholeBanks = banks[*whole](0, "points")
	halving    = migrating(func(s *service.Saved) error { return service.Convert(s, halve) })
)

func (d *disk) expectBank(t *testing.T, b build, wait time.Duration, want string) {
	t.Helper()
	d.run(t, b, func(t *testing.T, s *tactustest.Server) {
		s.Advance(wait)
		answer, err := ask[*look](s, bank)
		must(t, err)
		expect(t, "the bank", answer.GetName(), want)
	})
}

func (d *disk) tableRows(t *testing.T) int {
	rows, err := d.Rows(t.Context(), "service/bank/main", store.Prefix("t/"))
	must(t, err)
	return len(rows)
}

func TestAMigrationConvertsRowsAndTimersAndCanBeUndone(t *testing.T) {
	d := newDisk()
	d.give(t, wholeBanks, &testpb.Note{Number: 150, Text: "timer"}, bank)
	before := d.tableRows(t)
	d.expectBank(t, banks[*fraction](1, "dx", halving), 0, "150 accounts, 149 has dx:74.5, note old")
	d.expectBank(t, banks[*fraction](1, "dx", halving), 31*time.Second, "151 accounts, new has dx:4500.5, note new")

	_, err := tactus.UndoMigrations(t.Context(), d, tactus.Undo{Kind: "bank"})
	must(t, err)
	d.expectBank(t, wholeBanks, time.Second, "150 accounts, 149 has points:149, note old")
	expect(t, "the rows after undoing", d.tableRows(t), before)
	d.expectBank(t, wholeBanks, 31*time.Second, "151 accounts, new has points:9001, note new")

	before = d.tableRows(t)
	unchanged := banks[*whole](1, "points", migrating(func(*service.Saved) error { return nil }))
	d.expectBank(t, unchanged, 0, "151 accounts, new has points:9001, note new")
	expect(t, "the rows with what is kept", d.tableRows(t), 2*before)
	_, err = tactus.ForgetMigrations(t.Context(), d, "bank", "")
	must(t, err)
	d.expectBank(t, unchanged, time.Second, "151 accounts, new has points:9001, note new")
	expect(t, "the rows after forgetting", d.tableRows(t), before)
}

func TestAnUnfinishedMigrationOfRowsGoesOnInALaterBuild(t *testing.T) {
	d := newDisk()
	d.give(t, wholeBanks, &testpb.Note{Number: 2100}, bank)
	var converted atomic.Int64
	d.run(t, banks[*fraction](1, "dx", migrating(func(s *service.Saved) error {
		return service.Convert(s, func(m *whole) (*fraction, error) {
			if converted.Add(1); m.GetPoints() == 999 { // the last key
				return nil, errors.New("too rich")
			}
			return halve(m)
		})
	})), func(t *testing.T, s *tactustest.Server) {
		_, err := ask[*look](s, bank)
		expectText(t, fmt.Sprint(err), "try again later")
		expectText(t, strings.ReplaceAll(s.Log(), `\`, ""), `row "999" of table "accounts": too rich`)
		s.Crash()
	})
	_, err := tactus.ForgetMigrations(t.Context(), d, "bank", "")
	must(t, err)
	d.expectBank(t, banks[*fraction](2, "dx", halving), time.Second, "2100 accounts, 2099 has dx:1049.5, note old")
	_, err = tactus.UndoMigrations(t.Context(), d, tactus.Undo{Kind: "bank", Version: 1})
	must(t, err)
	converted.Store(0)
	d.expectBank(t, banks[*fraction](1, "dx", migrating(func(s *service.Saved) error {
		return service.Convert(s, func(m *whole) (*fraction, error) {
			converted.Add(1)
			return halve(m)
		})
	})), time.Second, "2100 accounts, 2099 has dx:1049.5, note old")
	expect(t, "the rows that were left to convert", converted.Load(), 100)
	first, err := d.Rows(t.Context(), "service/bank/main", store.Prefix("t/1/"))
	must(t, err)
	expect(t, "the rows that were forgotten while they were copied", len(first), 0)
}

func TestABuildThatWouldMisreadRowsIsRefused(t *testing.T) {
	for _, others := range []int{0, 64} { // with which only the catalog speaks for it
		d := newDisk()
		var addresses []world.Address
		for n := range others {
			addresses = append(addresses, world.Address{Kind: "bank", Key: fmt.Sprint(n)})
		}
		d.give(t, wholeBanks, &testpb.Note{}, addresses...)
		d.give(t, wholeBanks, &whole{Points: 5}, bank)
		d.rename(t, wholeName, fractionName)
		d.expectRefused(t, banks[*fraction](0, "dx"), `table "accounts"`, misread)
	}
}

func TestRowsOfAnotherTypeAreLeftAsTheyAre(t *testing.T) {
	d := newDisk()
	d.give(t, wholeBanks, &whole{Points: 5}, bank)
	d.run(t, banks[*fraction](0, "dx"), func(t *testing.T, s *tactustest.Server) {
		s.Send(bank, &fraction{Dx: 1})
		s.Advance(time.Second)
		expectText(t, s.Log(), "has rows of "+wholeName, "raise Config.Version")
	})
	d.expectBank(t, wholeBanks, 0, "1 accounts, new has points:5, note new")
}

func TestAMigrationThatReachesPastItsRecordFailsAndChangesNothing(t *testing.T) {
	for name, reach := range map[string]func(*service.Service, *service.Table[*whole]) error{
		"a row": func(_ *service.Service, more *service.Table[*whole]) error {
			return more.Put(context.Background(), "new", &whole{Points: 7})
		},
		"a timer": func(s *service.Service, _ *service.Table[*whole]) error {
			return s.SetTimerAfter(context.Background(), "soon", 0, &whole{})
		},
		"a durable message": func(s *service.Service, _ *service.Table[*whole]) error {
			s.SendDurable(bank, &whole{Points: 7})
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDisk()
			d.give(t, wholeBanks, &whole{Points: 5}, bank)
			d.run(t, banks[*whole](1, "points", func(s *service.Service) {
				more := service.NewTable[*whole](s, "more")
				s.OnMigrate(func(*service.Saved) error { return reach(s, more) })
			}), func(t *testing.T, s *tactustest.Server) {
				s.Send(bank, &whole{Points: 6})
				s.Advance(time.Second)
				expectText(t, s.Log(), "OnMigrate only converts")
			})
			d.expectBank(t, wholeBanks, 0, "1 accounts, new has points:5, note new")
		})
	}
}

func TestTheTimersOfAServiceWithoutStateAreReadyAfterAMigration(t *testing.T) {
	reminders := func(version uint32) build {
		return func(server *tactus.Server) {
			server.AddService(bank.Kind, func(s *service.Service) {
				s.OnMigrate(func(*service.Saved) error { return nil })
				service.ReceiveQuestion(s, func(ctx context.Context, m *look) (*look, error) {
					return m, s.SetTimerAfter(ctx, "again", time.Hour, m)
				})
			}, service.Config{Version: version})
		}
	}
	d := newDisk()
	d.expectBank(t, reminders(0), 0, "")
	d.expectBank(t, reminders(1), 0, "")
}
