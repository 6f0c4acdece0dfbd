package client

import (
	"context"
	"fmt"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

const (
	// maxQueued is how many bytes may wait for the stream before the connection is given up.
	maxQueued        = 32 << 20
	handshakeTimeout = 10 * time.Second
)

// Client is one session with a server.
//
// Update, the declarations, the tables and the inputs belong to one goroutine: the
// game's loop. Any goroutine may call the other methods.
type Client struct {
	link      *link.Link
	transport Transport
	counters  stats.Counters
	welcome   *wirepb.Welcome
	welcomed  chan struct{}
	done      chan struct{}

	// What the connection's goroutines share with the loop.
	mu          sync.Mutex
	view        *view // the latest; nil outside a world
	inbox       inbox
	requests    map[uint32]chan *session.Error
	lastRequest uint32
	snapshots   uint64
	inputs      uint64

	// What belongs to the loop.
	shown    *view // the one that the tables show
	frame    time.Time
	tables   []table
	handlers map[wire.TypeID]packetHandler
	onPacket func(proto.Message)
	sampler  sampler
	onJoin   func(World)
	onLeave  func(*session.Error)
	failure  *session.Error // what Update could not go on from
}

// Dial connects to a server, whose address is a host and port or a URL. The
// context bounds only the connecting. A server's refusal is a [*session.Error].
func Dial(ctx context.Context, addr string, config Config) (*Client, error) {
	kind, err := transport.ParseKind(string(config.Transport))
	if err != nil {
		return nil, fmt.Errorf("client.Config.Transport: %w", err)
	}
	conn, err := transport.Dial(ctx, addr, transport.DialConfig{
		Kind: kind, TLS: config.TLS, CertificateHash: config.CertificateHash, Network: config.Network,
	})
	if err != nil {
		return nil, err
	}
	c := &Client{
		transport: Transport(conn.Kind()),
		welcomed:  make(chan struct{}),
		done:      make(chan struct{}),
		inbox:     inbox{emptied: make(chan struct{}, 1)},
		requests:  map[uint32]chan *session.Error{},
		handlers:  map[wire.TypeID]packetHandler{},
	}
	c.link = link.New(conn, link.Config{MaxFrame: wire.MaxServerFrame, MaxQueued: maxQueued, Counters: &c.counters})
	hello := &wirepb.Hello{Version: wire.Version, Name: wire.Text(config.Name)}
	c.link.Send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Hello{Hello: hello}}))
	go func() {
		defer close(c.done)
		_ = c.link.Run(&receiver{Client: c}) // its cause is Err's
	}()
	if err := c.awaitWelcome(ctx); err != nil {
		c.link.Abort(errClosed)
		<-c.done
		return nil, fmt.Errorf("connect to %s: %w", addr, err)
	}
	return c, nil
}

func (c *Client) awaitWelcome(ctx context.Context) error {
	select {
	case <-c.welcomed:
		return nil
	case <-c.link.Closing():
		return c.link.Cause()
	case <-time.After(handshakeTimeout):
		return &session.Error{Code: session.Timeout, Reason: "The server did not answer the handshake"}
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

var errClosed = &session.Error{Code: session.Closed, Reason: "The client closed the connection"}

// Close ends the session after the packets sent so far. It waits a few seconds at most.
func (c *Client) Close() {
	c.link.Close(errClosed)
	<-c.done
}

// Done is closed when the session has ended.
func (c *Client) Done() <-chan struct{} { return c.link.Closing() }

// Err returns why the session ended, as a [*session.Error], or nil while it lasts.
func (c *Client) Err() error {
	if cause := c.link.Cause(); cause != nil {
		return cause
	}
	return nil
}

// Identity returns who the server takes the player to be.
func (c *Client) Identity() session.Identity {
	return session.Identity{ID: c.welcome.GetPlayerId(), Name: c.welcome.GetName()}
}

// Transport returns the transport in use.
func (c *Client) Transport() Transport { return c.transport }

// Stats is a client's figures. Totals count from Dial.
type Stats struct {
	// RTT is the smoothed round-trip time, or zero before it is first measured.
	RTT time.Duration
	// Bytes are counted above the transport: stream and datagrams together.
	BytesSent, BytesReceived uint64
	// Snapshots counts the ticks for which one arrived, and Inputs those sent.
	Snapshots, Inputs uint64
	// PendingInputs is how many of the inputs sent to this world it has yet to apply.
	PendingInputs uint64
	// Tick is the newest snapshot's, and LastSnapshot when it arrived. They are zero outside a world.
	Tick         uint64
	LastSnapshot time.Time
}

// Stats returns the client's figures now.
func (c *Client) Stats() Stats {
	s := Stats{RTT: c.link.RTT(), BytesSent: c.counters.BytesSent.Load(), BytesReceived: c.counters.BytesReceived.Load()}
	c.mu.Lock()
	defer c.mu.Unlock()
	s.Snapshots, s.Inputs = c.snapshots, c.inputs
	if c.view != nil {
		s.Tick, s.LastSnapshot = c.view.Tick, c.view.clock.arrived
		s.PendingInputs = c.view.reporter.last - min(c.view.reporter.last, c.view.Input)
	}
	return s
}

// as converts a message that is known to be a T.
func as[T proto.Message](m proto.Message) T {
	return m.(T)
}

func newMessage[T proto.Message]() T {
	var zero T
	return as[T](zero.ProtoReflect().New().Interface())
}

func clone[T proto.Message](m T) T { return as[T](proto.Clone(m)) }
