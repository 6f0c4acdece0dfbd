package actors

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	mathrand "math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/wire"
)

// promiseTime is how long a seat counts as taken for a player who has yet to reach its world.
const promiseTime = 5 * time.Second

// shelf is the worlds of one kind, on every node.
type shelf struct {
	kind    *sim.Kind
	seeds   *mathrand.ChaCha8
	entries []*entry // oldest first
	byKey   map[string]*entry
}

// entry is what matchmaking knows of a world. Its listing is replaced, never changed.
type entry struct {
	*meshpb.Listing
	address  post.Address
	node     string
	promised []time.Time // for each promised seat, until when
}

func newShelf(kind *sim.Kind) *shelf {
	var seed [32]byte
	if kind.Seed == 0 {
		_, _ = rand.Read(seed[:]) // it never fails
	} else {
		copy(seed[:], wire.AppendFixed(nil, kind.Seed, 8))
	}
	return &shelf{kind: kind, seeds: mathrand.NewChaCha8(seed), byKey: map[string]*entry{}}
}

// shelve returns a world's entry, which it adds if need be, and notes its node.
func (s *shelf) shelve(address post.Address, node string) *entry {
	e := s.byKey[address.Key]
	if e == nil {
		e = &entry{address: address}
		s.entries, s.byKey[address.Key] = append(s.entries, e), e
	}
	e.node = node
	return e
}

func (s *shelf) unshelve(address post.Address) {
	if e := s.byKey[address.Key]; e != nil {
		delete(s.byKey, address.Key)
		s.entries = slices.DeleteFunc(s.entries, func(other *entry) bool { return other == e })
	}
}

// randomKey mixes in the node's run, since a kind with a Seed draws the same numbers in each.
func (s *shelf) randomKey(run string) string {
	sum := sha256.Sum256(wire.AppendFixed([]byte(run), s.seeds.Uint64(), 8))
	return hex.EncodeToString(sum[:8])
}

func (s *shelf) isStanding(key string) bool {
	n, _ := strconv.Atoi(key)
	return strconv.Itoa(n) == key && n >= 1 && n <= s.kind.Standing
}

// firstListing stands for a world until it has started. One from the store may be private, or full, so it is hidden.
func (s *shelf) firstListing(order *meshpb.Start) *meshpb.Listing {
	target := order.GetTarget()
	return &meshpb.Listing{
		Labels: target.GetLabels(), Private: target.GetPrivate(), Creator: order.GetCreator(),
		Hidden: target == nil && !s.isStanding(order.GetWorld().GetKey()),
	}
}

func (s *shelf) configFor(key string, target *storagepb.Target) sim.Config {
	config := sim.Config{Kind: s.kind, Key: key, Target: target, Standing: s.isStanding(key)}
	_, _ = s.seeds.Read(config.Seed[:]) // it never fails
	return config
}

// public returns the running worlds that match.
func (s *shelf) public(labels map[string]string) (found []*entry) {
	for _, e := range s.entries {
		if !e.GetHidden() && !e.GetPrivate() && hasLabels(e.GetLabels(), labels) {
			found = append(found, e)
		}
	}
	return found
}

func hasLabels(has, wanted map[string]string) bool {
	for name, value := range wanted {
		if has[name] != value {
			return false
		}
	}
	return true
}

// relist takes a new listing, and forgets the promises that it has answered.
func (e *entry) relist(listing *meshpb.Listing) {
	answered := listing.GetAnswered() - min(listing.GetAnswered(), e.GetAnswered())
	e.Listing, e.promised = listing, e.promised[min(answered, uint64(len(e.promised))):]
}

// taken returns how many of the world's seats have a player, or one on the way.
func (e *entry) taken(now time.Time) int {
	e.promised = slices.DeleteFunc(e.promised, now.After)
	return int(e.GetPlayers()) + len(e.promised)
}

func (e *entry) promise(seats int, now time.Time) {
	e.promised = append(slices.DeleteFunc(e.promised, now.After), slices.Repeat([]time.Time{now.Add(promiseTime)}, seats)...)
}
