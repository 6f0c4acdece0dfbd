package transport

import (
	"context"
	"io"
	"net"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
)

const (
	// The idle timer restarts at the first unanswered keep-alive,
	// so a silent peer is noticed within the sum of these two.
	keepAlivePeriod = 2 * time.Second
	idleTimeout     = 8 * time.Second

	// initialPacketSize is the least that QUIC allows. quic-go's 1,280 bytes leave no room for the
	// IP and UDP headers on a path with an MTU of 1,280, as many VPNs have. It probes for more later.
	initialPacketSize = 1200

	initialStreamWindow = 64 << 10
	maxStreamWindow     = 512 << 10

	// Raw QUIC needs one stream. WebTransport adds its request, and HTTP/3's three one-way streams.
	maxStreams       = 4
	maxOneWayStreams = 8
)

// quicConfig returns the settings of both ends, for raw QUIC and WebTransport alike.
func quicConfig() *quic.Config {
	return &quic.Config{
		MaxIdleTimeout:                 idleTimeout,
		InitialPacketSize:              initialPacketSize,
		KeepAlivePeriod:                keepAlivePeriod,
		InitialStreamReceiveWindow:     initialStreamWindow,
		MaxStreamReceiveWindow:         maxStreamWindow,
		InitialConnectionReceiveWindow: initialStreamWindow * 3 / 2,
		MaxConnectionReceiveWindow:     maxStreamWindow * 3 / 2,
		MaxIncomingStreams:             maxStreams,
		MaxIncomingUniStreams:          maxOneWayStreams,
		EnableDatagrams:                true,
		// webtransport-go demands these two.
		EnableStreamResetPartialDelivery: true,
		RequireStreamCreditRelease:       true,
	}
}

// quicCloser closes a QUIC connection and tells the peer, with HTTP/3's code for "no error".
type quicCloser struct{ conn *quic.Conn }

func (c quicCloser) Close() error {
	return c.conn.CloseWithError(quic.ApplicationErrorCode(http3.ErrCodeNoError), "")
}

// datagrammer is a QUIC connection, or the WebTransport session on one.
type datagrammer interface {
	SendDatagram(p []byte) error
	ReceiveDatagram(ctx context.Context) ([]byte, error)
}

// quicConn is a Conn over raw QUIC or WebTransport. Either has a QUIC connection to itself.
type quicConn struct {
	io.ReadWriter
	quicCloser

	datagrams datagrammer
	kind      Kind
	acks      ackCarrier
}

func newRawConn(conn *quic.Conn, stream *quic.Stream) Conn {
	return &quicConn{ReadWriter: stream, quicCloser: quicCloser{conn}, datagrams: conn, kind: QUIC}
}

func (c *quicConn) HasDatagrams() bool          { return true }
func (c *quicConn) SendDatagram(p []byte) error { return c.datagrams.SendDatagram(p) }
func (c *quicConn) FlushDatagrams()             { c.acks.carry(c.conn) }
func (c *quicConn) Kind() Kind                  { return c.kind }
func (c *quicConn) RemoteAddr() net.Addr        { return c.conn.RemoteAddr() }

func (c *quicConn) ReceiveDatagram() ([]byte, error) {
	return c.datagrams.ReceiveDatagram(context.Background())
}
