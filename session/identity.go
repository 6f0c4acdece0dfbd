package session

// Identity says who a player is.
type Identity struct {
	// ID is unique to the player. A guest gets a random one.
	ID string
	// Name is for display. It need not be unique.
	Name string
}
