package sim

import (
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/wire"
)

// outgoing is an encoded packet.
type outgoing struct {
	message  []byte
	reliable bool
}

// Send sends the player a packet.
func (p *Player) Send(m proto.Message, reliable bool) {
	p.send(outgoing{p.world.encode(m), reliable})
}

// Broadcast sends every player and spectator a packet.
func (w *World) Broadcast(m proto.Message, reliable bool) { w.BroadcastEncoded(w.encode(m), reliable) }

// BroadcastEncoded is Broadcast for a packet's message.
func (w *World) BroadcastEncoded(message []byte, reliable bool) {
	for _, p := range w.players {
		p.send(outgoing{message, reliable})
	}
	if w.config.OnBroadcast != nil {
		w.config.OnBroadcast(message)
	}
}

func (p *Player) send(out outgoing) {
	switch {
	case p.gone:
	case !p.connected:
		p.keep(out)
	case out.reliable:
		p.peer.Send(out.message)
	case p.screen != nil:
		p.screen.SendUnreliablePacket(out.message)
	}
}

// encode returns a packet's message, valid until the next call. It panics if m cannot be sent.
func (w *World) encode(m proto.Message) []byte {
	w.censor.Check(m)
	message, err := wire.AppendPacket(w.scratch[:0], m, 0)
	if err == nil && len(message) > post.MaxBody {
		err = wire.TooLarge("packet", uint64(len(message)), post.MaxBody)
	}
	if err != nil {
		panic(fmt.Errorf("tactus: cannot send %s: %w", proto.MessageName(m), err))
	}
	w.scratch = message
	return message
}
