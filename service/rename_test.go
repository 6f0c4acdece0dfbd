package service_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// exchange is a build in which a room pays Ann's wallet for each command, and the wallet passes a point of it on to Bob's.
func exchange(kind string, config service.Config) func(*tactus.Server) {
	return func(server *tactus.Server) {
		server.AddService(kind, func(s *service.Service) {
			total := service.NewState[*score](s)
			service.Receive(s, func(_ context.Context, paid *score) error {
				if total.Points += paid.GetPoints(); s.Key() == "ann" {
					total.Points--
					s.SendDurable(world.Address{Kind: kind, Key: "bob"}, &score{Points: 1})
				}
				return nil
			})
			service.ReceiveQuestion(s, func(context.Context, *note) (*score, error) { return total, nil })
		}, config)
		server.AddWorld("room", func(w *world.World) world.Game {
			payments := world.NewSingle[*score](w, "payments", world.ServerOnly)
			world.Receive(w, func(*command) error {
				payments.Get().Points++
				w.SendDurable(world.Address{Kind: kind, Key: "ann"}, &score{Points: 10})
				return nil
			})
			world.ReceiveQuestion(w, func(*note) (*score, error) { return payments.Get(), nil })
			return world.UpdateFunc(func(time.Duration) {})
		}, world.Config{Standing: 1, TickRate: 20})
	}
}

func TestARenamedKindKeepsItsRecordsAndItsMessagesAcrossCrashesAndRollbacks(t *testing.T) {
	builds := []func(*tactus.Server){exchange("wallet", service.Config{}), exchange("purse", service.Config{StoredAs: "wallet"})}
	for seed := range uint64(3) {
		records, random := newFaultyStore(), rand.New(rand.NewPCG(seed, 0))
		records.always("save", mishap{delay: 20 * time.Millisecond})
		tactustest.Run(t, tactustest.Config{Setup: builds[0], Server: tactus.Config{Store: records}}, func(t *testing.T, s *tactustest.Server) {
			for life := range 21 {
				s.Send(room1, new(command))
				s.Advance(time.Duration(random.IntN(300)) * time.Millisecond)
				s.Crash()
				s.Setup = builds[(life+1)%2]
				s.Start()
			}
			s.Advance(time.Minute)
			points := func(to world.Address) uint32 {
				total, err := ask[*score](s, to, new(note))
				must(t, err)
				return total.GetPoints()
			}
			paid, ann, bob := points(room1), points(world.Address{Kind: "purse", Key: "ann"}), points(world.Address{Kind: "wallet", Key: "bob"})
			if paid == 0 || ann != 9*paid || bob != paid || strings.Contains(s.Log(), "does not have") {
				t.Errorf("seed %d: of %d payments, Ann has %d points and Bob %d", seed, paid, ann, bob)
			}
		})
	}
}

func TestTheGameKnowsARenamedKindByItsNewName(t *testing.T) {
	purse := world.Address{Kind: "purse", Key: "ann"}
	r := new(rig)
	r.more = func(server *tactus.Server) {
		server.AddService("purse", func(s *service.Service) {
			service.ReceiveQuestion(s, func(_ context.Context, c *command) (*note, error) {
				s.Send(s.Sender(), c)
				return &note{Text: s.Address().String()}, nil
			})
			service.Receive(s, func(_ context.Context, a *alarm) error {
				r.note("%s hears %s", s.Address(), a.GetName())
				return nil
			})
		}, service.Config{StoredAs: "wallet"})
	}
	r.room = func(w *world.World) {
		world.Receive(w, func(*command) error {
			r.note("room hears from %s", w.Sender())
			return nil
		})
		world.OnAnswer(w, func(_ *command, n *note, err error) error {
			r.note("room is answered by %s", n.GetText())
			return err
		})
	}
	r.desk = func(s *service.Service) {
		service.Receive(s, func(ctx context.Context, _ *note) error {
			s.Subscribe("news", purse)
			_, err := service.Ask[*note](ctx, s, purse, new(command))
			return err
		})
		service.Receive(s, func(context.Context, *command) error {
			r.note("desk hears from %s", s.Sender())
			return nil
		})
	}
	r.run(t, func(*testing.T) {
		r.in(room1, func(w *world.World) { w.Ask(purse, new(command), time.Second) })
		r.expect("room hears from purse/ann", "room is answered by purse/ann")
		r.send(desk, new(note))
		r.expect("desk hears from purse/ann")
		r.send(world.Topic("news"), &alarm{Name: "news"})
		r.send(purse, &alarm{Name: "the server"})
		r.expect("purse/ann hears news", "purse/ann hears the server")
	})
}

func TestNeitherNameOfARenamedKindMayBeAnothers(t *testing.T) {
	for _, other := range []string{"wallet", "Purse"} {
		ctx, stop := context.WithCancel(t.Context())
		s := tactus.New(tactus.Config{Addr: "127.0.0.1:0", Store: store.NewMemory(), Log: slog.New(slog.DiscardHandler)})
		s.OnReady(func(tactus.Listening) { stop() })
		s.AddService("purse", func(*service.Service) {}, service.Config{StoredAs: "wallet"})
		s.AddService(other, func(*service.Service) {}, service.Config{})
		if err := s.Serve(ctx); !strings.Contains(fmt.Sprint(err), "its name is taken") {
			t.Errorf("beside a kind %q: %v", other, err)
		}
		stop()
	}
}
