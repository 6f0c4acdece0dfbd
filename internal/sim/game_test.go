package sim_test

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

// fair is a game that uses all that a world offers, and folds whatever it can read into
// its state. The golden files are of this game, so what it does must never change.
// Its numbers are whole, which makes it exact on every architecture.
type fair struct {
	w      *world.World
	bodies *world.Table[*testpb.Body]
	stock  *world.Table[*testpb.Everything]
	hands  *world.PerPlayer[*testpb.Item]
	tally  *world.Single[*testpb.Score]
	moves  *world.Inputs[*testpb.Move]
	stall  world.ID // a cache
}

func newFair(w *world.World) world.Game {
	g := &fair{
		w: w,
		bodies: world.NewTable(w, "bodies", world.TableConfig[*testpb.Body]{
			Position: func(b *testpb.Body) (x, y float32) { return b.X, b.Y }, ViewRadius: 500, Rewind: 200 * time.Millisecond,
		}),
		stock: world.NewTable(w, "stock", world.TableConfig[*testpb.Everything]{Visibility: world.ServerOnly}),
		hands: world.NewPerPlayer[*testpb.Item](w, "hands", world.OwnerOnly),
		tally: world.NewSingle[*testpb.Score](w, "tally", world.Public),
		moves: world.NewInputs[*testpb.Move](w, world.InputConfig{}),
	}
	g.declarePlayers()
	g.declareLetters()
	w.OnRestore(func() error {
		for id := range g.stock.All() {
			g.stall = id
		}
		return nil
	})
	return g
}

func (g *fair) declarePlayers() {
	g.w.OnJoin(func(p *world.Player) error {
		g.bodies.SpawnFor(p, &testpb.Body{Name: p.Name(), Hand: p.Attribute("hand")})
		if g.note("join", p.Origin(), p.RTT()); g.w.Rand().IntN(6) == 0 {
			return world.Refuse("Not today")
		}
		return nil
	})
	g.w.OnSpectate(func(*world.Player) error { return nil })
	g.w.OnLeave(func(p *world.Player) { g.note("leave", p.ID(), p.Leaving().Code) })
	g.w.OnDrop(func(p *world.Player) { g.note("drop", p.ID()) })
	g.w.OnReturn(func(p *world.Player) { g.note("return", p.ID()) })
	g.w.RunHandlersWith(func(_ *world.Player, _ protoreflect.MessageType, handle func() error) error {
		if g.w.Rand().IntN(3) == 0 {
			return world.ErrPutOff
		}
		return handle()
	})
	world.HandleRequest(g.w, func(p *world.Player, c *testpb.Command) (*testpb.Score, error) {
		g.obey(p, c.Name, c.Target)
		return g.tally.Get(), nil
	})
}

func (g *fair) declareLetters() {
	world.Receive(g.w, func(a *testpb.Alarm) error {
		g.note("alarm", a.Name, g.w.Sender(), g.w.Rand().Uint32())
		return nil
	})
	world.ReceiveQuestion(g.w, func(n *testpb.Note) (*testpb.Score, error) {
		g.note("question", n.Number)
		return g.tally.Get(), nil
	})
	world.OnAnswer(g.w, func(question *testpb.Note, answer *testpb.Score, err error) error {
		g.note("answer", question.Number, answer.GetPoints(), err == nil)
		return nil
	})
	world.OnBounce(g.w, func(s *testpb.Score, cause *session.Error) error {
		g.note("bounce", s.Points, cause.Code)
		return nil
	})
	world.OnArrival(g.w, func(players []*world.Player, s *testpb.Score) error {
		g.note("arrival", len(players), s.Points)
		return nil
	})
	g.w.OnTransferFailed(func(players []*world.Player, _ proto.Message, _ *session.Error) { g.note("stayed", len(players)) })
}

func (g *fair) note(what ...any) {
	tally := g.tally.Get()
	tally.Points = crc32.Update(tally.Points, crc32.IEEETable, fmt.Appendln(nil, what...))
}

func (g *fair) Start() error {
	g.stall = g.stock.Spawn(&testpb.Everything{Text: world.Params[*testpb.Note](g.w).GetText(), Bag: map[string]*testpb.Item{}})
	g.w.Every(150*time.Millisecond, &testpb.Alarm{Name: "bell"})
	return nil
}

func (g *fair) Update(time.Duration) {
	for p, move := range g.moves.Due() {
		if body := g.bodies.Of(p); body != nil {
			body.X, body.Y = float32((int(body.X+move.Dx)+2000)%2000), float32(g.w.Rand().IntN(4))
		}
		g.aim(p)
	}
	if g.w.Rand().IntN(12) == 0 {
		panic("a failing tick")
	}
	g.note(g.w.Now(), g.w.WallTime().UnixNano(), g.w.Label("mode"), len(g.stock.Get(g.stall).Bag))
	for p := range g.w.Players() {
		g.hands.Of(p).Weight++
		g.note(p.RTT(), p.Away(), g.bodies.IDOf(p))
	}
}

func (g *fair) Stop(final bool) { g.note("stop", final) }

func (g *fair) aim(p *world.Player) {
	for id := range g.bodies.All() {
		g.note(g.bodies.AsSeenBy(p, id).X)
	}
}

var commands = []string{
	"spawn", "despawn", "teleport", "give", "follow", "look", "aim", "stock", "timer", "cancel",
	"ask", "durable", "transfer", "subscribe", "label", "kick", "panic",
}

func (g *fair) obey(p *world.Player, command string, n uint32) {
	var body world.ID
	for id := range g.bodies.All() {
		if body == 0 || (id+n)%3 == 0 {
			body = id
		}
	}
	bank, text := world.Address{Kind: "bank", Key: "main"}, strconv.Itoa(int(n%5))
	switch command {
	case "spawn":
		g.bodies.Spawn(&testpb.Body{X: float32(n), Hp: g.w.Rand().Uint32()})
	case "despawn":
		g.bodies.Despawn(body)
	case "teleport":
		g.bodies.Teleport(body)
	case "give":
		g.bodies.SetOwner(body, p)
	case "follow":
		p.Follow(body)
	case "look":
		p.LookFrom(float32(n), 1)
	case "aim":
		g.aim(p)
	case "stock":
		proto.Merge(g.stock.Get(g.stall), &testpb.Everything{Bag: map[string]*testpb.Item{text: {Weight: int64(n)}}})
	case "timer":
		g.w.After(time.Duration(n)*time.Millisecond, &testpb.Alarm{Name: text})
	case "cancel":
		g.note(g.w.Cancel(uint64(2 + n%8)))
	case "ask":
		g.w.Ask(bank, &testpb.Note{Number: n}, time.Duration(n)*time.Millisecond)
	case "durable":
		g.w.SendDurable(bank, &testpb.Score{Points: n})
	case "transfer":
		g.note(g.w.Transfer(session.Target{Kind: "fair", Labels: map[string]string{"mode": text}}, &testpb.Score{Points: n}, p) == nil)
	case "subscribe":
		g.w.Subscribe("news " + text)
	case "label":
		g.w.SetLabel("mode", text)
		g.w.SetPrivate(n%2 == 0)
	case "kick":
		p.Kick("Out")
	case "panic":
		g.note("before the panic")
		panic("a failing handler")
	}
}
