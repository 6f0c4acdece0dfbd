package sim

import "google.golang.org/protobuf/proto"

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
	w.scratch = w.censor.Packet(w.scratch, m)
	return w.scratch
}
