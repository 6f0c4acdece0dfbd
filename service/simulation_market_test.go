package service_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

const (
	towns     = 2
	townsGold = 10_000
)

var banks = []world.Address{{Kind: "bank", Key: "a"}, {Kind: "bank", Key: "b"}, {Kind: "bank", Key: "c"}}

// market is a game in which gold, the weight of an item, is passed about at random. Towns
// stand, and start with all of it. Camps come and go. Banks keep it, and couriers pass it on.
type market struct {
	trading atomic.Bool

	mu     sync.Mutex
	random *rand.Rand
	places []world.Address // some are gone
	events map[string]int
}

func (m *market) roll(n int) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.random.IntN(n)
}

// chance is true once in n times, while trade goes on.
func (m *market) chance(n int) bool { return m.trading.Load() && m.roll(n) == 0 }

func (m *market) count(event string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.events[event]++
}

func (m *market) bank() world.Address { return banks[m.roll(len(banks))] }

func (m *market) place() world.Address {
	m.mu.Lock()
	defer m.mu.Unlock()
	recent := m.places[max(0, len(m.places)-4):]
	return recent[m.random.IntN(len(recent))]
}

func (m *market) anyone() world.Address {
	return []world.Address{m.bank(), m.place(), m.place(), {Kind: "town", Key: "1"}, {Kind: "town", Key: "2"}, {Kind: "courier", Key: "a"}}[m.roll(6)]
}

// withdraw takes some gold out of a purse.
func (m *market) withdraw(purse *item) *item {
	gold := &item{Weight: min(purse.GetWeight(), int64(1+m.roll(100)))}
	purse.Weight -= gold.GetWeight()
	return gold
}

func (m *market) setup(s *tactus.Server) {
	config := world.Config{TickRate: 5, CheckpointInterval: 2 * time.Second, EmptyTimeout: 5 * time.Second, Capacity: 3}
	s.AddWorld("camp", m.newTrader, config)
	config.Standing, config.Capacity = towns, 100
	s.AddWorld("town", m.newTrader, config)
	s.AddService("bank", m.newBank, service.Config{IdleTimeout: 300 * time.Millisecond, MaxQueued: 16})
	s.AddService("courier", m.newCourier, service.Config{IdleTimeout: 300 * time.Millisecond})
}

// trader is the game of a town or a camp. Its purse has a name once the world has ended.
type trader struct {
	*market
	w     *world.World
	purse *world.Single[*item]
}

func (m *market) newTrader(w *world.World) world.Game {
	g := &trader{market: m, w: w, purse: world.NewSingle[*item](w, "purse", world.ServerOnly)}
	world.Receive(w, func(gold *item) error { return g.consider(w.Sender().Kind+" to "+w.Address().Kind, gold) })
	world.OnArrival(w, func(_ []*world.Player, gold *item) error { return g.consider("carried", gold) })
	world.OnBounce(w, func(gold *item, cause *session.Error) error {
		g.keep("bounced to a world: "+string(cause.Code), gold)
		return nil
	})
	w.OnTransferFailed(func(_ []*world.Player, gold proto.Message, _ *session.Error) { g.keep("carried back", gold.(*item)) })
	world.ReceiveQuestion(w, func(*note) (*item, error) { return g.purse.Get(), nil })
	return g
}

func (g *trader) consider(event string, gold *item) error {
	if g.chance(5) {
		return world.Refuse("Not today")
	}
	g.keep(event, gold)
	return nil
}

func (g *trader) keep(event string, gold *item) {
	if g.count(event); g.purse.Get().GetName() == "" {
		g.purse.Get().Weight += gold.GetWeight()
	} else {
		g.count("returned to a world that had ended")
		g.w.SendDurable(g.bank(), gold)
	}
}

func (g *trader) Start() error {
	if g.w.Address().Kind == "town" {
		g.purse.Get().Weight = townsGold
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.places = append(g.places, g.w.Address())
	return nil
}

func (g *trader) Update(time.Duration) {
	purse := g.purse.Get()
	if purse.GetWeight() > 0 && g.chance(3) {
		g.w.SendDurable(g.anyone(), g.withdraw(purse))
	}
	for p := range g.w.Players() {
		if !g.chance(5) {
			continue
		}
		to, gold := g.anyone(), g.withdraw(purse)
		target := []session.Target{{Kind: to.Kind, Key: to.Key}, {Kind: "camp"}, {Kind: "camp", New: true}}[g.roll(3)]
		if g.w.Transfer(target, gold, p) != nil {
			purse.Weight += gold.GetWeight()
		}
	}
	if g.w.Address().Kind == "camp" && g.chance(20) {
		g.w.End("Struck")
	}
}

func (g *trader) Stop(final bool) {
	if purse := g.purse.Get(); final {
		g.w.SendDurable(g.anyone(), &item{Weight: purse.GetWeight()})
		purse.Weight, purse.Name = 0, "ended"
	} else if g.chance(2) {
		g.w.SendDurable(g.anyone(), g.withdraw(purse))
	}
}

// whim spoils some handlers, after they have done their work.
func (m *market) whim() error {
	if m.chance(8) {
		time.Sleep(time.Duration(m.roll(1500)) * time.Millisecond)
	}
	if m.chance(4) {
		return []error{service.Refuse("Not today"), errors.New("trouble")}[m.roll(2)]
	}
	return nil
}

func (m *market) newBank(s *service.Service) {
	purse := service.NewState[*item](s)
	take := func(event string, gold *item) error {
		m.count(event)
		if purse.Weight += gold.GetWeight(); m.chance(2) {
			s.SendDurable(m.anyone(), m.withdraw(purse))
		}
		return m.whim()
	}
	service.Receive(s, func(_ context.Context, gold *item) error { return take(s.Sender().Kind+" to bank", gold) })
	service.OnBounce(s, func(_ context.Context, gold *item, _ *session.Error) error { return take("bounced to a bank", gold) })
	service.ReceiveQuestion(s, func(context.Context, *note) (*item, error) { return purse, nil })
	s.OnStop(func(context.Context) error {
		if m.chance(3) {
			s.SendDurable(m.anyone(), m.withdraw(purse))
		}
		return nil
	})
}

func (m *market) newCourier(s *service.Service) {
	service.Receive(s, func(_ context.Context, gold *item) error {
		s.SendDurable(m.place(), gold)
		return m.whim()
	})
	service.OnBounce(s, func(_ context.Context, gold *item, _ *session.Error) error {
		s.SendDurable(m.bank(), gold)
		return m.whim()
	})
}
