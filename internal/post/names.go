package post

import "cmp"

// Names knows the kinds that a game has renamed. Records and letters keep a kind's first name, so
// that builds with either name agree on every address. A nil Names knows of none.
type Names struct{ stored, current map[string]string }

// Rename adds a kind of service, for which the game may have a new name.
func (n *Names) Rename(stored, current string) {
	if n.stored == nil {
		n.stored, n.current = map[string]string{}, map[string]string{}
	}
	n.stored[current], n.current[stored] = stored, current
}

// Stored returns an address that the game has given, as letters have it.
func (n *Names) Stored(a Address) Address {
	if n != nil {
		a.Kind = cmp.Or(n.stored[a.Kind], a.Kind)
	}
	return a
}

// Current is the inverse of Stored.
func (n *Names) Current(a Address) Address {
	if n != nil {
		a.Kind = cmp.Or(n.current[a.Kind], a.Kind)
	}
	return a
}

// Service takes either name of a kind of service, and returns the stored one, if the game has that kind.
func (n *Names) Service(kind string) (stored string, ok bool) {
	stored = n.Stored(Address{Kind: kind}).Kind
	return stored, n != nil && n.current[stored] != ""
}
