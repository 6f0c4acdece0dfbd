package transport

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/tactus-go/tactus/internal/stats"
)

// newWebTransportConn ties a session to its QUIC connection, which would otherwise outlive it.
func newWebTransportConn(conn *quic.Conn, session *webtransport.Session, stream *webtransport.Stream) Conn {
	c := &quicConn{ReadWriter: stream, quicCloser: quicCloser{conn}, datagrams: session, kind: WebTransport}
	context.AfterFunc(session.Context(), func() { _ = c.Close() })
	return c
}

// http3Peer is an HTTP/3 connection, which is closed unless it becomes a Conn in time.
type http3Peer struct {
	conn     *quic.Conn
	timeout  *time.Timer
	requests atomic.Int32
}

// maxHTTP3Requests is how many requests a connection may make in its life. It needs one.
const maxHTTP3Requests = 16

func peerOf(r *http.Request) *http3Peer {
	peer, _ := r.Context().Value(http3PeerKey{}).(*http3Peer)
	return peer
}

type http3PeerKey struct{}

func newWebTransportServer(s *Server) *webtransport.Server {
	server := &webtransport.Server{
		// Clients that use a session's own flow control start with this credit.
		Config:      &webtransport.Config{MaxIncomingStreams: 1, MaxIncomingData: maxStreamWindow},
		CheckOrigin: s.origins.allows,
	}
	server.H3 = &http3.Server{
		MaxHeaderBytes: maxHeaderBytes,
		ConnContext: func(ctx context.Context, conn *quic.Conn) context.Context {
			timeout := time.AfterFunc(s.config.HandshakeTimeout, func() { _ = quicCloser{conn}.Close() })
			context.AfterFunc(conn.Context(), func() { timeout.Stop() })
			return context.WithValue(ctx, http3PeerKey{}, &http3Peer{conn: conn, timeout: timeout})
		},
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch peer := peerOf(r); {
			case peer.requests.Add(1) == maxHTTP3Requests+1:
				s.config.Counters.Drop(stats.RequestFlood, 1)
				_ = peer.conn.CloseWithError(quic.ApplicationErrorCode(http3.ErrCodeExcessiveLoad), "too many requests")
			case r.URL.Path != connectPath:
				http.NotFound(w, r)
			case s.screenRequest(w, r):
				s.upgradeWebTransport(server, w, r)
			}
		}),
	}
	return server
}

func (s *Server) upgradeWebTransport(server *webtransport.Server, w http.ResponseWriter, r *http.Request) {
	session, err := server.Upgrade(w, r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	peer := peerOf(r)
	stream, err := session.AcceptStream(peer.conn.Context())
	// The timer stops only once, so a connection yields at most one Conn.
	if err != nil || !peer.timeout.Stop() {
		_ = quicCloser{peer.conn}.Close()
		return
	}
	s.admit(admitted{newWebTransportConn(peer.conn, session, stream), passOfQUIC(peer.conn), peer.conn.RemoteAddr()})
}

// openWebTransport opens a session and its stream on a client's new HTTP/3 connection.
func openWebTransport(ctx context.Context, conn *quic.Conn, url string) (Conn, error) {
	// webtransport-go waits for the response without regard to ctx.
	stop := context.AfterFunc(ctx, func() { _ = quicCloser{conn}.Close() })
	defer stop()
	client, err := new(webtransport.Transport).NewClientConn(conn)
	if err != nil {
		return nil, err
	}
	_, session, err := client.Dial(ctx, url, nil) //nolint:bodyclose // The body is the session.
	if err != nil {
		return nil, err
	}
	stream, err := session.OpenStreamSync(ctx)
	if err != nil {
		return nil, err
	}
	if !stop() {
		return nil, context.Cause(ctx)
	}
	return newWebTransportConn(conn, session, stream), nil
}
