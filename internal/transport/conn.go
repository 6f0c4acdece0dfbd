// Package transport carries bytes between a client and a server over QUIC,
// WebTransport or WebSocket. It knows nothing of what the bytes mean.
package transport

import (
	"io"
	"net"

	"github.com/tactus-go/tactus/internal/wire"
)

// Kind names a transport.
type Kind string

// The transports.
const (
	QUIC         Kind = "quic"
	WebTransport Kind = "webtransport"
	WebSocket    Kind = "websocket"
)

// Conn is one connection: a reliable byte stream and, on most transports, datagrams.
//
// One goroutine may read, one may receive datagrams, and one may write and flush,
// all at once. Any goroutine may call SendDatagram, and Close, many times.
type Conn interface {
	// Read and Write use the stream. Write blocks while the peer or the link is behind.
	io.ReadWriter

	// HasDatagrams reports whether SendDatagram and ReceiveDatagram may be called.
	HasDatagrams() bool
	// SendDatagram copies and sends up to MaxDatagram bytes. It blocks while the link is behind.
	SendDatagram(p []byte) error
	// FlushDatagrams saves packets when it follows datagrams that no Write follows.
	// They are sent without it too. It blocks while the link is behind.
	FlushDatagrams()
	// ReceiveDatagram returns the next datagram, which the caller then owns.
	ReceiveDatagram() ([]byte, error)

	// Close ends the connection and unblocks every other call. It does not wait
	// for the peer, and discards what the peer has not read.
	Close() error

	Kind() Kind
	RemoteAddr() net.Addr
}

// MaxDatagram is the largest datagram that every transport carries on every path.
const MaxDatagram = wire.MaxDatagram
