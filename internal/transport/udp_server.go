package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"
)

// acceptors is how many goroutines wait for connections. quic-go queues only 32 and refuses the
// next, which a burst of clients reaches before a lone goroutine is scheduled. Each one adds a place.
const acceptors = 256

var errNotAccepting = errors.New("the server is not accepting connections")

// udpServer serves raw QUIC and WebTransport on one socket, told apart by ALPN.
type udpServer struct {
	server       *Server
	transport    *quic.Transport
	listener     *quic.Listener
	webTransport *webtransport.Server
	acceptors    sync.WaitGroup
	logFailure   sync.Once
}

func serveUDP(s *Server, tlsConfig *tls.Config) (*udpServer, error) {
	u := &udpServer{server: s, webTransport: newWebTransportServer(s)}
	u.transport = &quic.Transport{
		Conn: s.config.UDP, StatelessResetKey: resetKey(&s.config, tlsConfig), ConnContext: u.screen,
		VerifySourceAddress: func(from net.Addr) bool { return s.gate.needsProof(ipOf(from)) },
	}

	config := quicConfig()
	config.HandshakeIdleTimeout = s.config.HandshakeTimeout / 2 // quic-go allows the whole handshake twice this
	var err error
	u.listener, err = u.transport.Listen(withProtocols(tlsConfig, alpnTactus, http3.NextProtoH3), config)
	if err != nil {
		return nil, fmt.Errorf("serve QUIC on %s: %w", s.config.UDP.LocalAddr(), err)
	}
	for range acceptors {
		u.acceptors.Go(u.acceptAll)
	}
	return u, nil
}

// screen runs before each handshake. Its error refuses the client at once,
// where a closed listener would leave it to time out.
func (u *udpServer) screen(ctx context.Context, client *quic.ClientInfo) (context.Context, error) {
	if !u.server.accepting() {
		return nil, errNotAccepting
	}
	var from netip.Addr
	if client.AddrVerified {
		from = ipOf(client.RemoteAddr)
	}
	pass := u.server.gate.enter(from)
	if pass == nil {
		return nil, errNotAccepting
	}
	context.AfterFunc(ctx, pass.release)
	return context.WithValue(ctx, passKey{}, pass), nil
}

type passKey struct{}

func passOfQUIC(conn *quic.Conn) *Pass {
	pass, _ := conn.Context().Value(passKey{}).(*Pass)
	return pass
}

func (u *udpServer) acceptAll() {
	for {
		conn, err := u.listener.Accept(context.Background())
		if err != nil {
			if u.server.accepting() {
				u.logFailure.Do(func() { u.server.config.Log.Error("the UDP socket failed", "error", err) })
			}
			return
		}
		closer := quicCloser{conn}
		if u.server.open.add(closer) {
			context.AfterFunc(conn.Context(), func() { u.server.open.remove(closer) })
			passOfQUIC(conn).closeIfDisplaced(closer)
			u.server.goroutines.Go(func() { u.serve(conn) })
		}
	}
}

func (u *udpServer) serve(conn *quic.Conn) {
	passOfQUIC(conn).identify(ipOf(conn.RemoteAddr())) // the handshake has proved the address
	var err error
	if conn.ConnectionState().TLS.NegotiatedProtocol == http3.NextProtoH3 {
		err = u.webTransport.ServeQUICConn(conn)
	} else {
		err = u.serveRaw(conn)
	}
	if err != nil {
		_ = quicCloser{conn}.Close()
	}
}

func (u *udpServer) serveRaw(conn *quic.Conn) error {
	ctx, cancel := context.WithTimeout(context.Background(), u.server.config.HandshakeTimeout)
	defer cancel()
	stream, err := conn.AcceptStream(ctx)
	if err != nil {
		return err
	}
	u.server.admit(admitted{newRawConn(conn, stream), passOfQUIC(conn), conn.RemoteAddr()})
	return nil
}

// close must follow the closing of the connections: closing the transport tells clients nothing.
func (u *udpServer) close() {
	_ = u.listener.Close()
	u.acceptors.Wait()
	_ = u.webTransport.Close()
	_ = u.transport.Close()
	_ = u.transport.Conn.Close()
}
