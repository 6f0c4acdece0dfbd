package actors

import (
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

const maxClientID = 64

var (
	errNoHello      = wire.Malformed("handshake", errors.New("the first frame must be a hello"))
	errSecondHello  = wire.Malformed("handshake", errors.New("the client said hello twice"))
	errLongClientID = wire.Malformed("handshake", fmt.Errorf("a client's id may have %d bytes", maxClientID))
)

// greet checks a hello, and waits until a session has taken the connection, or it is refused or closing.
func (c *connection) greet(hello *wirepb.Hello) error {
	c.handshake.Stop()
	c.place.Heard()
	switch {
	case hello == nil:
		return errNoHello
	case hello.GetVersion() != wire.Version:
		return wire.WrongVersion(hello.GetVersion(), wire.Version)
	case len(hello.GetClientId()) > maxClientID:
		return errLongClientID
	case hello.GetResume() != nil && c.relogin == nil:
		return errSecondResume
	}
	c.dialsAhead = hello.GetDialsAhead()
	c.takesRelogin = hello.GetTakesRelogin() && hello.GetResume() != nil
	a := &attach{
		connection: c, identity: session.Identity{ID: hello.GetResume().GetPlayerId()}, resume: hello.GetResume(),
		clientID: hello.GetClientId(), automatic: hello.GetAutomatic(),
	}
	ticket, err := c.node.checkTicket(hello.GetTicket())
	if err == nil && a.resume == nil {
		a.identity, err = c.login(hello, ticket)
	}
	if err != nil {
		return err
	}
	c.node.send(c.node.directory, a)
	select {
	case <-c.bound:
	case <-c.relogin:
		c.askForLogin()
	case <-c.Closing():
	}
	return nil
}

func (n *Node) newResumeToken(player string) string {
	if n.tickets == nil {
		return rand.Text()
	}
	return n.tickets.ResumeToken(player)
}

// isMadeUp reports whether a resume's token is none of this cluster's.
func (n *Node) isMadeUp(resume *wirepb.Resume) bool {
	return n.tickets != nil && !n.tickets.Made(resume.GetToken(), resume.GetPlayerId())
}
