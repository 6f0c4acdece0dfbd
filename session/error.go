package session

// Code tells a program why a session ended or a request failed.
// A newer server may send codes that are not listed here.
type Code string

// Codes that end a session.
const (
	Closed        Code = "closed"         // the client ended it
	Lost          Code = "lost"           // the connection broke or fell silent
	Shutdown      Code = "shutdown"       // the server is shutting down
	Kicked        Code = "kicked"         // the game removed the player
	ProtocolError Code = "protocol_error" // the peer sent something malformed
	WrongVersion  Code = "wrong_version"  // the two ends speak different protocol versions
	Timeout       Code = "timeout"        // a deadline passed
	OverLimit     Code = "over_limit"     // the session went past one of its [Limits]
	Replaced      Code = "replaced"       // the player logged in elsewhere
	BadResume     Code = "bad_resume"     // the session to resume is unknown; the server then asks for a login, and does not close
	Overflow      Code = "overflow"       // the client fell too far behind; clients then start a new session
	BadToken      Code = "bad_token"      // the login's token is missing or not valid
	ExpiredToken  Code = "expired_token"  // the login's token was valid once
	Moved         Code = "moved"          // the session goes on at another node; clients follow it
	BadTicket     Code = "bad_ticket"     // a redirect's ticket is forged or has expired; clients then try without it
)

// Codes that refuse a request, or end a stay in a world. The session goes on.
const (
	Refused      Code = "refused"       // the game said no
	UnknownWorld Code = "unknown_world" // the server has no such world
	WorldFull    Code = "world_full"    // there is no seat, and no room for another world
	WorldEnded   Code = "world_ended"   // the world has ended
	Left         Code = "left"          // the client asked to leave
	Transferred  Code = "transferred"   // the server moved the player to another world
	Unhandled    Code = "unhandled"     // nothing handles this type of request or message
	Busy         Code = "busy"          // the server is overloaded, or a service has too much waiting for it
	Internal     Code = "internal"      // the game failed; the server's log has the cause
)

// Unreachable says that a client could make no connection. It is never on the wire.
const Unreachable Code = "unreachable"

// Error says why a session ended or a request failed.
type Error struct {
	Code Code
	// Reason is meant for the player.
	Reason string
}

// Error returns the reason.
func (e *Error) Error() string { return e.Reason }
