// Package place is what a town and a mission have in common: a map with bodies on
// it, and the ties to chat, parties and accounts.
package place

import (
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/cmd/demo/realm"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

const (
	// ViewRadius is how far a player sees.
	ViewRadius     = 750
	censusInterval = 500 * time.Millisecond
)

// Place holds handles only. With all its state in the world, and its time and dice
// from there too, a game can be saved and replayed with no more code.
type Place struct {
	World    *world.World
	Layout   *world.Single[*pb.Layout]
	Bodies   *world.Table[*pb.Body]
	Controls *world.Inputs[*pb.Controls]
}

// New declares a place. Rewind is how much history its bodies keep for lag compensation.
func New(w *world.World, rewind time.Duration) Place {
	pl := Place{
		World:  w,
		Layout: world.NewSingle[*pb.Layout](w, "layout", world.Public),
		Bodies: world.NewTable(w, "bodies", world.TableConfig[*pb.Body]{
			Position:   func(b *pb.Body) (x, y float32) { return float32(b.X), float32(b.Y) },
			ViewRadius: ViewRadius,
			Hysteresis: 50,
			Rewind:     rewind,
		}),
		Controls: world.NewInputs[*pb.Controls](w, world.InputConfig{}),
	}
	w.OnDrop(pl.markAway)
	w.OnReturn(pl.markAway)
	w.OnTransferFailed(func(players []*world.Player, _ proto.Message, cause *session.Error) { pl.Stay(players, cause) })
	world.Receive(w, func(line *pb.Line) error {
		w.Broadcast(line)
		return nil
	})
	world.Receive(w, pl.takeCensus)
	return pl
}

// Open ties a place that is starting to the services.
func (pl Place) Open() {
	pl.World.Subscribe(realm.GlobalChat)
	pl.World.Every(censusInterval, &pb.TakeCensus{})
}

// Spawn gives a player who is joining a body.
func (pl Place) Spawn(p *world.Player) world.ID {
	return pl.Bodies.SpawnFor(p, &pb.Body{Name: p.Name(), Player: p.ID()})
}

// Announce tells the party service of a player at once, ahead of the next census.
func (pl Place) Announce(p *world.Player) {
	pl.World.Send(realm.PartyDesk(), &pb.Census{Players: []*pb.Whereabouts{pl.whereabouts(p)}})
}

// Depart tells the party service that a player who is leaving is now nowhere, unless another place has it.
func (pl Place) Depart(p *world.Player) {
	if p.Leaving().Code != session.Transferred {
		pl.World.Send(realm.PartyDesk(), &pb.Census{Players: []*pb.Whereabouts{{Id: p.ID(), Name: p.Name()}}})
	}
}

// Stay tells players that their transfer has failed. The cause's own words name worlds by their keys.
func (pl Place) Stay(players []*world.Player, cause error) {
	notice := &pb.Notice{Text: "You could not travel just now"}
	if refusal, ok := errors.AsType[*session.Error](cause); ok && refusal.Code == session.WorldFull {
		notice.Text = "You could not travel: that town is full"
	}
	for _, p := range players {
		p.Send(notice)
	}
}

func (pl Place) markAway(p *world.Player) {
	pl.Bodies.Of(p).Away = p.Away()
	pl.Announce(p)
}

func (pl Place) takeCensus(*pb.TakeCensus) error {
	census := new(pb.Census)
	for p := range pl.World.Players() {
		census.Players = append(census.Players, pl.whereabouts(p))
	}
	if len(census.Players) > 0 {
		pl.World.Send(realm.PartyDesk(), census)
	}
	return nil
}

func (pl Place) whereabouts(p *world.Player) *pb.Whereabouts {
	body, here := pl.Bodies.Of(p), pl.World.Address()
	return &pb.Whereabouts{
		Id: p.ID(), Name: p.Name(), Online: !p.Away(), Health: body.Health,
		Place: pl.Layout.Get().Name, WorldKind: here.Kind, WorldKey: here.Key, X: uint32(body.X), Y: uint32(body.Y),
	}
}

// Pay sends gold to a player's account. It is neither lost nor paid twice, whenever the server crashes.
func (pl Place) Pay(p *world.Player, gold int64, at *pb.Body) {
	pl.World.SendDurable(realm.AccountOf(p.ID()), &pb.Credit{Gold: gold})
	pl.World.SendWhenSaved(world.Client(p.ID()), &pb.Earned{Gold: gold, At: &pb.Point{X: float32(at.X), Y: float32(at.Y)}})
}
