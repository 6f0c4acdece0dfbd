package clustersim

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

// client is one device of a player. It follows docs/protocol.md, as far as the stream goes.
type client struct {
	s        *simulation
	id       string
	device   string
	conn     *conn // nil between attempts
	welcomed bool
	heard    time.Time // from its node
	ended    bool
	loggedIn bool // so its next login is automatic
	*clientSession
}

// clientSession is nil until a login is welcomed.
type clientSession struct {
	token               string
	confirmed, received uint64
	unconfirmed         []event.Frame
	requests            map[uint32]*request // that have no reply
	world               post.Address        // of its view
	joining             bool
	lastHandled         int
	kickedAfter         int // the last request of the run by then
}

// request is numbered among all those of the run.
type request struct {
	number           int
	player           string
	session          *clientSession
	sent             time.Time
	isJoin, isPacket bool
	toService        bool
	handled          bool
}

func (s *simulation) newClient(id string) *client {
	c := &client{s: s, id: id, device: s.now.String()}
	s.after(s.upTo(time.Second), c.act)
	return c
}

// loginAgain leaves the old device playing, until it hears that it has been replaced.
func (s *simulation) loginAgain(player int) {
	old := s.clients[player]
	s.clients[player] = s.newClient(old.id)
	s.after(5*time.Second, old.end)
}

func (c *client) end() {
	c.loseLink()
	c.ended = true
}

// act is the client's frame loop.
func (c *client) act() {
	s := c.s
	if c.ended {
		return
	}
	pause := s.upTo(time.Second)
	if s.resting {
		pause += 2 * time.Second
	}
	s.after(pause, c.act)
	if c.conn != nil && c.welcomed && !c.conn.node.dead && !c.conn.node.paused {
		c.heard = s.now // by its pings
	}
	switch {
	case c.conn == nil:
		c.dial(pick(s, s.machines).url, nil)
	case s.now.Sub(c.heard) > 8*time.Second || c.conn.node.dead && s.chance(0.5):
		c.loseLink()
	case c.welcomed:
		c.conn.receipt(c.received)
		c.play()
	}
}

func (c *client) play() {
	s := c.s
	if c.world == (post.Address{}) && !c.joining {
		c.joining = true
		r := c.newRequest(&request{isJoin: true})
		c.send(event.Frame{Control: &wirepb.Control{Message: &wirepb.Control_Join{Join: &wirepb.Join{Request: r, Kind: "town"}}}})
	}
	for !s.resting && len(c.requests) < 40 && s.chance(0.55) {
		switch choice := s.random.IntN(40); {
		case choice == 0:
			c.send(event.Frame{Control: &wirepb.Control{Message: &wirepb.Control_Leave{Leave: &wirepb.Leave{Request: c.newRequest(new(request))}}}})
		case choice < 5:
			r := c.newRequest(&request{isPacket: true, toService: true})
			c.sendPacket(r, &testpb.Item{Name: pick(s, wallets[:2]).Key, Weight: int64(r)})
		default:
			r := c.newRequest(&request{isPacket: true})
			c.sendPacket(r, &testpb.Command{Name: map[int]string{5: "travel", 6: "travel", 7: "travel", 8: "pay", 9: "pay", 10: "pay", 11: "pay"}[choice], Target: r})
		}
	}
}

func (c *client) newRequest(r *request) uint32 {
	s := c.s
	s.requests = append(s.requests, r)
	r.number, r.player, r.session, r.sent = len(s.requests), c.id, c.clientSession, s.now
	c.requests[uint32(r.number)] = r
	return uint32(r.number)
}

func (c *client) sendPacket(request uint32, m proto.Message) {
	c.send(event.Frame{Request: request, Packet: wire.Packet{Type: wire.TypeOf(proto.MessageName(m)), Payload: post.Pack(m).GetValue(), Request: true}})
}

func (c *client) send(f event.Frame) {
	c.unconfirmed = append(c.unconfirmed, f)
	c.conn.frame(f)
}

