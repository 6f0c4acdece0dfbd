package tactustest_test

import (
	"cmp"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// meadow has players who walk, and a bird that never rests.
type meadow struct {
	w      *world.World
	bodies *world.Table[*testpb.Body]
	moves  *world.Inputs[*testpb.Move]
	bird   world.ID
}

func newMeadow(w *world.World) world.Game {
	m := &meadow{
		w:      w,
		bodies: world.NewTable(w, "bodies", world.TableConfig[*testpb.Body]{}),
		moves:  world.NewInputs[*testpb.Move](w, world.InputConfig{}),
	}
	w.OnJoin(func(p *world.Player) error {
		m.bodies.SpawnFor(p, &testpb.Body{Name: p.Name(), Hand: "ace"})
		return nil
	})
	world.Handle(w, func(_ *world.Player, note *testpb.Note) error {
		w.Broadcast(note)
		return nil
	})
	w.OnRestore(func() error {
		for id := range m.bodies.All() {
			m.bird = cmp.Or(m.bird, id) // the oldest
		}
		return nil
	})
	return m
}

func (m *meadow) Start() error {
	m.bird = m.bodies.Spawn(&testpb.Body{Name: "bird"})
	return nil
}

func (m *meadow) Update(time.Duration) {
	for p, move := range m.moves.Due() {
		m.bodies.Of(p).X += move.Dx
	}
	m.bodies.Get(m.bird).X = 2000 * m.w.Rand().Float32()
}

func (m *meadow) Stop(bool) {}

func addMeadow(s *tactus.Server) { s.AddWorld("meadow", newMeadow, world.Config{}) }

func TestSettleWaitsForPacketsInputsAndState(t *testing.T) {
	for _, transport := range []client.Transport{client.QUIC, client.WebTransport, client.WebSocket} {
		t.Run(string(transport), func(t *testing.T) {
			link := tactustest.Link{Latency: 50 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.1, Reorder: 0.1}
			tactustest.Run(t, tactustest.Config{Setup: addMeadow, Link: link, Transport: transport}, func(t *testing.T, s *tactustest.Server) {
				ann, bob := s.Join("meadow", "Ann"), s.Join("meadow", "Bob")
				bodies := client.NewTable[*testpb.Body](ann.Client, "bodies")
				if err := ann.SendInput(&testpb.Move{Dx: 7}); err != nil {
					t.Fatal(err)
				}
				if err := ann.Send(&testpb.Note{Text: "hello"}); err != nil {
					t.Fatal(err)
				}
				s.Settle()

				if mine := bodies.Mine(); !proto.Equal(mine, &testpb.Body{Name: "Ann", Hand: "ace", X: 7}) {
					t.Errorf("Ann has %v", mine)
				}
				if notes := tactustest.Received[*testpb.Note](bob); len(notes) != 1 || notes[0].Text != "hello" {
					t.Errorf("Bob got %v", notes)
				}
				game := tactustest.GameOf[*meadow](ann)
				if miss := game.bodies.Get(game.bird).X - bodies.Get(game.bird).X; miss*miss > 0.001 {
					t.Errorf("Ann's bird is %v from the server's", miss)
				}
			})
		})
	}
}

func TestAdvanceTicksIsExactAndTheGameMayBeChanged(t *testing.T) {
	tactustest.Run(t, tactustest.Config{Setup: addMeadow}, func(t *testing.T, s *tactustest.Server) {
		bodies := client.NewTable[*testpb.Body](s.Join("meadow", "Ann").Client, "bodies")
		game := tactustest.Game[*meadow](s)
		for _, n := range []int{0, 1, 2, 7, 600} {
			before := game.w.Tick()
			game.bodies.Get(game.bird).Hp = uint32(n)
			s.AdvanceTicks(n)
			if got := game.w.Tick() - before; got != uint64(n) {
				t.Errorf("advanced %d ticks, want %d", got, n)
			}
		}
		s.Settle()
		if hp := bodies.Get(game.bird).Hp; hp != 600 {
			t.Errorf("the bird has %d hp", hp)
		}
	})
}
