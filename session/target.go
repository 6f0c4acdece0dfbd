package session

import "google.golang.org/protobuf/proto"

// Target picks a world: the one with a key, or else the oldest public one of its
// kind that has the labels and room, or else a new one.
type Target struct {
	Kind string
	// Key, if set, names the one world that will do, public or private.
	Key string
	// Labels must all be the world's. A new world is given them. There may be 16,
	// with names and values of up to 128 bytes.
	Labels map[string]string
	// Params goes to the game of a new world.
	Params proto.Message
	// New asks for a new world even if another has room.
	New bool
	// Private asks for a new world that is not listed, and can be reached only by its key.
	Private bool
}

// WorldInfo describes a running world.
type WorldInfo struct {
	Kind, Key                     string
	Labels                        map[string]string
	Players, Capacity, Spectators int
}
