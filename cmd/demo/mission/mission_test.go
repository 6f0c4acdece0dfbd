package mission

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// match is a running arena, seen from both sides.
type match struct {
	*tactustest.Server
	game *game
}

// player is a client, which holds its controls as the test last set them.
type player struct {
	*tactustest.Player
	id       world.ID
	body     *pb.Body // the server's
	bodies   *client.Table[*pb.Body]
	board    *client.Table[*pb.Board]
	controls *pb.Controls
}

func play(t *testing.T, test func(*testing.T, match)) {
	t.Helper()
	setup := func(s *tactus.Server) { s.AddWorld(Kind, New, world.Config{Standing: 1, Seed: 1}) }
	tactustest.Run(t, tactustest.Config{Setup: setup}, func(t *testing.T, s *tactustest.Server) {
		t.Helper()
		test(t, match{s, tactustest.Game[*game](s)})
	})
}

// duel is play with no drones, and with Bob 200 units to the right of Ann.
func duel(t *testing.T, test func(t *testing.T, m match, ann, bob *player)) {
	t.Helper()
	play(t, func(t *testing.T, m match) {
		t.Helper()
		for id := range m.game.bodies.All() {
			m.game.bodies.Despawn(id)
		}
		ann, bob := m.join("Ann"), m.join("Bob")
		m.put(ann.id, 900, 1000)
		m.put(bob.id, 1100, 1000)
		m.Advance(shieldTime)
		test(t, m, ann, bob)
	})
}

func (m match) join(name string) *player {
	p := &player{Player: m.Join(Kind, name)}
	p.bodies = client.NewTable[*pb.Body](p.Client, "bodies")
	p.board = client.NewTable[*pb.Board](p.Client, "board")
	layout := client.NewTable[*pb.Layout](p.Client, "layout")
	client.Predict(p.bodies, func(body *pb.Body, controls *pb.Controls, period time.Duration) {
		Step(layout.First(), body, controls, period)
	})
	p.SampleInputs(func() proto.Message { return p.controls })
	m.Settle()
	p.id, _ = p.bodies.Mine()
	p.body = m.game.bodies.Get(p.id)
	return p
}

func (m match) put(id world.ID, x, y float64) {
	body := m.game.bodies.Get(id)
	body.X, body.Y = x, y
	m.game.bodies.Teleport(id)
}

// fire shoots once, at a body as the player draws it.
func (m match) fire(p *player, target world.ID) {
	me, seen := p.bodies.Smooth(p.id), p.bodies.Smooth(target)
	_ = p.SendInput(&pb.Controls{Aim: float32(math.Atan2(seen.Y-me.Y, seen.X-me.X)), Fire: true})
	m.Settle()
}

func TestPlayersSeeEachOtherMove(t *testing.T) {
	duel(t, func(t *testing.T, m match, ann, bob *player) {
		ann.controls = &pb.Controls{Dy: 1}
		m.Advance(time.Second)
		ann.controls = nil
		m.Settle()
		if seen := bob.bodies.Get(ann.id); seen.Name != "Ann" || math.Abs(seen.Y-(1000+speed)) > 5 {
			t.Errorf("Bob sees %v", seen)
		}
	})
}

func TestPredictionEndsExactlyWhereTheServerDoes(t *testing.T) {
	duel(t, func(t *testing.T, m match, ann, _ *player) {
		ann.SetLink(tactustest.Link{Latency: 75 * time.Millisecond, Loss: 0.05})
		ann.controls = &pb.Controls{Dx: -1, Dy: -1}
		m.AdvanceTicks(2)
		if drawn := ann.bodies.Smooth(ann.id); drawn.X >= 900 || ann.body.X != 900 {
			t.Errorf("Ann is drawn at %v while the server has %v", drawn.X, ann.body.X)
		}
		m.Advance(5 * time.Second) // past a pillar and into a wall
		ann.controls = nil
		m.Advance(2 * time.Second)
		if drawn := ann.bodies.Smooth(ann.id); !proto.Equal(drawn, ann.body) {
			t.Errorf("Ann is drawn as %v, and the server has %v", drawn, ann.body)
		}
	})
}

func TestBodiesOutOfViewAndHiddenFieldsAreNotSent(t *testing.T) {
	play(t, func(t *testing.T, m match) {
		ann, bob := m.join("Ann"), m.join("Bob")
		if mine, other := ann.bodies.Get(ann.id), ann.bodies.Get(bob.id); mine.Energy != 1 || other.Energy != 0 {
			t.Errorf("Ann has her energy as %v and Bob's as %v", mine.Energy, other.Energy)
		}
		m.put(bob.id, 50, 50)
		m.Settle()
		if ann.bodies.Get(bob.id) != nil || ann.bodies.Len() < 2 {
			t.Errorf("Ann sees %d bodies, and Bob as %v", ann.bodies.Len(), ann.bodies.Get(bob.id))
		}
		for _, body := range ann.bodies.All() {
			if body.Waypoint != nil {
				t.Errorf("Ann knows the plans of %v", body)
			}
		}
	})
}

func TestNamesAreTidiedOrRefused(t *testing.T) {
	play(t, func(t *testing.T, m match) {
		longest := strings.Repeat("ü", maxNameLength)
		for typed, want := range map[string]string{"": "Guest", " Ann \r\n Lee": "Ann Lee", "<b>": "<b>", longest: longest} {
			if got := m.join(typed).body.Name; got != want {
				t.Errorf("%q became %q, want %q", typed, got, want)
			}
		}
		p, err := m.Connect(client.Config{Name: longest + "x"})
		if err != nil {
			t.Fatal(err)
		}
		if err := p.Join(Kind); err == nil || !strings.Contains(err.Error(), "20 characters") {
			t.Errorf("a long name got %v", err)
		}
	})
}

func TestTheBoardHoldsTheBestOfThosePresent(t *testing.T) {
	play(t, func(t *testing.T, m match) {
		var players []*player
		for i := range leaderCount + 2 {
			players = append(players, m.join(fmt.Sprint("P", i)))
		}
		players[9].body.Kills = 1
		players[1].body.Deaths = 1
		players[0].Close()
		m.Until("one has left", func() bool { return players[1].board.First().Players == leaderCount+1 })

		var names []string
		for _, score := range players[1].board.First().Leaders {
			names = append(names, score.Name)
		}
		if got, want := strings.Join(names, " "), "P9 P2 P3 P4 P5 P6 P7 P8"; got != want {
			t.Errorf("the leaders are %s, want %s", got, want)
		}
	})
}

func TestTheSameSeedGivesTheSameDrones(t *testing.T) {
	var runs [2][]*pb.Body
	for i := range runs {
		play(t, func(_ *testing.T, m match) {
			m.AdvanceTicks(600)
			for _, body := range m.game.bodies.All() {
				runs[i] = append(runs[i], proto.CloneOf(body))
			}
		})
	}
	for i := range droneCount {
		if !proto.Equal(runs[0][i], runs[1][i]) {
			t.Errorf("one run has %v, and the other %v", runs[0][i], runs[1][i])
		}
	}
}
