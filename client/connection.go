package client

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-go/tactus/internal/lane"
	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

const (
	// maxQueued is how many bytes of reliable packets may wait for the server.
	maxQueued = 32 << 20
	// handshakeTimeout is how long the server has for its welcome, besides the time that it asks for.
	handshakeTimeout = 10 * time.Second
	maxWait          = 24 * time.Hour
	// maxSilence is how long the server may send nothing before the client connects again.
	maxSilence = 3 * time.Second
)

var (
	errNoWelcome   = wire.Malformed("handshake", errors.New("the server's first control message must be a welcome"))
	errNoResume    = wire.Malformed("handshake", errors.New("the server asked for a login, and no resume was waiting"))
	errBacklog     = &session.Error{Code: session.OverLimit, Reason: "Too much is waiting to be sent"}
	errTooManyHops = errors.New("too many redirects in a row")
	errNewSession  = &session.Error{Code: session.Lost, Reason: "The session was lost, and a new one has begun"}
)

// connection is one link to the server.
type connection struct {
	*link.Link
	client    *Client
	node      transport.Node
	peer      net.Addr
	transport Transport
	opened    time.Time
	// These two may change until the welcome.
	channel  *link.ClientChannel
	resuming bool

	overdue   *time.Timer // for the welcome
	onRelogin func()
	welcomed  chan struct{}
	seated    bool // valid once welcomed

	approaches chan string // addresses

	laneWork sync.WaitGroup
	finished chan struct{}
	redirect *lead            // valid once finished
	listed   []transport.Node // likewise
	// moving is set from a redirect on, unless following it fails.
	moving atomic.Bool

	newestUnreliable uint64 // guarded by the client's lock
}

// greet starts a session on a new connection or resumes the client's, and waits for the server's welcome.
// While it waits, onRelogin is called if a login takes the place of the resume. With an error, the connection has finished.
func (c *Client) greet(ctx context.Context, a *attempt, resume bool, onRelogin func()) (*connection, error) {
	r := &connection{
		client: c, node: a.node, peer: a.conn.RemoteAddr(), transport: Transport(a.conn.Kind()), resuming: resume, onRelogin: onRelogin, opened: time.Now(),
		overdue: time.NewTimer(handshakeTimeout), welcomed: make(chan struct{}), approaches: make(chan string), finished: make(chan struct{}),
	}
	r.Link = link.New(a.conn, link.Config{
		MaxFrame: wire.MaxServerFrame, MaxQueued: 2 * maxQueued, MaxSilence: maxSilence, Counters: &c.counters, OnBeat: r.onBeat,
	})
	r.sayHello(a.ticket)
	go func() {
		defer close(r.finished)
		_ = r.Run(r) // its cause is the link's
		r.laneWork.Wait()
	}()
	err := r.awaitWelcome(ctx)
	if err != nil {
		r.Abort(link.ErrLost)
		<-r.finished
	}
	return r, err
}

func (r *connection) sayHello(ticket []byte) {
	hello := &wirepb.Hello{Version: wire.Version, Ticket: ticket, Features: []string{wire.FeatureApproach}}
	c := r.client
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.config.NoLane {
		hello.Features = append(hello.Features, lane.FeatureGCM)
	}
	if r.resuming {
		r.channel = c.channel
		hello.Resume = &wirepb.Resume{PlayerId: c.welcome.GetPlayerId(), Token: c.welcome.GetResumeToken(), Received: c.channel.Received()}
	} else {
		r.channel = link.NewClientChannel(maxQueued)
		hello.Name, hello.Token, hello.GuestKey = wire.Text(c.config.Name), wire.Text(c.config.Token), wire.Text(c.config.GuestKey)
		hello.ClientId, hello.Automatic, hello.GameVersion = c.id, c.welcome != nil, wire.Text(c.config.GameVersion)
	}
	r.Send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Hello{Hello: hello}}))
}

func (r *connection) onBeat() {
	if isClosed(r.welcomed) {
		r.channel.Report()
	}
}

func (r *connection) awaitWelcome(ctx context.Context) error {
	select {
	case <-r.welcomed:
		return nil
	case <-r.Closing():
		if isClosed(r.welcomed) {
			return nil
		}
		return r.Cause()
	case <-r.overdue.C:
		return &session.Error{Code: session.Timeout, Reason: "The server did not answer the handshake"}
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (r *connection) takeWait(wait *wirepb.Wait) {
	asked := time.Duration(min(wait.GetMilliseconds(), uint64(maxWait.Milliseconds()))) * time.Millisecond
	r.overdue.Reset(asked + handshakeTimeout)
}

func (r *connection) takeRelogin() error {
	if !r.resuming || isClosed(r.welcomed) {
		return errNoResume
	}
	r.resuming = false
	r.onRelogin() // it ends a client that does not reconnect
	if r.client.Err() == nil {
		r.overdue.Reset(handshakeTimeout)
		r.sayHello(nil)
	}
	return nil
}

func (r *connection) takeWelcome(welcome *wirepb.Welcome) error {
	if welcome == nil {
		return errNoWelcome
	}
	if welcome.GetVersion() != wire.Version {
		return wire.WrongVersion(wire.Version, welcome.GetVersion())
	}
	if err := r.channel.Attach(r.Link, welcome); err != nil {
		return err
	}
	if err := r.takeLane(welcome); err != nil {
		return err
	}
	r.Ping()
	r.listed = listedBy(r.node, welcome.GetNodes())

	c := r.client
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.connection != nil && !c.connection.moving.Load() {
		c.noteReconnect(r.resuming, welcome.GetSeated())
	}
	if !r.resuming {
		c.joins.wanted = welcome.GetSeated()
	}
	c.connection, c.channel, c.welcome, r.seated = r, r.channel, welcome, welcome.GetSeated()
	close(r.welcomed)
	return nil
}

// takeRedirect hangs up, without waiting for the close that follows.
func (r *connection) takeRedirect(redirect *wirepb.Redirect) error {
	node, err := r.node.Refer(redirect.GetAddress())
	if err != nil {
		return &session.Error{Code: session.ProtocolError, Reason: "The server's redirect cannot be followed: " + err.Error()}
	}
	r.redirect = &lead{node: node, ticket: redirect.GetTicket(), kind: transport.Kind(r.transport)}
	r.moving.Store(true)
	r.Abort(link.ErrLost) // any other code would end the session
	return nil
}

// noteReconnect tells the game, and lets go of what belonged to a lost session. The caller holds the lock.
func (c *Client) noteReconnect(resumed, seated bool) {
	c.inbox.add(event{notice: func() {
		if c.onReconnect != nil {
			c.onReconnect(resumed)
		}
	}})
	if resumed {
		return
	}
	c.failRequests()
	if !seated {
		c.takeLeft(errNewSession)
	}
}
