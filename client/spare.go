package client

import (
	"time"

	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

// spareLife is how long a spare is kept, from the start of its dial. By default a server waits 5 s for a hello.
const spareLife = 4 * time.Second

// spare is a connection that is opened ahead of a redirect, so that a move has no handshake in its pause.
// It belongs to the goroutine that connects.
type spare struct {
	from   *connection
	race   race
	open   *attempt
	expiry *time.Timer
}

// attend takes a connection's approaches until it or the client ends. It returns the spare that is open by then, if any.
func (c *Client) attend(r *connection) *attempt {
	s := &spare{from: r, race: newRace(c.dial), expiry: time.NewTimer(spareLife)}
	defer s.race.abandon()
	for {
		select {
		case address := <-r.approaches:
			s.dial(address)
		case a := <-s.race.finished:
			if s.race.forget(a); a.err == nil {
				s.open = a
			}
			s.answer()
		case <-s.expiry.C:
			if unanswered := s.discard(); unanswered {
				s.answer()
			}
		case <-r.Closing():
			return s.open
		case <-c.Done():
			return s.open
		}
	}
}

func (s *spare) dial(address string) {
	s.discard()
	node, err := s.from.node.Refer(address)
	if err != nil { // the redirect will say so, if it comes
		s.answer()
		return
	}
	s.race.start(s.from.client.alive, lead{node: node, kind: transport.Kind(s.from.transport)})
	s.expiry.Reset(spareLife)
}

// discard reports whether the spare was still being dialled.
func (s *spare) discard() bool {
	s.open.hangUp()
	s.open = nil
	return len(s.race.abandon()) > 0
}

// answer is lost if the channel is full, and the server does not wait long for it.
func (s *spare) answer() {
	s.from.channel.Send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Approached{Approached: new(wirepb.Approached)}}))
}
