package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"time"

	"github.com/tactus-go/tactus/internal/typed"
)

const (
	fallbackDelay = 1500 * time.Millisecond
	dialTimeout   = 15 * time.Second
)

// Network gives a client its sockets.
type Network interface {
	ListenUDP() (net.PacketConn, error)
	DialTCP(ctx context.Context, addr string) (net.Conn, error)
}

type systemNetwork struct{}

func (systemNetwork) ListenUDP() (net.PacketConn, error) { return net.ListenUDP("udp", nil) }

func (systemNetwork) DialTCP(ctx context.Context, addr string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", addr)
}

// DialConfig configures Dial. The zero value is ready to use.
type DialConfig struct {
	// Kind is the one transport to use. Empty means QUIC, and WebSocket as well if QUIC has
	// not connected within 1.5 s; or WebSocket alone, for a server under a proxy's path.
	Kind Kind
	// TLS says which servers to trust. Nil trusts any certificate
	// on loopback, and the system's roots elsewhere.
	TLS *tls.Config
	// CertificateHash, a hex SHA-256, trusts that one certificate in place of any chain.
	CertificateHash string
	// Network is nil for the real one.
	Network Network
}

// Dial connects to a server within 15 s. The context bounds only the dialling.
// The client must write first: until then, the server may not know of the Conn.
func Dial(ctx context.Context, addr string, config DialConfig) (Conn, error) {
	kind, err := ParseKind(string(config.Kind))
	if err != nil {
		return nil, err
	}
	d, err := newDialer(addr, config)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	var conn Conn
	switch {
	case d.prefix != "" && kind == QUIC: // it might reach another game on that host
		err = fmt.Errorf("over %s: it cannot ask for the path %s (use websocket, or the server's own host and port)", kind, d.prefix)
	case d.prefix != "":
		conn, err = d.dial(ctx, cmp.Or(kind, WebSocket))
	case kind == "":
		conn, err = d.dialWithFallback(ctx)
	default:
		conn, err = d.dial(ctx, kind)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s %w", d.server, err)
	}
	return conn, nil
}

type dialer struct {
	server  address
	prefix  string
	tls     *tls.Config
	network Network
}

func newDialer(addr string, config DialConfig) (*dialer, error) {
	server, err := parseAddress(addr)
	if err != nil {
		return nil, err
	}
	if server.port == 0 {
		return nil, fmt.Errorf("invalid address %q: a client cannot connect to port 0", addr)
	}
	if typed.IsEveryInterface(server.host) {
		server.host = loopbackIP
	}
	d := &dialer{server: server, prefix: prefixOf(addr), network: config.Network}
	if d.network == nil {
		d.network = systemNetwork{}
	}
	d.tls, err = clientTLS(config, server.host)
	return d, err
}

// connectURL returns the URL of WebSocket or WebTransport.
func (d *dialer) connectURL(scheme string) string {
	u := url.URL{Scheme: scheme, Host: d.server.String()}
	return u.String() + d.prefix + connectPath
}

func (d *dialer) dial(ctx context.Context, kind Kind) (conn Conn, err error) {
	if kind == WebSocket {
		conn, err = d.dialWebSocket(ctx)
	} else {
		conn, err = d.dialUDP(ctx, kind)
	}
	if err == nil {
		return conn, nil
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	return nil, fmt.Errorf("over %s: %w%s", kind, err, advice(kind, err))
}

// dialWithFallback gives QUIC a head start, and returns whichever of it and WebSocket connects first.
func (d *dialer) dialWithFallback(ctx context.Context) (Conn, error) {
	ctx, endRace := context.WithCancel(ctx)
	defer endRace()
	headStart, endHeadStart := context.WithTimeout(ctx, fallbackDelay)
	defer endHeadStart()

	var fallback Conn
	fallbackDone := make(chan error)
	go func() {
		<-headStart.Done()
		err := ctx.Err()
		if err == nil {
			if fallback, err = d.dial(ctx, WebSocket); err == nil {
				endRace()
			}
		}
		fallbackDone <- err
	}()

	conn, err := d.dial(ctx, QUIC)
	decided := err == nil || isUntrusted(err) // TCP would show the same certificate
	if decided {
		endRace()
	}
	endHeadStart()
	switch fallbackErr := <-fallbackDone; {
	case decided:
		if fallback != nil {
			_ = fallback.Close()
		}
		return conn, err
	case fallbackErr == nil:
		return fallback, nil
	case errors.Is(err, fallbackErr): // the caller gave up during the head start
		return nil, err
	default:
		return nil, fmt.Errorf("%w; nor %w", err, fallbackErr)
	}
}
