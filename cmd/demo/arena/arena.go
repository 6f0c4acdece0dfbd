// Package arena is the demo's game: players and drones move among pillars and shoot.
package arena

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tactus-go/tactus/cmd/demo/arena/arenapb"
	"github.com/tactus-go/tactus/world"
)

// Kind is the name by which clients join an arena.
const Kind = "arena"

const (
	viewRadius = 750
	// maxRewind covers a round trip and the interpolation delay on a poor link.
	maxRewind     = 500 * time.Millisecond
	maxNameLength = 20
)

// game holds handles only. With all its state in the world, and its time and dice
// from there too, a run depends on nothing but the messages that the world gets.
type game struct {
	w        *world.World
	layout   *world.Single[*arenapb.Layout]
	board    *world.Single[*arenapb.Board]
	bodies   *world.Table[*arenapb.Body]
	controls *world.Inputs[*arenapb.Controls]
}

// New declares an arena in a world.
func New(w *world.World) world.Game {
	g := &game{
		w:      w,
		layout: world.NewSingle[*arenapb.Layout](w, "layout", world.Public),
		board:  world.NewSingle[*arenapb.Board](w, "board", world.Public),
		bodies: world.NewTable(w, "bodies", world.TableConfig[*arenapb.Body]{
			Position:   func(b *arenapb.Body) (x, y float32) { return float32(b.X), float32(b.Y) },
			ViewRadius: viewRadius,
			Hysteresis: 50,
			Rewind:     maxRewind,
		}),
		controls: world.NewInputs[*arenapb.Controls](w, world.InputConfig{}),
	}
	w.OnJoin(g.join)
	w.OnLeave(func(*world.Player) { g.rank() })
	world.Receive(w, g.respawn)
	world.Receive(w, g.dropShield)
	return g
}

func (g *game) Start() error {
	build(g.layout.Get())
	for range droneCount {
		g.place(g.bodies.Spawn(&arenapb.Body{Name: "Drone", Drone: true}))
	}
	return nil
}

func (g *game) Update(elapsed time.Duration) {
	for p, controls := range g.controls.Due() {
		g.act(g.bodies.IDOf(p), controls, g.controls.Period())
	}
	for id, body := range g.bodies.All() {
		if body.Drone {
			g.act(id, g.pilot(body, elapsed), elapsed)
		}
	}
}

func (g *game) Stop(bool) {}

func (g *game) join(p *world.Player) error {
	name := cmp.Or(strings.Join(strings.Fields(p.Name()), " "), "Guest")
	if utf8.RuneCountInString(name) > maxNameLength {
		return world.Refuse(fmt.Sprintf("That name is too long: the limit is %d characters", maxNameLength))
	}
	g.place(g.bodies.SpawnFor(p, &arenapb.Body{Name: name}))
	g.rank()
	return nil
}

// act runs the part that clients predict, and then the part that only the server may decide.
func (g *game) act(id world.ID, controls *arenapb.Controls, period time.Duration) {
	if fired := Step(g.layout.Get(), g.bodies.Get(id), controls, period); fired {
		g.shoot(id)
	}
}
