package sim

import (
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

// Peer is the world's way to one player's session. No call may block or keep its bytes.
type Peer interface {
	HasDatagrams() bool
	Send(message []byte)
	SendUnreliablePacket(packet []byte)
	SendSnapshot(stream, datagrams []byte)
	// Behind reports whether the last snapshot is still waiting to go out.
	Behind() bool
	// Close ends the session.
	Close(cause *session.Error)
	// Handled says that the oldest of the player's reliable packets has completed.
	Handled()
	// Joined says that the player has its seat.
	Joined(*Player)
	// Left says that the player is gone, and with it any packets that have not completed.
	Left(cause *session.Error)
}

// Seat is a request to join.
type Seat struct {
	Identity session.Identity
	Peer     Peer
	View     uint32
	RTT      time.Duration
}

// Player is a player in a world. It has no exported field, since a game holds it under another name.
type Player struct {
	world    *World
	identity session.Identity
	peer     Peer
	viewer   replica.Viewer
	rtt      time.Duration
	seen     wire.Moment // of the packet or input being handled

	inputs   inputQueue
	putOff   []packet
	greeting []outgoing // what the join hook sent; it waits for the hook's verdict
	seated   bool
	leaving  *session.Error // why it is about to leave, or has left
	gone     bool
}

// Join asks the game to seat a player. It returns the refusal, if there is one.
func (w *World) Join(seat Seat) *session.Error {
	defer w.settle()
	p := &Player{world: w, identity: seat.Identity, peer: seat.Peer, rtt: seat.RTT}
	p.viewer.Player = p
	w.players = append(w.players, p)
	if refusal := w.admit(p); refusal != nil {
		w.remove(p)
		return refusal
	}
	p.seated = true
	p.viewer.Reset(seat.View, p.peer.HasDatagrams())
	p.peer.Send(w.describe(seat.View))
	for _, out := range p.greeting {
		p.send(out)
	}
	p.greeting = nil
	p.peer.Joined(p)
	return nil
}

func (w *World) admit(p *Player) *session.Error {
	err := try(func() error {
		for _, prepare := range w.beforeJoin {
			prepare(p)
		}
		if w.hooks.Join == nil {
			return nil
		}
		return w.hooks.Join(p)
	})
	if err == nil {
		return p.leaving // a kick from the hook is a refusal
	}
	if refusal, ok := errors.AsType[*session.Error](err); ok {
		return refusal
	}
	w.fail("the join hook failed; to tell the player why, return world.Refuse", "", err, "player", p.identity.ID)
	return &session.Error{Code: session.Internal, Reason: "The server could not let you in"}
}

func (w *World) describe(number uint32) []byte {
	kind := w.config.Kind
	view := &wirepb.View{
		Number: number, Kind: kind.Name, Key: w.config.Key,
		TickRate: uint32(kind.TickRate), SnapshotRate: uint32(kind.SnapshotRate), InputRate: defaultInputRate,
		Tables: w.entities.Describe(),
	}
	if w.inputs != nil {
		view.InputRate, view.InputType = uint32(w.inputs.rate), string(w.inputs.name)
	}
	return wire.Control(&wirepb.Control{Message: &wirepb.Control_View{View: view}})
}

// Leave removes a player whose client left or went away.
func (w *World) Leave(p *Player, cause *session.Error) {
	w.drainPutOff(p)
	p.dismiss(cause)
	w.settle()
}

// SetRTT updates a player's round-trip time.
func (w *World) SetRTT(p *Player, rtt time.Duration) { p.rtt = rtt }

// Kick closes the player's session. It leaves when the current delivery ends.
func (p *Player) Kick(cause *session.Error) {
	if p.leaving == nil && p.seated {
		p.peer.Close(cause)
	}
	p.dismiss(cause)
}

func (p *Player) dismiss(cause *session.Error) {
	if p.leaving == nil {
		p.leaving, p.world.unsettled = cause, true
	}
}

// settle runs the leaves that are due. They wait until here, so that no hook runs inside other game code.
func (w *World) settle() {
	for w.unsettled {
		i := slices.IndexFunc(w.players, func(p *Player) bool { return p.leaving != nil })
		if i < 0 {
			w.unsettled = false
			return
		}
		p := w.players[i]
		if w.hooks.Leave != nil {
			w.call("the leave hook failed", func() error {
				w.hooks.Leave(p)
				return nil
			})
		}
		w.remove(p)
		p.peer.Left(p.leaving)
	}
}

func (w *World) remove(p *Player) {
	p.viewer.DespawnOwned()
	p.viewer.Reset(0, false)
	p.gone, p.putOff, p.inputs = true, nil, inputQueue{}
	w.players = slices.DeleteFunc(w.players, func(other *Player) bool { return other == p })
}

// Players returns the players in the order of joining, without those about to leave.
func (w *World) Players() iter.Seq[*Player] {
	return func(yield func(*Player) bool) {
		for _, p := range w.players {
			if p.leaving == nil && !yield(p) {
				return
			}
		}
	}
}

// Identity returns who the player is.
func (p *Player) Identity() session.Identity { return p.identity }

// RTT returns the player's round-trip time.
func (p *Player) RTT() time.Duration { return p.rtt }

// Leaving returns why the player is leaving or has left, or nil.
func (p *Player) Leaving() *session.Error { return p.leaving }

// Viewer returns the player's side of replication.
func (p *Player) Viewer() *replica.Viewer { return &p.viewer }

// Owner returns the viewer to which entities are given for a player, who may be nil.
func (p *Player) Owner() *replica.Viewer {
	if p == nil {
		return nil
	}
	if p.gone {
		panic("tactus: a player who has left cannot own an entity: keep its id rather than the *Player")
	}
	return &p.viewer
}

// Follow makes the player see around an entity, and reports whether that has a position.
func (p *Player) Follow(id uint32) bool {
	e := p.world.entities.Entity(id)
	if e == nil || e.Table().Position == nil {
		return false
	}
	p.viewer.Follow(e)
	return true
}

// PlayerOf returns a viewer's player, or nil for nil.
func PlayerOf(v *replica.Viewer) *Player {
	if v == nil {
		return nil
	}
	p, _ := v.Player.(*Player)
	return p
}
