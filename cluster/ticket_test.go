//go:build unix

package cluster_test

import (
	"bufio"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

// issuer is as much of a member as it takes to make tickets.
type issuer struct {
	mesh.Membership
	secret []byte
}

func (issuer) ID() string       { return "issuer" }
func (i issuer) Secret() []byte { return i.secret }

func (b *testbed) etcdClient() *clientv3.Client {
	etcd, err := clientv3.NewFromURL(b.etcd)
	must(b.t, err)
	b.t.Cleanup(func() { _ = etcd.Close() })
	return etcd
}

// present says hello with a ticket, and returns the node's refusal, or nil for a welcome.
func (n *node) present(ticket []byte) *session.Error {
	conn, err := transport.Dial(n.t.Context(), n.addr, transport.DialConfig{})
	must(n.t, err)
	defer conn.Close()
	hello := &wirepb.Hello{Version: wire.Version, Ticket: ticket}
	_, err = conn.Write(wire.AppendFrame(nil, wire.Control(&wirepb.Control{Message: &wirepb.Control_Hello{Hello: hello}})))
	must(n.t, err)
	for reader := bufio.NewReader(conn); ; {
		frame, err := wire.ReadFrame(reader, wire.MaxServerFrame)
		must(n.t, err)
		if wire.Kind(frame[0]) == wire.KindControl {
			answer, err := wire.ParseControl(frame[1:])
			if must(n.t, err); answer.GetWelcome() != nil {
				return nil
			}
			return wire.Error(answer.GetClose())
		}
	}
}

func TestAForgedOrExpiredTicketIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	b := newTestbed(t)
	n := b.start()
	found, err := b.etcdClient().Get(t.Context(), "/"+b.name+"/secret")
	must(t, err)
	issue := func(secret []byte, node string, age time.Duration) []byte {
		tickets, err := mesh.NewTickets(issuer{secret: secret})
		must(t, err)
		return tickets.Issue(&meshpb.Ticket{Node: node}, time.Now().Add(-age))
	}
	secret, id := found.Kvs[0].Value, n.id()
	altered := issue(secret, id, 0)
	altered[len(altered)/2] ^= 1
	for _, c := range []struct {
		ticket []byte
		want   string
	}{
		{[]byte("made up"), "The ticket was not issued by this cluster"},
		{altered, "The ticket was not issued by this cluster"},
		{issue(make([]byte, len(secret)), id, 0), "The ticket was not issued by this cluster"},
		{issue(secret, id, mesh.TicketLife+time.Second), "The ticket has expired"},
		{issue(secret, "another", -patience), "The ticket is for another node"},
	} {
		if got := n.present(c.ticket); got == nil || got.Code != session.BadTicket || got.Reason != c.want {
			t.Errorf("got %v, want %q", got, c.want)
		}
	}
	if got := n.present(issue(secret, id, 0)); got != nil {
		t.Errorf("a good ticket got %v", got)
	}
}
