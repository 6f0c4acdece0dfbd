package transport

import (
	"errors"
	"time"

	"github.com/quic-go/quic-go"
)

// trialTime is how long a peer has to show that its one-way streams have a window.
const trialTime = time.Second

var neverSent = []byte{0}

// ackCarrier has ACKs travel with datagrams. quic-go adds an ACK that is not yet due to a
// packet only if a stream has something to send, and so would send a third of its packets
// for the ACK alone. This stream offers a byte and then withholds it: the peer never sees it.
type ackCarrier struct {
	tried  bool
	stream *quic.SendStream // nil if the peer has no room for it
}

// carry returns once the connection has made its next packet.
func (a *ackCarrier) carry(conn *quic.Conn) {
	if a.stream != nil {
		_ = withhold(a.stream) // the connection's other calls report its end
		return
	}
	if a.tried {
		return
	}
	a.tried = true
	stream, err := conn.OpenUniStream()
	if err != nil {
		return
	}
	_ = stream.SetWriteDeadline(time.Now().Add(trialTime))
	if errors.Is(withhold(stream), quic.ErrWriteLimitReached) {
		_ = stream.SetWriteDeadline(time.Time{})
		a.stream = stream
	}
}

func withhold(stream *quic.SendStream) error {
	_, err := stream.WriteWithLimit(neverSent, func(int) int { return 0 })
	return err
}
