package actors

import (
	"cmp"
	"crypto/rand"

	"github.com/tactus-go/tactus/session"
)

type (
	// finish ends the session of a node that closes.
	finish struct {
		own
		cause *session.Error
		done  func()
	}
	hooksRan struct{ own }
)

// announcer is a session actor's state as regards the game's hooks.
type announcer struct {
	sessionID string // empty unless a start has been announced, and its end has not
	// hooksRunning keeps the player on this node, so that the hooks of its next session follow these.
	hooksRunning int
}

func (a *sessionActor) announceStart() {
	if a.node.hasHooks() {
		a.sessionID = rand.Text()
		a.outlast(a.node.sessionStarted(session.Info{ID: a.sessionID, Player: a.identity}))
	}
}

func (a *sessionActor) announceEnd(cause *session.Error) {
	if channel := a.client.channel.Load(); channel != nil {
		cause = cmp.Or(channel.Cause(), cause) // it may have overflowed while the client was away
	}
	if a.sessionID != "" {
		a.outlast(a.node.sessionEnded(session.Info{ID: a.sessionID, Player: a.identity}, *cause))
		a.sessionID = ""
	}
}

func (a *sessionActor) outlast(hooks <-chan struct{}) {
	a.hooksRunning++
	go func() {
		a.node.awaitHooks(hooks)
		a.node.send(a.client.pid, hooksRan{})
	}()
}

func (a *sessionActor) finish(m *finish) {
	defer m.done()
	a.taken++
	a.endSession(m.cause)
}
