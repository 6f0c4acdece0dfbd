package arena

import (
	"math"
	"strconv"
	"time"

	"github.com/tactus-go/tactus/bench/pb"
	"github.com/tactus-go/tactus/world"
)

// shifts is how many groups of NPCs take turns to walk, a second each.
const shifts = 4

// game holds only settings and handles: all state is in the world.
type game struct {
	scenario Scenario
	w        *world.World
	entities *world.Table[*pb.Entity]
	control  *world.Single[*pb.Control]
	moves    *world.Inputs[*pb.Move]
}

func (s Scenario) newGame(w *world.World) world.Game {
	var sight world.TableConfig[*pb.Entity]
	if s.Radius > 0 {
		sight.ViewRadius = s.Radius
		sight.Position = func(e *pb.Entity) (x, y float32) { return e.X, e.Y }
	}
	g := &game{
		scenario: s,
		w:        w,
		entities: world.NewTable(w, Table, sight),
		control:  world.NewSingle[*pb.Control](w, "control", world.ServerOnly),
		moves:    world.NewInputs[*pb.Move](w, world.InputConfig{}),
	}
	w.OnJoin(g.join)
	w.OnLeave(g.leave)
	world.Handle(w, g.freeze)
	if s.Stopwatch != nil {
		return &timedGame{Game: g, watch: s.Stopwatch}
	}
	return g
}

func (g *game) Start() error {
	for i := range g.scenario.NPCs {
		g.entities.Spawn(g.newEntity("npc-" + strconv.Itoa(i)))
	}
	return nil
}

func (g *game) Stop(bool) {}

func (g *game) join(p *world.Player) error {
	g.entities.SpawnFor(p, g.newEntity(p.Name()))
	return nil
}

func (g *game) leave(p *world.Player) {
	if control := g.control.Get(); control.FrozenBy == p.ID() {
		control.FrozenBy = ""
	}
}

func (g *game) newEntity(name string) *pb.Entity {
	random := g.w.Rand()
	return &pb.Entity{X: random.Float32() * Size, Y: random.Float32() * Size, Hp: 100, Name: name}
}

func (g *game) Update(elapsed time.Duration) {
	if g.control.Get().FrozenBy != "" {
		return
	}
	for p, move := range g.moves.Due() {
		step(g.entities.Of(p), sanitize(move.Dx), sanitize(move.Dy), g.moves.Period())
	}
	g.walkNPCs(elapsed)
}

// walkNPCs moves a different quarter of the NPCs each second, each in a new direction.
func (g *game) walkNPCs(elapsed time.Duration) {
	past := g.w.Tick() - 1
	shift, turning := int(past/TickRate%shifts), past%TickRate == 0
	i := 0
	for _, e := range g.entities.All() {
		if i == g.scenario.NPCs { // they are the oldest entities
			return
		}
		if i%shifts == shift {
			dx, dy := e.Dx, e.Dy
			if turning {
				sin, cos := math.Sincos(g.w.Rand().Float64() * 2 * math.Pi)
				dx, dy = float32(cos), float32(sin)
			}
			step(e, dx, dy, elapsed)
		}
		i++
	}
}

func step(e *pb.Entity, dx, dy float32, elapsed time.Duration) {
	if dx != e.Dx || dy != e.Dy {
		e.Dx, e.Dy, e.Heading = dx, dy, float32(math.Atan2(float64(dy), float64(dx)))
	}
	distance := float32(Speed * elapsed.Seconds())
	e.X = min(max(e.X+dx*distance, 0), Size)
	e.Y = min(max(e.Y+dy*distance, 0), Size)
}

func sanitize(part float32) float32 {
	if math.IsNaN(float64(part)) {
		return 0
	}
	return min(max(part, -1), 1)
}

func (g *game) freeze(p *world.Player, _ *pb.Freeze) error {
	g.control.Get().FrozenBy = p.ID()
	truth := new(pb.Truth)
	for id, e := range g.entities.All() {
		body := &pb.Truth_Body{Id: id, X: e.X, Y: e.Y, Heading: e.Heading, Hp: e.Hp, Name: e.Name}
		if owner := g.entities.Owner(id); owner != nil {
			body.Owner = owner.ID()
		}
		truth.Bodies = append(truth.Bodies, body)
	}
	p.Send(truth)
	return nil
}
