package actors

import (
	"sync"
	"time"

	"github.com/tactus-go/tactus/internal/admin"
	"github.com/tactus-go/tactus/internal/stats"
)

// monitor is a node's state as regards watching its worlds and services. They add
// and remove themselves, so that reading it needs no answer from any actor.
type monitor struct {
	meters   stats.Meters
	worlds   sync.Map // a set of *worldHandle
	services sync.Map // a set of *serviceHandle
	stacks   stacks
}

// Monitor returns what the admin port shows of the node.
func (n *Node) Monitor() admin.Source { return &n.monitor }

func (m *monitor) Meters() *stats.Meters { return &m.meters }

func (m *monitor) Worlds() (worlds []admin.World) {
	for h := range m.worlds.Range {
		worlds = append(worlds, &h.(*worldHandle).meter)
	}
	return worlds
}

func (m *monitor) Backlogs() map[string]int {
	deepest := map[string]int{}
	for _, w := range m.Worlds() {
		s := w.Status(0)
		deepest[s.Kind] = max(deepest[s.Kind], s.Mailbox)
	}
	for key := range m.services.Range {
		h := key.(*serviceHandle)
		deepest[h.address.Kind] = max(deepest[h.address.Kind], int(h.queued.Load()))
	}
	return deepest
}

func (m *monitor) timeHandler(kind, packet string, took time.Duration) {
	m.meters.Handlers.Of(stats.Handler{Kind: kind, Packet: packet}).Observe(took)
}
