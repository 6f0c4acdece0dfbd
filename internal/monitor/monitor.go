// Package monitor watches a node's worlds and services: it times their deliveries, notices one that
// does not end, runs their governors, and is what the admin port reads. They add and remove
// themselves, so that reading it needs no answer from any actor.
package monitor

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-go/tactus/internal/admin"
	"github.com/tactus-go/tactus/internal/stats"
)

// maxListedStuck is how many stuck services the admin port describes.
const maxListedStuck = 20

// Monitor is one node's. Any goroutine may use it.
type Monitor struct {
	meters   *admin.Meters
	worlds   sync.Map // a set of *World
	services sync.Map // a set of *Service
	stacks   stacks

	counters  *stats.Counters
	sheds     bool
	level     atomic.Int32  // the node's governor.Level
	populated chan struct{} // a world has started
}

// New returns a monitor that watches nothing yet. If it sheds load, Govern must follow.
func New(counters *stats.Counters, sheds bool) *Monitor {
	return &Monitor{meters: admin.NewMeters(), counters: counters, sheds: sheds, populated: make(chan struct{}, 1)}
}

// Meters is part of [admin.Source].
func (m *Monitor) Meters() *admin.Meters { return m.meters }

// Worlds is part of [admin.Source].
func (m *Monitor) Worlds() (worlds []admin.World) {
	for w := range m.worlds.Range {
		worlds = append(worlds, w.(*World))
	}
	return worlds
}

// Backlogs is part of [admin.Source].
func (m *Monitor) Backlogs() map[string]int {
	deepest := map[string]int{}
	for key := range m.worlds.Range {
		w := key.(*World)
		deepest[w.address.Kind] = max(deepest[w.address.Kind], w.host.Backlog())
	}
	for key := range m.services.Range {
		s := key.(*Service)
		deepest[s.address.Kind] = max(deepest[s.address.Kind], s.backlog())
	}
	return deepest
}

// StuckServices returns how many services are stuck, and those that have been for longest.
func (m *Monitor) StuckServices() (count int, longest []admin.StuckService) {
	for key := range m.services.Range {
		s := key.(*Service)
		if stuck := s.dog.finding(); stuck != nil {
			longest = append(longest, admin.StuckService{Address: s.address.String(), Mailbox: s.backlog(), Stuck: *stuck})
		}
	}
	slices.SortFunc(longest, func(x, y admin.StuckService) int { return cmp.Compare(y.Seconds, x.Seconds) })
	return len(longest), longest[:min(len(longest), maxListedStuck)]
}

func (m *Monitor) timeHandler(kind, packet string, took time.Duration) {
	m.meters.Handled(kind, packet, took)
}
