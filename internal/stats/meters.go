package stats

import (
	"maps"
	"sync"
	"sync/atomic"
)

// Meters are measurements by kind of world or service. Any goroutine may use them.
// They are never removed, so no name may be of a client's choosing.
type Meters struct {
	Kinds    Family[string, KindMeter]
	Handlers Family[Handler, Histogram]
}

// KindMeter measures all the worlds of a kind.
type KindMeter struct {
	Tick, Lateness, RTT Histogram
	// SnapshotBytes were sent. Of the datagrams among them, clients Applied some, and the rest were Lost.
	SnapshotBytes, Applied, Lost atomic.Uint64
}

// Handler names a kind's handler by the type of its packet.
type Handler struct{ Kind, Packet string }

// Family holds a V for each key that has been asked for.
type Family[K comparable, V any] struct {
	mu      sync.RWMutex
	members map[K]*V
}

// Of returns a key's member, which starts as zero.
func (f *Family[K, V]) Of(key K) *V {
	f.mu.RLock()
	member := f.members[key]
	f.mu.RUnlock()
	if member != nil {
		return member
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.members == nil {
		f.members = map[K]*V{}
	}
	if f.members[key] == nil {
		f.members[key] = new(V)
	}
	return f.members[key]
}

// All returns the members so far.
func (f *Family[K, V]) All() map[K]*V {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return maps.Clone(f.members)
}
