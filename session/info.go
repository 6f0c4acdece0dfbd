package session

// Info describes a session to the hooks of its start and its end.
type Info struct {
	// ID is unique to the session, and is no secret. It stays the same across resumes and moves between nodes.
	ID string
	// Player is who logged in.
	Player Identity
}
