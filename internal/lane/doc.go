// Package lane carries a connection's unreliable messages beside it, as SRTP packets on the
// server's UDP port. That spares them QUIC's goroutines, acks and timers, and gives a WebSocket
// real datagrams. docs/protocol.md specifies it.
//
// A server has one [Port], and each end of a connection a [Lane]. A lane works while the peer
// acknowledges what it sends. At any other time its owner uses the connection.
package lane
