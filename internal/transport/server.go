package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/tactus-go/tactus/internal/certs"
	"github.com/tactus-go/tactus/internal/socket"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/typed"
	"github.com/tactus-go/tactus/session"
)

const (
	defaultHandshakeTimeout = 10 * time.Second
	requestGrace            = 5 * time.Second
)

// ServerConfig configures Serve. Only UDP and Accept are required.
type ServerConfig struct {
	// UDP carries QUIC and WebTransport. TCP, if not nil, carries HTTP and WebSocket.
	// Server.Close closes both. If Serve fails, they remain the caller's.
	UDP net.PacketConn
	TCP net.Listener
	// Exclusive says that no other process can be serving UDP's address, as after Bind.
	Exclusive bool

	// TLS, or else the PEM files, give the certificate. With neither, the server is
	// in development and makes its own. An empty KeyFile means that CertFile holds the key.
	TLS               *tls.Config
	CertFile, KeyFile string

	// Origins lists other origins whose pages may connect:
	// "https://game.example", "https://*.example.com" or "*".
	Origins []string
	// InsecurePlainHTTP serves plain HTTP and ws:// to loopback and TrustedProxies, or with none of those to any peer.
	InsecurePlainHTTP bool
	// Handler serves every path that is not under /tactus/. Nil answers 404.
	Handler http.Handler

	// HandshakeTimeout bounds each step on a peer's way to a Conn. The default is 10 s.
	HandshakeTimeout time.Duration
	// Limits gives those on connections, and the rates that bound a WebSocket's own framing.
	Limits session.Limits
	// TrustedProxies lists the addresses and networks whose X-Forwarded-For is believed.
	TrustedProxies []string
	// Counters, if not nil, counts the refusals.
	Counters *stats.Counters
	// Log defaults to slog.Default().
	Log *slog.Logger

	// Accept is called once for each connection, on a goroutine that it may keep until
	// the Conn fails. The Conn outlives the call, and must be closed. Over QUIC and
	// WebTransport, the call comes when the client has written its first byte.
	// The callee must heed the Conn's [Pass].
	Accept func(Conn)
}

func (c *ServerConfig) validate() error {
	switch {
	case c.UDP == nil:
		return errors.New("ServerConfig.UDP is nil")
	case c.Accept == nil:
		return errors.New("ServerConfig.Accept is nil")
	case c.HandshakeTimeout < 0:
		return errors.New("Config.HandshakeTimeout is negative")
	default:
		return nil
	}
}

// Server accepts connections on every transport.
type Server struct {
	config      ServerConfig
	development *certs.Development // nil in production
	origins     originPolicy
	gate        *gate
	udp         *udpServer
	tcp         net.Listener  // nil if config.TCP is
	http        *http.Server  // likewise
	poller      socket.Poller // of the WebSockets
	open        openSet
	goroutines  sync.WaitGroup

	untrustedProxy sync.Once // logs the first

	mu      sync.Mutex
	stopped bool
}

// Serve starts a server on the given sockets, and returns at once.
func Serve(config ServerConfig) (*Server, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	config.HandshakeTimeout = cmp.Or(config.HandshakeTimeout, defaultHandshakeTimeout)
	config.Log = cmp.Or(config.Log, slog.Default())
	config.Counters = cmp.Or(config.Counters, new(stats.Counters))
	proxies, err := parseNetworks(config.TrustedProxies)
	if err != nil {
		return nil, err
	}
	tlsConfig, development, err := serverTLS(&config)
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, development: development, gate: newGate(config.Limits, proxies, config.Counters)}
	if s.origins, err = newOriginPolicy(config.Origins, development != nil); err != nil {
		return nil, err
	}
	if s.udp, err = serveUDP(s, tlsConfig); err != nil {
		return nil, err
	}
	if config.TCP != nil {
		s.tcp, s.http = serveTCP(s, tlsConfig)
	}
	return s, nil
}

// URL returns what to open in a browser on this machine. Dial accepts it too.
func (s *Server) URL() string {
	host, port := splitHost(s.config.UDP.LocalAddr().String())
	if typed.IsEveryInterface(host) {
		host = loopbackIP
	}
	if s.development != nil && isLoopback(host) {
		return "http://" + net.JoinHostPort(host, port)
	}
	return "https://" + net.JoinHostPort(host, port)
}

// CertificateHash returns the hex SHA-256 of the current development certificate, or "" in production.
func (s *Server) CertificateHash() string {
	if s.development == nil {
		return ""
	}
	return s.development.Hash()
}

// StopAccepting refuses new connections, and those still in their handshake. Established Conns go on.
func (s *Server) StopAccepting() {
	s.mu.Lock()
	s.stopped = true
	s.mu.Unlock()
	if s.tcp != nil {
		_ = s.tcp.Close()
	}
}

// FinishRequests waits up to 5 s for the HTTP requests in progress. StopAccepting must come first.
func (s *Server) FinishRequests() {
	if s.http != nil {
		ctx, cancel := context.WithTimeout(context.Background(), requestGrace)
		defer cancel()
		_ = s.http.Shutdown(ctx) // Close cuts off what is left
	}
}

// Close closes every connection and both sockets. It waits for the server's goroutines,
// calls of Accept among them, but not for calls of Handler. It may be called many times.
func (s *Server) Close() {
	s.StopAccepting()
	s.open.closeAll()
	s.udp.close()
	s.goroutines.Wait()
}

func (s *Server) accepting() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.stopped
}

// admit hands a connection to the layer above, unless the server has stopped accepting.
func (s *Server) admit(c admitted) {
	c.pass.accept()
	s.mu.Lock()
	stopped := s.stopped
	if !stopped {
		s.goroutines.Go(func() { s.config.Accept(c) })
	}
	s.mu.Unlock()
	if stopped {
		_ = c.Close()
	}
}
