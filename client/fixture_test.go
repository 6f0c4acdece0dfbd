package client_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

const (
	speed  = 120 // units a second, of players and of the target
	rewind = time.Second
	tick   = time.Second / 60
)

// yard has players who walk, and a target that does what the test says.
type yard struct {
	w      *world.World
	bodies *world.Table[*testpb.Body]
	score  *world.Single[*testpb.Score]
	moves  *world.Inputs[*testpb.Move]
	target world.ID

	onTick    func(elapsed time.Duration)
	onMove    func(*world.Player, *testpb.Move)
	onCommand func(*world.Player, *testpb.Command)
}

func newYard(w *world.World) world.Game {
	y := &yard{
		w:      w,
		bodies: world.NewTable(w, "bodies", world.TableConfig[*testpb.Body]{Rewind: rewind}),
		score:  world.NewSingle[*testpb.Score](w, "score", world.Public),
		moves:  world.NewInputs[*testpb.Move](w, world.InputConfig{}),
	}
	w.OnJoin(func(p *world.Player) error {
		if p.Name() == "Banned" {
			return world.Refuse("Not you")
		}
		y.bodies.SpawnFor(p, &testpb.Body{Name: p.Name(), Hand: "ace", Plan: "win"})
		return nil
	})
	world.Handle(w, func(p *world.Player, note *testpb.Note) error {
		p.Send(note)
		return nil
	})
	world.Handle(w, func(p *world.Player, command *testpb.Command) error {
		y.onCommand(p, command)
		return nil
	})
	return y
}

func (y *yard) Start() error {
	y.target = y.bodies.Spawn(&testpb.Body{Name: "target", X: 100})
	return nil
}

func (y *yard) Update(elapsed time.Duration) {
	for p, move := range y.moves.Due() {
		if walk(y.bodies.Of(p), move, y.moves.Period()); y.onMove != nil {
			y.onMove(p, move)
		}
	}
	if y.onTick != nil {
		y.onTick(elapsed)
	}
}

func (y *yard) Stop(bool) {}

// runTarget makes the target move in a straight line.
func (y *yard) runTarget() {
	y.onTick = func(elapsed time.Duration) { y.bodies.Get(y.target).X += speed * float32(elapsed.Seconds()) }
}

func walk(body *testpb.Body, move *testpb.Move, period time.Duration) {
	body.X += move.Dx * speed * float32(period.Seconds())
}

// scene is a yard with one player in it.
type scene struct {
	*tactustest.Server
	yard   *yard
	ann    *tactustest.Player
	bodies *client.Table[*testpb.Body]
}

type setting struct {
	link      tactustest.Link
	transport client.Transport
	world     world.Config
}

func play(t *testing.T, in setting, test func(t *testing.T, s *scene)) {
	t.Helper()
	config := tactustest.Config{Link: in.link, Transport: in.transport, Setup: func(s *tactus.Server) {
		s.AddWorld("yard", newYard, in.world)
		s.AddWorld("annex", newYard, in.world)
	}}
	tactustest.Run(t, config, func(t *testing.T, server *tactustest.Server) {
		s := &scene{Server: server, ann: server.Join("yard", "Ann")}
		s.yard, s.bodies = tactustest.GameOf[*yard](s.ann), client.NewTable[*testpb.Body](s.ann.Client, "bodies")
		must(t, s.ann.Update())
		test(t, s)
	})
}

// annOnServer returns the player's body as the server has it.
func (s *scene) annOnServer() *testpb.Body {
	return s.yard.bodies.Of(s.yard.w.Player(s.ann.Identity().ID))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantCause(t *testing.T, err error, code session.Code, text string) {
	t.Helper()
	if e, ok := errors.AsType[*session.Error](err); !ok || e.Code != code || !strings.Contains(e.Reason, text) {
		t.Errorf("got %#v, want %s with %q", err, code, text)
	}
}
