package world

import "time"

// Config holds the settings of a kind of world. Zero means the default.
type Config struct {
	// TickRate is how many times a second Update runs, up to 1,000. The default is 60.
	TickRate int
	// SnapshotRate is how many times a second changes go to the players, up to
	// TickRate, which is the default.
	SnapshotRate int
	// Bandwidth is about how many bytes of changes a player gets each second at
	// most. Beyond it, entities take turns by priority. Entities that enter a view,
	// or are too large for a datagram, have a second allowance of the same size.
	// The default is 256 KiB.
	Bandwidth int

	// Capacity is how many players a world holds. When all worlds of the kind are
	// full, a join starts another. The default is 100.
	Capacity int
	// Standing is how many worlds start with the server, under the keys "1", "2"
	// and so on. They do not end when they are empty.
	Standing int
	// MaxWorlds is how many worlds of the kind may exist at once. The default is 1,000.
	MaxWorlds int
	// EmptyTimeout is how long any other world lasts without players. The default is 10 s.
	EmptyTimeout time.Duration

	// Seed, if set, makes the keys and random numbers of the kind's worlds the same in every run.
	Seed uint64
}
