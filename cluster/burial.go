package cluster

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/tactus-go/tactus/internal/patience"
)

const (
	// grace is how long a node that may well be alive is given to take a new lease.
	grace      = 5 * time.Second
	burialPoll = 50 * time.Millisecond
)

// buryTheDead ends the stays of nodes that have no lease. Every node does, since any other may be dead too.
// It waits only where etcd may be to blame: if the other node is still heard, or this one has lost a lease too.
func (m *membership) buryTheDead(own clientv3.LeaseID) {
	var regained time.Time
	noticed := map[string]time.Time{}
	for m.alive.Err() == nil {
		var lapsed []string
		err := m.until(m.alive, func() bool {
			if m.view.leases[m.id] != own {
				own, regained = m.view.leases[m.id], time.Now()
			}
			lapsed = m.view.lapsed()
			maps.DeleteFunc(noticed, func(id string, _ time.Time) bool { return !slices.Contains(lapsed, id) })
			return len(lapsed) > 0 && own != clientv3.NoLease
		})
		if err != nil {
			return
		}
		for _, id := range lapsed {
			noticed[id] = cmp.Or(noticed[id], time.Now())
			spared := time.Since(regained) < grace || time.Since(noticed[id]) < grace && m.peers.mayBeAlive(id)
			if !spared {
				m.bury(id, own)
			}
		}
		pause(m.alive, burialPoll)
	}
}

// bury ends a node's stay, unless that has a lease again, or this node has lost its own.
func (m *membership) bury(id string, own clientv3.LeaseID) {
	ctx, cancel := context.WithTimeout(m.alive, patience.Commit)
	defer cancel()
	// etcd revokes leases one after another, but renews none that has run out.
	err := m.etcd.try(ctx, func(ctx context.Context, etcd *clientv3.Client) error {
		_, err := etcd.KeepAliveOnce(ctx, own)
		return err
	})
	if err != nil {
		return
	}
	asKnown := []clientv3.Cmp{m.hasLease(m.id, own), m.hasLease(id, clientv3.NoLease)}
	response, err := m.submit(ctx, clientv3.OpTxn(asKnown, []clientv3.Op{clientv3.OpDelete(m.stayKey(id))}, nil))
	if err == nil && response.written > 0 {
		m.node.Log.Warn("a node's lease has run out, and it is taken for dead", "node", id)
	}
}
