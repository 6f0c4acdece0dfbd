package session

import "time"

// Limits bounds what one session may cost the server. Zero means the default.
type Limits struct {
	// HandshakeTimeout is how long a client has to open its stream, and then to
	// introduce itself. The default is 5 s.
	HandshakeTimeout time.Duration
	// LoginTimeout is how long the [Authenticator] may take. The default is 5 s.
	LoginTimeout time.Duration
	// ResumeTimeout is how long a player whose connection is lost keeps its session
	// and its seat. The default is 30 s; a negative value keeps neither.
	ResumeTimeout time.Duration
	// MaxWorlds is how many running worlds one player's joins may have created. The default is 8.
	MaxWorlds int
	// MaxPacket is the largest packet that a client may send, in bytes. A larger
	// one closes the session. The default is 64 KiB.
	MaxPacket int
	// MaxQueued is how many bytes may wait for a client that is away, or reads too
	// slowly, before its session ends. The default is 8 MiB.
	MaxQueued int
}
