package client_test

import (
	"bufio"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

// The addresses of scripted nodes. Nothing is ever at the last.
const nodeA, nodeB, nodeC, deadNode = "127.0.0.1:4001", "127.0.0.1:4002", "127.0.0.1:4003", "127.0.0.1:4009"

// cluster is scripted nodes on a simulated network, and a diary of their hellos and a client's events.
type cluster struct {
	t       *testing.T
	network *netsim.Network
	config  client.Config
	// silent counts the connections that reached a node, and ended without a hello.
	silent atomic.Int32
	// handshakeTimeout is that of the nodes that are started from now on.
	handshakeTimeout time.Duration

	mu    sync.Mutex
	diary []string
}

func inCluster(t *testing.T, test func(t *testing.T, k *cluster)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		k := &cluster{t: t, network: netsim.New(1)}
		t.Cleanup(k.network.Close)
		k.config = client.Config{Token: "login", Network: k.network.NewLink(netsim.Faults{Latency: 5 * time.Millisecond})}
		test(t, k)
	})
}

func (k *cluster) note(format string, args ...any) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.diary = append(k.diary, fmt.Sprintf(format, args...))
}

func (k *cluster) expect(diary ...string) {
	k.t.Helper()
	k.mu.Lock()
	defer k.mu.Unlock()
	if !slices.Equal(k.diary, diary) {
		k.t.Errorf("got %q, want %q", k.diary, diary)
	}
}

// node starts a node that runs script after each hello, and then only answers pings. Killing it sends nothing over UDP.
func (k *cluster) node(addr string, script func(*guest)) (kill func()) {
	udp, tcp, err := k.network.Listen(addr)
	must(k.t, err)
	accept := func(conn transport.Conn) {
		defer conn.Close()
		g := &guest{Conn: conn, r: bufio.NewReader(conn)}
		if g.hello = g.read().GetHello(); g.hello == nil {
			k.silent.Add(1)
			return
		}
		how := g.hello.GetToken()
		if resume := g.hello.GetResume(); resume != nil {
			how = fmt.Sprint("resume ", resume.GetReceived())
		}
		k.note("%s: %s [%s]", addr, how, g.hello.GetTicket())
		script(g)
		go g.pong()
		_, _ = io.Copy(io.Discard, g.r)
	}
	server, err := transport.Serve(transport.ServerConfig{
		UDP: udp, TCP: tcp, HandshakeTimeout: k.handshakeTimeout, Log: slog.New(slog.DiscardHandler), Accept: accept,
	})
	must(k.t, err)
	k.t.Cleanup(func() { server.Close() })
	return func() { _, _ = udp.Close(), tcp.Close() }
}

func (k *cluster) dial(addr string) *client.Client {
	k.t.Helper()
	c, err := client.Connect(k.t.Context(), addr, k.config)
	must(k.t, err)
	k.t.Cleanup(c.Close)
	c.OnDrop(func(cause *session.Error) { k.note("drop: %s", cause.Code) })
	c.OnReconnect(func(resumed bool) { k.note("back: %t", resumed) })
	return c
}

// frames runs a client's loop for a time, or until the client ends.
func frames(c *client.Client, d time.Duration, frame func()) {
	for end := time.Now().Add(d); time.Now().Before(end) && c.Update() == nil; time.Sleep(time.Millisecond) {
		if frame != nil {
			frame()
		}
	}
}

// guest is a connection, as a scripted node sees it.
type guest struct {
	transport.Conn
	r     *bufio.Reader
	hello *wirepb.Hello
}

// read returns the next control message but a receipt, or nil at the end.
func (g *guest) read() *wirepb.Control {
	for {
		message, err := wire.ReadFrame(g.r, 1000)
		if err != nil {
			return nil
		}
		if control, _ := wire.ParseControl(message[1:]); wire.Kind(message[0]) == wire.KindControl && control.GetReceipt() == nil {
			return control
		}
	}
}

func (g *guest) send(messages ...[]byte) {
	for _, message := range messages {
		_, _ = g.Write(wire.AppendFrame(nil, message))
	}
}

func (g *guest) pong() {
	for g.HasDatagrams() {
		datagram, err := g.ReceiveDatagram()
		if err != nil {
			return
		}
		if wire.Kind(datagram[0]) == wire.KindPing {
			datagram[0] = byte(wire.KindPong)
			_ = g.SendDatagram(datagram)
		}
	}
}

func (g *guest) welcome(nodes ...string) {
	g.send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Welcome{Welcome: &wirepb.Welcome{Version: wire.Version, MaxPacket: 1000, Nodes: nodes}}}))
}

func (g *guest) close(code session.Code) {
	g.send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Close{Close: &wirepb.Cause{Code: string(code), Reason: "It is " + string(code)}}}))
}

func (g *guest) redirect(to string) {
	g.send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Redirect{Redirect: &wirepb.Redirect{Address: "http://" + to, Ticket: []byte("ticket")}}}))
	g.close(session.Moved)
}

func welcomes(g *guest) { g.welcome() }
