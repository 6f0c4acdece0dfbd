package session

import "time"

// Limits bounds what one session may cost the server. Zero means the default.
type Limits struct {
	// HandshakeTimeout is how long a client has to open its stream, and then to
	// introduce itself. The default is 5 s.
	HandshakeTimeout time.Duration
	// MaxPacket is the largest packet that a client may send, in bytes. A larger
	// one closes the session. The default is 64 KiB.
	MaxPacket int
	// MaxQueued is how many bytes may wait for a client that reads too slowly
	// before its session is closed. The default is 8 MiB.
	MaxQueued int
}