func (c *client) dial(url string, ticket []byte) {
	s := c.s
	n := s.machines[slices.IndexFunc(s.machines, func(m *machine) bool { return m.url == url })].node
	if n.dead || n.hungUp {
		return
	}
	c.conn, c.welcomed, c.heard = &conn{node: n, client: c, number: n.Opened.Add(1)}, false, s.now
	n.conns = append(n.conns, c.conn)
	a := &event.Attach{Identity: session.Identity{ID: c.id}, ClientID: c.device, Automatic: c.loggedIn}
	if c.clientSession != nil {
		a.Resume = &wirepb.Resume{PlayerId: c.id, Token: c.token, Received: c.received}
	}
	c.conn.hello(a, ticket)
}

// loseLink loses what is on its way. The node notices at once, or much later.
func (c *client) loseLink() {
	if old := c.conn; old != nil {
		old.broken, c.conn = true, nil
		old.node.after(c.s.upTo(pick(c.s, []time.Duration{0, 8 * time.Second})), func() { old.Close(link.ErrLost) })
	}
}

func (c *client) receive(from *conn, m *wirepb.Control) {
	c.s.note(c.id, "from %s: %s", from.node.id, describe(c.s, m))
	switch {
	case m.GetWelcome() != nil:
		c.welcome(m.GetWelcome())
	case m.GetReceipt() != nil:
		c.confirm(m.GetReceipt().GetReceived())
	case m.GetRedirect() != nil:
		from.broken, c.conn = true, nil
		c.dial(m.GetRedirect().GetAddress(), m.GetRedirect().GetTicket())
	case m.GetClose() != nil:
		from.broken, c.conn = true, nil
		c.closed(session.Code(m.GetClose().GetCode()))
	default:
		c.received++
		c.takeNumbered(m)
	}
}

func (c *client) welcome(w *wirepb.Welcome) {
	if c.clientSession == nil {
		c.clientSession = &clientSession{requests: map[uint32]*request{}}
	}
	c.welcomed, c.loggedIn, c.token = true, true, w.GetResumeToken()
	c.confirm(w.GetReceived())
	for _, f := range c.unconfirmed {
		c.conn.frame(f)
	}
}

func (c *client) confirm(count uint64) {
	if count < c.confirmed || count > c.confirmed+uint64(len(c.unconfirmed)) {
		c.s.fail([]string{c.id}, "%s is told of %d frames, after %d", c.id, count, c.confirmed)
		return
	}
	c.confirmed, c.unconfirmed = count, c.unconfirmed[count-c.confirmed:]
}

func (c *client) closed(code session.Code) {
	s := c.s
	switch code {
	case session.BadResume, session.Overflow:
		if s.gentle && !s.resting && s.counts["kicks"]+s.counts["second logins"] == 0 {
			s.fail([]string{c.id}, "%s has lost its session", c.id)
		}
		c.clientSession = nil
	case session.Kicked, session.Replaced:
		c.ended = true
		if i := slices.Index(s.clients, c); i >= 0 {
			s.clients[i] = s.newClient(c.id)
		}
	}
}

func (c *client) takeNumbered(m *wirepb.Control) {
	switch {
	case m.GetView() != nil:
		c.world = post.Address{Kind: m.GetView().GetKind(), Key: m.GetView().GetKey()}
	case m.GetLeft() != nil:
		c.world = post.Address{}
	case m.GetApproach() != nil:
		c.send(event.Frame{Control: &wirepb.Control{Message: &wirepb.Control_Approached{Approached: new(wirepb.Approached)}}})
	case m.GetReply() != nil:
		number := m.GetReply().GetRequest()
		r := c.requests[number]
		delete(c.requests, number)
		switch {
		case r == nil:
			c.s.fail([]string{c.id}, "%s has a second reply to request %d", c.id, number)
		case r.isJoin:
			c.joining = false
		case r.isPacket && !r.handled && m.GetReply().GetError() == nil:
			c.s.fail([]string{c.id}, "request %d of %s has succeeded without being handled", number, c.id)
		}
	}
}
