package match

import (
	"crypto/sha256"
	"encoding/hex"
	"math/rand/v2"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/wire"
)

// Births draws the keys and the seeds of one kind's worlds.
type Births struct {
	kind   *sim.Kind
	random *rand.ChaCha8
}

// NewBirths takes the seed for a kind that has none of its own.
func NewBirths(kind *sim.Kind, seed [32]byte) Births {
	if kind.Seed != 0 {
		seed = [32]byte{}
		copy(seed[:], wire.AppendFixed(nil, kind.Seed, 8))
	}
	return Births{kind, rand.NewChaCha8(seed)}
}

// Address returns that of a new world. It mixes in the node's run, since a kind with a Seed draws the same numbers in each.
func (b Births) Address(run string) post.Address {
	sum := sha256.Sum256(wire.AppendFixed([]byte(run), b.random.Uint64(), 8))
	return post.Address{Kind: b.kind.Name, Key: hex.EncodeToString(sum[:8])}
}

// Config returns what a world starts with. The target may be nil.
func (b Births) Config(key string, target *storagepb.Target) sim.Config {
	config := sim.Config{Kind: b.kind, Key: key, Target: target, Standing: b.kind.IsStanding(key)}
	_, _ = b.random.Read(config.Seed[:]) // it never fails
	return config
}

// FirstListing stands for a world until it has started. One from the store may be private, or full, so it is hidden.
func FirstListing(kind *sim.Kind, order *meshpb.Start) *meshpb.Listing {
	target := order.GetTarget()
	return &meshpb.Listing{
		Labels: target.GetLabels(), Private: target.GetPrivate(), Creator: order.GetCreator(), Request: order.GetRequest(),
		Hidden: target == nil && !kind.IsStanding(order.GetWorld().GetKey()),
	}
}
