package transport

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/tactus-go/tactus/internal/certs"
	"github.com/tactus-go/tactus/internal/netsim"
)

const simAddr = "127.0.0.1:4433"

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fixture is a server, and one client's way to it.
type fixture struct {
	t        *testing.T
	server   *Server
	addr     string
	accepted chan Conn
	log      logBuffer
	sim      *netsim.Network // nil on real sockets
	link     *netsim.Link
	network  Network
}

// simulate starts a server on a simulated network, at addr or else simAddr. It runs inside a bubble.
func simulate(t *testing.T, addr string, config ServerConfig) *fixture {
	t.Helper()
	f := &fixture{t: t, sim: netsim.New(1)}
	t.Cleanup(f.sim.Close)
	f.link = f.sim.NewLink(netsim.Faults{})
	f.network = f.link
	var err error
	config.UDP, config.TCP, err = f.sim.Listen(cmp.Or(addr, simAddr))
	must(t, err)
	f.serve(config)
	return f
}

func onLoopback(t *testing.T) *fixture {
	t.Helper()
	udp, tcp, err := Bind("localhost:0")
	must(t, err)
	f := &fixture{t: t, network: systemNetwork{}}
	f.serve(ServerConfig{UDP: udp, TCP: tcp})
	return f
}

func (f *fixture) serve(config ServerConfig) {
	f.t.Helper()
	f.addr = config.UDP.LocalAddr().String()
	f.accepted = make(chan Conn, 1000)
	config.Accept = func(c Conn) { f.accepted <- c }
	config.Log = slog.New(slog.NewTextHandler(&f.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	var err error
	f.server, err = Serve(config)
	must(f.t, err)
	f.t.Cleanup(f.server.Close)
}

func (f *fixture) dial(addr string, config DialConfig) (Conn, error) {
	config.Network = f.network
	return Dial(f.t.Context(), addr, config)
}

// connect returns both ends of a new connection, and leaves it to the caller to close them.
func (f *fixture) connect(addr string, config DialConfig) (client, server Conn) {
	f.t.Helper()
	client, err := f.dial(addr, config)
	must(f.t, err)
	send(f.t, client, "hello")
	server = <-f.accepted
	expect(f.t, server, "hello")
	return client, server
}

func (f *fixture) pair(kind Kind) (client, server Conn) {
	f.t.Helper()
	client, server = f.connect(f.addr, DialConfig{Kind: kind})
	f.t.Cleanup(func() { closeAll(client, server) })
	return client, server
}

// eachKind runs a test for each transport, in a bubble.
func eachKind(t *testing.T, test func(*testing.T, Kind)) {
	t.Helper()
	for _, kind := range allKinds() {
		bubble(t, string(kind), func(t *testing.T) { test(t, kind) })
	}
}

func allKinds() []Kind { return []Kind{QUIC, WebTransport, WebSocket} }

func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func send(t *testing.T, w io.Writer, text string) {
	t.Helper()
	_, err := io.WriteString(w, text)
	must(t, err)
}

func expect(t *testing.T, r io.Reader, want string) {
	t.Helper()
	got := make([]byte, len(want))
	_, err := io.ReadFull(r, got)
	must(t, err)
	if string(got) != want {
		t.Fatalf("read %.40q, want %.40q", got, want)
	}
}

// awaitEnd reads until the stream ends or fails.
func awaitEnd(r io.Reader) { _, _ = io.Copy(io.Discard, r) }

func closeAll(closers ...io.Closer) {
	for _, c := range closers {
		_ = c.Close()
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// wantDuration checks how much virtual time f takes.
func wantDuration(t *testing.T, least, most time.Duration, f func()) {
	t.Helper()
	start := time.Now()
	f()
	if took := time.Since(start); took < least || took > most {
		t.Errorf("took %v, want %v to %v", took, least, most)
	}
}

// production returns a server's TLS settings, and those of a client that trusts it as localhost.
func production(t *testing.T) (server, client *tls.Config) {
	t.Helper()
	development, err := certs.NewDevelopment()
	must(t, err)
	cert, err := development.GetCertificate(nil)
	must(t, err)
	roots := x509.NewCertPool()
	roots.AddCert(cert.Leaf)
	return &tls.Config{Certificates: []tls.Certificate{*cert}}, &tls.Config{RootCAs: roots, ServerName: "localhost"}
}

// beneath returns the transport's own Conn, of one that a server has accepted.
func beneath(conn Conn) Conn {
	c, _ := conn.(admitted)
	return c.Conn
}
