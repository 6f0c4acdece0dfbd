package session

import "time"

// Limits bounds what clients may cost the server. Zero means the default.
// docs/limits.md says what happens at each.
type Limits struct {
	// MaxConnections is how many connections the server keeps, HTTP ones included. The default is 20,000.
	MaxConnections int
	// MaxConnectionsPerAddress is how many of them may come from one IPv4 address or
	// IPv6 /64. The default is 2,048, and no limit for loopback.
	MaxConnectionsPerAddress int
	// ConnectionRate is how many connections one address may open in a second. It may use
	// 10 seconds' worth at once. The default is 100, and no limit for loopback.
	ConnectionRate int
	// MaxHandshakes is how many connections may be on their way to a login. An address
	// other than loopback may have a quarter of them. One that stalls gives way
	// to a newcomer. The default is 4,096.
	MaxHandshakes int
	// HandshakeTimeout is how long a client has to open its stream, and then to
	// introduce itself. The default is 5 s.
	HandshakeTimeout time.Duration
	// LoginTimeout is how long the [Authenticator] and the checks after it may take. The default is 5 s.
	LoginTimeout time.Duration
	// ResumeTimeout is how long a player whose connection is lost keeps its session
	// and its seat. The default is 30 s; a negative value keeps neither. While the
	// server turns connections away, both are kept for up to four times as long.
	ResumeTimeout time.Duration
	// MaxAway is how many sessions may be waiting for a lost client. Beyond it, a session
	// ends with its connection. The default is 20,000.
	MaxAway int
	// MaxWorldsPerPlayer is how many running worlds one player's joins may have created. The default is 8.
	MaxWorldsPerPlayer int
	// RecordRate is how many empty records of services one player's packets may fill in a minute.
	// It may use 10 minutes' worth at once. The default is 60.
	RecordRate int
	// RecordRatePerAddress is the same for all the players at one address. The default is 600, and no limit for loopback.
	RecordRatePerAddress int
	// MaxPacket is the largest packet that a client may send, in bytes. A larger
	// one closes the session. The default is 64 KiB.
	MaxPacket int
	// MaxExpansion is how many times its size a client's message may take in memory once it is decoded, besides
	// 256 KiB. More closes the session. The default is 128, which any list of messages of up to 8 fields is within.
	MaxExpansion int
	// PacketRate and ByteRate are how much a client may send in a second: that much reliably, and as much
	// again unreliably. It may use 2 seconds' worth at once. The defaults are 1,000 and 1 MiB.
	PacketRate, ByteRate int
	// MaxQueuedBytes is how many bytes may wait for a client that is away, or reads too
	// slowly, before its session ends. The default is 8 MiB.
	MaxQueuedBytes int
}
