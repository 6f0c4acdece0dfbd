package nodes_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

const (
	standingTowns, wallets = 3, 4
	goldPerTown            = 1000
)

// declare makes a town mint, pay, send its players on, and pass their notes to the chat.
func (s *storm) declare(g *town) {
	streams := world.NewPerPlayer[*testpb.Command](g.World, "streams", world.ServerOnly)
	chance := func(oneIn int) bool { return g.Rand().IntN(oneIn) == 0 }
	g.start = func() {
		if g.Subscribe("chat"); isStanding(g.Address()) {
			g.gold.Get().Points = goldPerTown
		}
	}
	g.takeBack = func(gold *testpb.Score) error { // the town may have ended
		g.SendDurable(walletAt("0"), gold)
		return nil
	}
	g.end = func() { _ = g.takeBack(g.spend(standingTowns * goldPerTown)) }
	g.note = func(p *world.Player, note *testpb.Note) {
		g.Send(world.Topic("chat"), &testpb.Item{Name: fmt.Sprint(p.Name(), " in ", g.Address()), Weight: int64(note.Number)})
		s.step("the notes of "+p.Name(), uint64(note.Number))
	}
	world.Receive(g.World, func(line *testpb.Item) error {
		if isStanding(g.Address()) {
			s.hear(g.Address().String(), line)
		}
		return nil
	})
	g.update = func() {
		if s.step("the ticks of "+g.Address().String(), g.Tick()); s.calm.Load() {
			return
		}
		players := slices.Collect(g.Players())
		for _, p := range players {
			stream := streams.Of(p)
			if stream.Target++; stream.Name == "" {
				stream.Name = fmt.Sprint(g.Rand().Uint64())
			}
			p.Send(stream)
		}
		if chance(4) {
			g.SendDurable(s.somewhere(g.Rand().Int()), g.spend(g.Rand().Uint32N(20)))
		}
		if len(players) > 0 && chance(15) {
			to := session.Target{Kind: "town", Private: true}
			if chance(2) {
				to = session.Target{Kind: "town", Key: fmt.Sprint(1 + g.Rand().IntN(standingTowns))}
			}
			if gold := g.spend(10); g.Transfer(to, gold, players[g.Rand().IntN(len(players)):]...) != nil {
				_ = g.earn(gold)
			}
			s.count("transfers")
		}
		s.remember(g.Address())
	}
}

func isStanding(at world.Address) bool { return len(at.Key) == 1 }

// listen checks what a player is sent.
func (s *storm) listen(p *player) {
	name := p.Identity().Name
	client.Handle(p.Client, func(echo *testpb.Note) { s.step("the echoes for "+name, uint64(echo.Number)) })
	client.Handle(p.Client, func(stream *testpb.Command) {
		s.step("the packets for "+name+" in stay "+stream.Name, uint64(stream.Target))
	})
	client.Handle(p.Client, func(line *testpb.Item) { s.hear(name, line) })
}

// play talks, calls wallets, and now and then leaves for another town. It returns how many notes it has sent.
func (s *storm) play(p *player, seed uint64) (sent uint32) {
	random, ctx := newRandom(seed), s.t.Context()
	for !s.calm.Load() {
		var err error
		switch random.IntN(30) {
		case 0:
			if err = p.Leave(ctx); err == nil {
				err = p.Join(ctx, session.Target{Kind: "town"})
			}
		case 1, 2:
			_, err = client.Request[*testpb.Score](ctx, p.Client, &testpb.Item{Name: fmt.Sprint(random.IntN(wallets)), Weight: random.Int64N(100)})
		default:
			sent++
			err = p.Send(&testpb.Note{Number: sent})
		}
		if err != nil && s.planned {
			s.t.Errorf("%s: %v", p.Identity().Name, err)
		}
		time.Sleep(upTo(random, 400*time.Millisecond))
	}
	return sent
}

// spend has wallets pass gold on.
func (s *storm) spend(seed uint64) {
	for random := newRandom(seed); !s.calm.Load(); time.Sleep(upTo(random, 500*time.Millisecond)) {
		live, to := s.live(), s.somewhere(random.Int())
		live[random.IntN(len(live))].Send(walletAt(fmt.Sprint(random.IntN(wallets))), s.errand(func(w *wallet) {
			w.SendDurable(to, &testpb.Score{Points: w.gold.Points / 2})
			w.gold.Points -= w.gold.Points / 2
		}))
	}
}
