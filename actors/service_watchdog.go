package actors

import (
	"cmp"
	"context"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/admin"
	"github.com/tactus-go/tactus/internal/wire"
)

// maxListedStuck is how many stuck services the admin port describes.
const maxListedStuck = 20

// watchService sets up a service's watchdog, which allows for the time that a handler may take.
func (n *Node) watchService(h *serviceHandle, timeout time.Duration) {
	address := h.address.String()
	h.dog.log, h.dog.stacks = n.log.With(serviceLabel, address), &n.monitor.stacks
	h.dog.label, h.dog.name, h.dog.patience = serviceLabel, address, timeout
	h.labels = pprof.WithLabels(context.Background(), pprof.Labels(serviceLabel, address))
	n.monitor.services.Store(h, nil)
}

// watch starts to time a delivery. The watchdog's release must follow.
func (a *serviceActor) watch(message any) {
	in := "its start or stop"
	switch m := message.(type) {
	case *serviceCall:
		in = a.node.packetName(m.frame.packet)
	case *serviceLetter:
		in = cmp.Or(string(m.letter.GetBody().MessageName()), "a message")
	case *alarm:
		in = "a timer"
	}
	pprof.SetGoroutineLabels(a.handle.labels)
	a.handle.dog.watch(in)
}

func (n *Node) packetName(p wire.Packet) string {
	if route := n.routes[p.Type]; route != nil {
		return string(route.Packet.Descriptor().FullName())
	}
	return "a packet"
}

// StuckServices returns how many services are stuck, and those that have been for longest.
func (n *Node) StuckServices() (count int, longest []admin.StuckService) {
	for key := range n.monitor.services.Range {
		h := key.(*serviceHandle)
		if stuck := h.dog.finding(); stuck != nil {
			longest = append(longest, admin.StuckService{Address: h.address.String(), Mailbox: int(h.queued.Load()), Stuck: *stuck})
		}
	}
	slices.SortFunc(longest, func(x, y admin.StuckService) int { return cmp.Compare(y.Seconds, x.Seconds) })
	return len(longest), longest[:min(len(longest), maxListedStuck)]
}
