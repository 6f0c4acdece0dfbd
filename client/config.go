package client

import (
	"context"
	"crypto/tls"
	"net"
	"time"
)

// Transport names a way to reach a server.
type Transport string

// The transports.
const (
	QUIC         Transport = "quic"
	WebTransport Transport = "webtransport"
	WebSocket    Transport = "websocket"
)

// Config holds a client's settings. Zero means the default.
type Config struct {
	// Name is the player's name for display, of up to 64 characters.
	Name string
	// Token is for the server's authenticator. It travels only inside the encrypted connection.
	Token string
	// GuestKey is a secret of at least 16 characters that makes a guest the same player
	// each time. The default is a random one: see [Client.GuestKey].
	GuestKey string
	// GameVersion names this build of the game, in up to 64 bytes, for the server's authenticator.
	GameVersion string
	// ReconnectTimeout is how long the client tries to get a lost connection back.
	// The default is a minute; a negative value does not try. A server
	// that is busy makes it start again, up to four times as long in all.
	ReconnectTimeout time.Duration

	// Transport is the one to use. The default is QUIC, or WebSocket if UDP is blocked.
	Transport Transport
	// NoLane keeps snapshots, inputs and unreliable packets on the connection. By default they move
	// to the lane whenever that works: encrypted UDP beside any transport, which costs a server far less.
	NoLane bool
	// NoEntities has the client acknowledge snapshots without reading their entities, so its tables stay empty.
	// The server does the same work for it. It is for the bots of a load test, which then cost far less.
	NoEntities bool

	// TLS says which servers to trust. By default a server on loopback is trusted
	// whatever its certificate, and any other must have one that the system trusts.
	TLS *tls.Config
	// CertificateHash trusts the one certificate with this hex SHA-256, such as
	// that of a server in development on another machine.
	CertificateHash string

	// Network supplies sockets in place of the operating system's.
	Network Network
}

// Network supplies a client's sockets. The client closes them.
type Network interface {
	ListenUDP() (net.PacketConn, error)
	DialTCP(ctx context.Context, addr string) (net.Conn, error)
}
