package actors

import (
	"crypto/subtle"
	"net/netip"
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

// maxFarewells is how many tokens of a player's ended sessions are remembered.
const maxFarewells = 16

var (
	errReplaced  = &session.Error{Code: session.Replaced, Reason: "You logged in somewhere else"}
	errBadResume = &session.Error{Code: session.BadResume, Reason: "The session cannot be resumed: its token is unknown, used or expired"}
	errNoReturn  = &session.Error{Code: session.Lost, Reason: "Connection lost"}
)

type (
	// attach brings a connection, by way of the directory. Without resume it starts a new session.
	attach struct {
		own
		connection *connection
		identity   session.Identity
		resume     *wirepb.Resume
		clientID   string
		automatic  bool // the player did not ask for this login
	}
	// kick ends the session for a world.
	kick struct {
		own
		cause *session.Error
	}
	expired struct {
		own
		absence int
		since   time.Time
	}
	// depart waits in line, and then gives up the seat of a session that has ended.
	depart struct{ cause *session.Error }
	// farewell is why a session ended, for a client that missed it and would otherwise log in again.
	farewell struct {
		token string
		cause *session.Error
	}
)

// attachment is a session actor's state as regards connections.
type attachment struct {
	connection *connection // nil while away
	newest     uint64      // the number of the last connection that it took
	// tokens resume the session. The one before the last stays good until the client shows that it has the last.
	tokens    []string
	farewells []farewell
	clientID  string       // of the client that logged in
	network   netip.Prefix // of the last connection
	bar       *bar

	expiry     *time.Timer // runs while the player may yet come back
	absences   int
	departures int // waiting in line
}

func (a *sessionActor) attach(m *attach) {
	a.taken++
	if refusal := a.check(m); refusal != nil {
		m.connection.Refuse(refusal)
		return
	}
	channel, token := a.client.channel.Load(), a.node.newResumeToken(a.client.id)
	if m.resume == nil {
		a.endSession(errReplaced)
		a.identity, channel = m.identity, link.NewChannel(a.node.config.Limits.MaxQueuedBytes)
	}
	err := channel.Attach(m.connection.Link, m.resume.GetReceived(), func(received uint64) {
		m.connection.Send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Welcome{Welcome: &wirepb.Welcome{
			Version: wire.Version, PlayerId: a.identity.ID, Name: a.identity.Name, MaxPacket: uint32(a.node.config.Limits.MaxPacket),
			ResumeToken: token, Received: received, Seated: a.seated(), Nodes: a.node.otherNodes(), Window: uint32(a.node.window()),
		}}}))
	})
	if err != nil {
		m.connection.Refuse(errBadResume)
		return
	}
	if m.resume == nil {
		a.client.channel.Store(channel)
		a.tokens, a.clientID = []string{token}, m.clientID
		a.liftBar()
		a.announceStart()
	} else {
		a.tokens = []string{m.resume.GetToken(), token}
	}
	a.bind(m.connection, channel)
}

// check returns why a connection cannot have the session, or nil.
func (a *sessionActor) check(m *attach) *session.Error {
	presented := func(token string) bool {
		return subtle.ConstantTimeCompare([]byte(token), []byte(m.resume.GetToken())) == 1
	}
	for _, f := range a.farewells {
		if presented(f.token) {
			return f.cause
		}
	}
	switch {
	case m.resume != nil && !slices.ContainsFunc(a.tokens, presented):
		return errBadResume
	case m.resume == nil && a.bar.refuses(m):
		return a.bar.cause
	case m.resume == nil && m.automatic && len(a.tokens) > 0 && m.clientID != a.clientID:
		return errReplaced
	case m.connection.number < a.newest: // a slow login, or an attempt that its client gave up on
		return errReplaced
	default:
		return nil
	}
}

func (a *sessionActor) bind(c *connection, channel *link.Channel) {
	if a.connection != nil {
		a.connection.Close(errReplaced)
	}
	a.stopWaiting()
	a.connection, a.newest, a.network = c, c.number, c.place.Network(c.addr)
	c.binding.Store(&binding{client: a.client, channel: channel})
	close(c.bound)
	c.Ping()
	if a.expected != nil {
		a.stopExpecting()
	}
	if cause := c.Cause(); cause != nil { // it closed too early to tell anyone
		a.disconnected(&disconnected{connection: c, cause: cause})
	}
}

func (a *sessionActor) welcomed(m *welcomed) {
	if m.connection == a.connection {
		a.tokens = a.tokens[len(a.tokens)-1:]
	}
}

func (a *sessionActor) disconnected(m *disconnected) {
	if m.connection != a.connection {
		return
	}
	a.connection = nil
	if m.cause.Code == session.Overflow { // only the seat is kept
		a.announceEnd(m.cause)
	}
	switch code, limits := m.cause.Code, &a.node.config.Limits; {
	case code != session.Lost && code != session.Overflow, limits.ResumeTimeout < 0:
		a.end(m.cause)
	case a.node.away.Load() >= int64(limits.MaxAway):
		a.node.counters.Drop(stats.AwayFull, 1)
		a.end(m.cause)
	default:
		a.awaitReturn()
	}
}

func (a *sessionActor) awaitReturn() {
	a.stopWaiting()
	a.absences++
	a.node.away.Add(1)
	message := &expired{absence: a.absences, since: time.Now()}
	a.expiry = time.AfterFunc(a.node.config.Limits.ResumeTimeout, func() { a.node.send(a.client.pid, message) })
}

func (a *sessionActor) stopWaiting() {
	if a.expiry != nil {
		a.expiry.Stop()
		a.expiry = nil
		a.node.away.Add(-1)
	}
}

func (a *sessionActor) expired(m *expired) {
	if a.expiry == nil || m.absence != a.absences {
		return
	}
	if more := a.node.counters.Reprieve(m.since, a.node.config.Limits.ResumeTimeout); more > 0 {
		a.expiry.Reset(more)
	} else {
		a.end(errNoReturn)
	}
}

// end ends the session, and gives up the seat after the frames that came before.
func (a *sessionActor) end(cause *session.Error) {
	if limits := &a.node.config.Limits; cause.Code == session.Kicked && a.bar == nil && a.node.barred.Load() < int64(limits.MaxAway) {
		a.setBar(cause, limits.ResumeTimeout)
	}
	a.endSession(cause)
	a.stopWaiting()
	a.depart(cause)
}

func (a *sessionActor) depart(cause *session.Error) {
	a.departures++
	a.waiting.push(&depart{cause})
}

func (a *sessionActor) endSession(cause *session.Error) {
	a.announceEnd(cause)
	if channel := a.client.channel.Swap(nil); channel != nil {
		channel.End(cause)
	}
	if a.connection != nil {
		a.connection.Close(cause) // the channel may be detached from it
	}
	if cause.Code == session.Kicked || cause.Code == session.Replaced {
		for _, token := range a.tokens {
			a.farewells = append(a.farewells, farewell{token, cause})
		}
		a.farewells = a.farewells[max(0, len(a.farewells)-maxFarewells):]
	}
	a.connection, a.tokens = nil, nil
}
