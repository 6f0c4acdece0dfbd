package client_test

import (
	"math"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/predict"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

const (
	runners = predict.Owned[*testpb.Piece]("runners")
	cars    = predict.Owned[*testpb.Piece]("cars")
	rockets = predict.Owned[*testpb.Piece]("rockets")

	rocketSpeed, rocketLife = 3, 40 // for each input, and in inputs
	wall                    = 900
)

// race is the circuit's step. client/js/test/circuit.ts has the same.
func race(s *predict.Step, in *testpb.Controls) {
	me := runners.Mine(s)
	if me == nil {
		return
	}
	move := func(x float32) float32 {
		return float32(min(float64(x)+float64(float64(in.Dx)*60*s.Period().Seconds()), wall))
	}
	if me.X = move(me.X); in.Dash {
		me.Dashes++
	}
	for _, car := range cars.All(s) {
		car.X = move(car.X)
	}
	for id, rocket := range rockets.All(s) {
		rocket.X += rocketSpeed
		if rocket.Age++; rocket.Age == rocketLife {
			rockets.Despawn(s, id)
		}
	}
	if in.Fire {
		rockets.Spawn(s, &testpb.Piece{X: me.X})
	}
}

// circuit is a world that runs race, and has targets in a fog that covers all up to zero.
type circuit struct {
	world.UpdateFunc
	w                               *world.World
	runners, cars, rockets, targets *world.Table[*testpb.Piece]

	before, after func(*world.Player, *testpb.Controls) // each input
	onTick        func()
	onCommand     func(*world.Player)
}

func newCircuit(w *world.World) world.Game {
	type config = world.TableConfig[*testpb.Piece]
	c := &circuit{
		w:       w,
		runners: world.NewTable(w, "runners", config{}),
		cars:    world.NewTable(w, "cars", config{KeepOnLeave: true}),
		rockets: world.NewTable(w, "rockets", config{}),
		targets: world.NewTable(w, "targets", config{
			Rewind: time.Second, Filter: func(_ *world.Player, _ world.ID, target *testpb.Piece) bool { return target.X > 0 },
		}),
		before: func(*world.Player, *testpb.Controls) {}, after: func(*world.Player, *testpb.Controls) {}, onTick: func() {},
	}
	inputs := world.NewInputs[*testpb.Controls](w, world.InputConfig{})
	w.OnJoin(func(p *world.Player) error {
		c.runners.SpawnFor(p, &testpb.Piece{})
		return nil
	})
	world.Handle(w, func(p *world.Player, _ *testpb.Command) error {
		c.onCommand(p)
		return nil
	})
	c.UpdateFunc = func(time.Duration) {
		for p, in := range inputs.Due() {
			c.before(p, in)
			race(inputs.Step(p), in)
			c.after(p, in)
		}
		c.onTick()
	}
	return c
}

// racer is a player in a circuit, who predicts and films every frame.
type racer struct {
	*tactustest.Player
	onServer                        *world.Player
	controls                        *testpb.Controls
	runners, cars, rockets, targets *client.Table[*testpb.Piece]
	// film has where each entity was drawn in each of its frames. A predicted spawn's passes on to the server's id.
	film map[client.ID][]float32
}

func onCircuit(t *testing.T, link tactustest.Link, snapshotRate int, test func(t *testing.T, s *tactustest.Server, c *circuit, ann *racer)) {
	t.Helper()
	setup := func(s *tactus.Server) { s.AddWorld("circuit", newCircuit, world.Config{SnapshotRate: snapshotRate}) }
	tactustest.Run(t, tactustest.Config{Link: link, Setup: setup}, func(t *testing.T, s *tactustest.Server) {
		ann := joinRace(s, "Ann")
		s.Advance(time.Second)
		test(t, s, tactustest.Game[*circuit](s), ann)
	})
}

func joinRace(s *tactustest.Server, name string) *racer {
	p := s.Join("circuit", name)
	table := func(name string) *client.Table[*testpb.Piece] { return client.NewTable[*testpb.Piece](p.Client, name) }
	r := &racer{
		Player: p, onServer: tactustest.Game[*circuit](s).w.Player(p.Identity().ID), controls: new(testpb.Controls),
		runners: table("runners"), cars: table("cars"), rockets: table("rockets"), targets: table("targets"),
		film: map[client.ID][]float32{},
	}
	client.PredictStep(p.Client, race)
	p.SampleInputs(func() proto.Message { return r.controls })
	r.rockets.OnConfirm(func(provisional, id client.ID) {
		r.film[id] = r.film[provisional]
		delete(r.film, provisional)
	})
	p.OnFrame(func() {
		for _, table := range []*client.Table[*testpb.Piece]{r.runners, r.cars, r.rockets, r.targets} {
			for id, piece := range table.AllSmooth() {
				r.film[id] = append(r.film[id], piece.X)
			}
		}
	})
	return r
}

// gait returns the least and the most that a film moves from one frame to the next.
func gait(xs []float32) (least, most float64) {
	least, most = math.Inf(1), math.Inf(-1)
	for i := 1; i < len(xs); i++ {
		step := float64(xs[i] - xs[i-1])
		least, most = min(least, step), max(most, step)
	}
	return least, most
}

func drawnCount(table *client.Table[*testpb.Piece]) (n int) {
	for range table.AllSmooth() {
		n++
	}
	return n
}
