// Package mission is a party's private arena: take the beacons and shoot the drones, in time.
package mission

import (
	"errors"
	"slices"
	"time"

	"github.com/tactus-go/tactus/cmd/demo/motion"
	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/cmd/demo/place"
	"github.com/tactus-go/tactus/world"
)

// maxRewind covers a round trip and the interpolation delay on a poor link.
const maxRewind = 500 * time.Millisecond

// Config returns the settings of a mission. Only the party service opens one.
func Config() world.Config { return world.Config{ServerCreated: true, EmptyTimeout: 5 * time.Second} }

type game struct {
	place.Place
	board    *world.Single[*pb.Board]
	progress *world.Single[*pb.Progress]
	beacons  *world.Table[*pb.Beacon]
	awaited  *world.Single[*pb.Orders] // the players who have yet to arrive
}

// New declares a mission in a world.
func New(w *world.World) world.Game {
	g := &game{
		Place:    place.New(w, maxRewind),
		board:    world.NewSingle[*pb.Board](w, "board", world.Public),
		progress: world.NewSingle[*pb.Progress](w, "progress", world.Public),
		beacons:  world.NewTable(w, "beacons", world.TableConfig[*pb.Beacon]{}),
		awaited:  world.NewSingle[*pb.Orders](w, "awaited", world.ServerOnly),
	}
	w.OnJoin(g.join)
	w.OnLeave(g.leave)
	world.Handle(w, g.abandon)
	world.Receive(w, g.respawn)
	world.Receive(w, g.dropShield)
	world.Receive(w, g.countDown)
	world.Receive(w, g.goHome)
	return g
}

func (g *game) Start() error {
	mission := world.Params[*pb.Orders](g.World).GetMission()
	if mission == nil {
		return errors.New("a mission needs its Orders as parameters")
	}
	g.awaited.Get().Players = world.Params[*pb.Orders](g.World).Players
	g.Open()
	build(g.Layout.Get(), mission.Title)
	g.setGoals(mission)
	for range mission.Drones {
		g.revive(g.Bodies.Spawn(&pb.Body{Name: "Drone", Drone: true}))
	}
	return nil
}

func (g *game) Update(elapsed time.Duration) {
	for p, controls := range g.Controls.Due() {
		g.act(g.Bodies.IDOf(p), controls, g.Controls.Period())
	}
	for id, body := range g.Bodies.All() {
		if body.Drone {
			g.act(id, g.pilot(body, elapsed), elapsed)
		}
	}
	if !g.over() {
		g.pursueGoals(elapsed)
	}
}

func (g *game) Stop(bool) {}

func (g *game) join(p *world.Player) error {
	// Once only, or a player could leave the danger and come back for the reward.
	awaited := g.awaited.Get()
	i := slices.Index(awaited.Players, p.ID())
	if i < 0 || g.over() {
		return world.Refuse("That mission is not open to you")
	}
	awaited.Players = slices.Delete(awaited.Players, i, i+1)
	g.revive(g.Spawn(p))
	g.rank()
	g.Announce(p)
	return nil
}

func (g *game) leave(p *world.Player) {
	g.Depart(p)
	g.rank()
	if g.World.PlayerCount() == 0 { // at once, or starting and abandoning missions would pile them up
		g.World.End("The mission is over")
	}
}

// act runs the part that clients predict, and then the part that only the server may decide.
func (g *game) act(id world.ID, controls *pb.Controls, period time.Duration) {
	if fired := motion.Step(g.Layout.Get(), g.Bodies.Get(id), controls, period); fired {
		g.shoot(id)
	}
}
