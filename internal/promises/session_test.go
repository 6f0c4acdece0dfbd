package promises

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

// diary is what one end has understood.
type diary struct {
	mu    sync.Mutex
	lines []string
}

func (d *diary) note(format string, args ...any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if line := fmt.Sprintf(format, args...); !slices.Contains(d.lines, line) {
		d.lines = append(d.lines, line)
	}
}

func newGame(heard *diary) func(*world.World) world.Game {
	return func(w *world.World) world.Game {
		bodies := world.NewTable(w, "bodies", world.TableConfig[*testpb.Body]{})
		things := world.NewTable(w, "things", world.TableConfig[*testpb.Everything]{})
		moves := world.NewInputs[*testpb.Move](w, world.InputConfig{})
		clock := world.NewSingle[*testpb.Score](w, "clock", world.Public)
		var thing world.ID
		w.OnJoin(func(p *world.Player) error {
			heard.note("join %s %s, mode %s, %q", p.ID(), p.Name(), w.Label("mode"), world.Params[*testpb.Note](w).GetText())
			bodies.SpawnFor(p, &testpb.Body{Name: p.Name(), X: 100, Hand: "ace", Plan: "secret"})
			thing = things.Spawn(&testpb.Everything{X: 12.5, Signed: -3, Numbers: []int32{1, 2}, Bag: map[string]*testpb.Item{"a": {Weight: 7}}})
			return nil
		})
		w.OnLeave(func(p *world.Player) { heard.note("leave %s", p.Leaving().Code) })
		world.Handle(w, func(p *world.Player, m *testpb.Command) error {
			switch heard.note("command %s %d", m.GetName(), m.GetTarget()); m.GetName() {
			case "change":
				things.Get(thing).Signed, things.Get(thing).Choice = 0, &testpb.Everything_Label{Label: "né"}
				p.Send(&testpb.Note{Number: 1, Text: "changed"})
			case "despawn":
				things.Despawn(thing)
				p.SendUnreliable(&testpb.Note{Number: 2, Text: "gone"})
			default:
				return world.Refuse("No such command")
			}
			return nil
		})
		world.HandleRequest(w, func(_ *world.Player, m *testpb.Note) (*testpb.Score, error) {
			heard.note("request %d", m.GetNumber())
			return &testpb.Score{Points: 2 * m.GetNumber()}, nil
		})
		return world.UpdateFunc(func(time.Duration) {
			clock.Get().Points++ // so that every tick has a datagram
			for p, move := range moves.Due() {
				bodies.Of(p).X += move.GetDx()
				heard.note("moved to %v", bodies.Of(p).X)
			}
		})
	}
}

// serve runs today's server until the function that it returns is called.
func serve(t *testing.T, network *netsim.Network, addr string, heard *diary) (stop func()) {
	udp, tcp, err := network.Listen(addr)
	if err != nil {
		t.Fatal(err)
	}
	server := tactus.New(tactus.Config{UDP: udp, TCP: tcp, Log: slog.New(slog.DiscardHandler)})
	server.AddWorld("arena", newGame(heard), world.Config{
		TickRate: 10, Seed: 1, AllowCreate: func(session.Identity, session.Target) error { return nil },
	})
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- server.Serve(ctx) }()
	return func() {
		if cancel(); <-done != nil {
			t.Error("the server did not stop cleanly")
		}
	}
}

// play runs today's client through the session, and returns what it saw.
func play(t *testing.T, network *netsim.Network, addr string, transport client.Transport) []string {
	ctx, saw := t.Context(), new(diary)
	c, err := client.Connect(ctx, addr, client.Config{
		Name: "Ann", GuestKey: "a key of sixteen", Transport: transport, Network: network.NewLink(latency), ReconnectTimeout: -1,
		NoLane: true, // it would go round the relay
	})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	bodies, things := client.NewTable[*testpb.Body](c, "bodies"), client.NewTable[*testpb.Everything](c, "things")
	client.Handle(c, func(m *testpb.Note) { saw.note("note %d %s", m.GetNumber(), m.GetText()) })
	c.OnJoin(func(w client.World) {
		saw.note("view of %s/%s at %d, %d and %d Hz", w.Kind, w.Key, w.TickRate, w.SnapshotRate, w.InputRate)
	})
	c.OnLeave(func(cause *session.Error) { saw.note("left %s", cause.Code) })
	c.OnRefusal(func(cause *session.Error) { saw.note("refused: %s", cause.Reason) })

	// Each step starts at a fixed time, so that it meets its recorded answer.
	start, steps := time.Now(), 0
	step := func(err error) {
		steps++
		time.Sleep(time.Until(start.Add(time.Duration(steps) * 400 * time.Millisecond)))
		if err != nil || c.Update() != nil {
			t.Fatalf("step %d: %v, %v", steps, err, c.Err())
		}
		for _, b := range bodies.All() {
			saw.note("body %s at %v with %q %q", b.GetName(), b.GetX(), b.GetHand(), b.GetPlan())
		}
		for _, e := range things.All() {
			saw.note("thing %.1f %d %v %d %q", e.GetX(), e.GetSigned(), e.GetNumbers(), e.GetBag()["a"].GetWeight(), e.GetLabel())
		}
		saw.note("%d things", things.Len())
	}

	saw.note("welcome %s %s", c.Identity().ID, c.Identity().Name)
	step(c.Join(ctx, session.Target{Kind: "arena", Labels: map[string]string{"mode": "duel"}, Params: &testpb.Note{Text: "map"}}))
	step(c.SendInput(&testpb.Move{Dx: 1.5}))
	step(c.SendInput(&testpb.Move{Dx: 4}))
	step(c.Send(&testpb.Command{Name: "change", Target: 300}))
	step(c.Send(&testpb.Command{Name: "fly"}))
	step(c.SendUnreliable(&testpb.Command{Name: "despawn"}))
	score, err := client.Request[*testpb.Score](ctx, c, &testpb.Note{Number: 21})
	saw.note("answer %d", score.GetPoints())
	step(err)
	worlds, err := c.List(ctx, "arena", nil)
	for _, w := range worlds {
		saw.note("listed %s/%s %v with %d of %d", w.Kind, w.Key, w.Labels, w.Players, w.Capacity)
	}
	step(err)
	step(c.Leave(ctx))
	return saw.lines
}
