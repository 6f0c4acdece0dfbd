package actors

import (
	"errors"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

var errSecondResume = wire.Malformed("handshake", errors.New("the hello after a refused resume must be a login"))

// Refuse answers a hello in place of a session, once. It closes the connection, unless
// the cause is a bad resume and the client can log in instead. Any goroutine may call it.
func (c *connection) Refuse(cause *session.Error) {
	if cause.Code == session.BadResume && c.takesRelogin {
		close(c.relogin)
	} else {
		c.Close(cause)
	}
}

// askForLogin starts the handshake again. It runs on the goroutine that reads the stream.
func (c *connection) askForLogin() {
	c.greeted, c.relogin = false, nil
	c.handshake.Reset(c.node.config.Limits.HandshakeTimeout)
	c.place.Await()
	c.Send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Relogin{Relogin: new(wirepb.Relogin)}}))
}
