package actors

import (
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/session"
)

// maxFrames is how many of a client's frames may be read but not completed.
// Beyond it the stream is not read, and the transport slows the client.
const maxFrames = 32

var errOverflow = &session.Error{Code: session.Overflow, Reason: "Connection too slow: too much was waiting to be sent"}

// client is a session actor, seen from outside. There is one for each player,
// and it lasts across that player's connections and logins.
type client struct {
	id      string
	pid     *actor.PID
	credits chan struct{}                // holds one for each frame that has not completed
	channel atomic.Pointer[link.Channel] // of the present session; nil between sessions

	given int // how many connections and seats the directory has sent it; belongs to the directory
}

// Send sends a reliable message in the present session, if there is one.
func (c *client) Send(message []byte) { c.sendOn(c.channel.Load(), message) }

// sendOn sends a reliable message, unless its session has ended. A message that does not fit ends the session.
func (c *client) sendOn(channel *link.Channel, message []byte) {
	if channel != nil && !channel.Send(message) {
		channel.End(errOverflow)
	}
}
