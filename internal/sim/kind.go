package sim

import (
	"strconv"
	"time"

	"github.com/tactus-go/tactus/internal/journal"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/session"
)

// Kind is what the worlds of one kind share. Its values have been checked.
type Kind struct {
	Name                   string
	NewGame                func(*World) Game
	Version                uint32
	Names                  *post.Names
	TickRate, SnapshotRate int
	Bandwidth              int // bytes a second for each player
	MaxExpansion           int // as in wire.Bounds

	Capacity, MaxSpectators int
	Standing, MaxWorlds     int
	EmptyTimeout            time.Duration
	ServerCreated           bool
	AllowCreate             func(session.Identity, session.Target) error
	Seed                    uint64 // zero for a random one

	Saved              bool
	CheckpointInterval time.Duration
	// NewJournal is nil unless the kind is recorded.
	NewJournal func(key string) Journal
	// Detailed makes recordings hold every change of every entity.
	Detailed bool
}

// IsStanding reports whether a key is that of a world which always runs.
func (k *Kind) IsStanding(key string) bool {
	n, _ := strconv.Atoi(key)
	return strconv.Itoa(n) == key && n >= 1 && n <= k.Standing
}

// StandingWorlds returns the addresses of the worlds that always run.
func (k *Kind) StandingWorlds() (addresses []post.Address) {
	for i := range k.Standing {
		addresses = append(addresses, post.Address{Kind: k.Name, Key: strconv.Itoa(i + 1)})
	}
	return addresses
}

// Journal takes one world's recording. It may keep a block's data, and must not block.
type Journal interface {
	Write(journal.Block)
	Close()
}
