package lane

import (
	"crypto/rand"
	"crypto/subtle"
	"time"

	"github.com/tactus-go/tactus/internal/socket"
)

const (
	tokenSize = 8
	// challengeInterval is the least time between a lane's challenges.
	challengeInterval = 50 * time.Millisecond
)

// padding is never written.
var padding [maxBody]byte

// serverEnd sends only to an address that has returned a token. A client has
// the keys, and could otherwise turn its snapshots on anyone by forging its own address.
type serverEnd struct {
	lane *Lane
	port *Port

	path, candidate socket.Path // zero while there is none
	token           [tokenSize]byte
	nextChallenge   time.Duration
}

func (s *serverEnd) transmit(sealed []byte) {
	if s.path.Remote.IsValid() {
		s.port.outbox.add(sealed, s.path)
	}
}

func (s *serverEnd) arrived(now time.Duration, p *packet, from socket.Path) bool {
	switch {
	case from == s.path:
	case p.kind == kindResponse && from == s.candidate && subtle.ConstantTimeCompare(p.body, s.token[:]) == 1:
		s.path, s.candidate = from, socket.Path{}
	case p.index == s.lane.received.newest && len(p.body) >= tokenSize && now >= s.nextChallenge:
		s.challenge(now, from, len(p.body))
	}
	return s.path.Remote.IsValid()
}

// challenge is exactly as large as what came. So it amplifies nothing, and after a client's
// first probe it shows that the path carries the largest packet in this direction too.
func (s *serverEnd) challenge(now time.Duration, to socket.Path, size int) {
	if to != s.candidate {
		s.candidate = to
		rand.Read(s.token[:])
	}
	s.nextChallenge = now + challengeInterval
	var body [maxBody]byte
	copy(body[:], s.token[:])
	buffer := buffers.Get().(*[maxPacket]byte)
	defer buffers.Put(buffer)
	s.port.outbox.add(s.lane.seal(buffer[:], now, kindChallenge, body[:size]), to)
}

func (s *serverEnd) release() { s.port.forget(s.lane.id) }
