//go:build unix

package cluster_test

import (
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/tactus-go/tactus/cluster"
	"github.com/tactus-go/tactus/internal/mesh/conformance"
)

// bed is a [conformance.Bed] in the tests' own process.
type bed struct {
	*testbed
	t      *testing.T
	ways   map[*conformance.Member]*gate
	client *clientv3.Client
}

func newBed(t *testing.T) bed {
	b := newTestbed(t)
	return bed{b, t, map[*conformance.Member]*gate{}, b.etcdClient()}
}

func (b bed) Join() *conformance.Member {
	m, way := b.joinBehindAGate(b.t)
	b.ways[m] = way
	return m
}

func (b bed) Isolate(m *conformance.Member, isolated bool) {
	if isolated {
		cluster.Muted.Store(m.ID(), nil)
		cluster.Deafened.Store(m.ID(), nil)
	} else {
		cluster.Muted.Delete(m.ID())
		cluster.Deafened.Delete(m.ID())
	}
}

func (b bed) Cut(members ...*conformance.Member) {
	for _, m := range members {
		b.ways[m].Lock()
		b.Isolate(m, true)
	}
	for _, m := range members {
		b.revoke(m)
	}
}

func (b bed) Mend(m *conformance.Member) {
	b.Isolate(m, false)
	b.ways[m].Unlock()
	until(b.t, "the node has a lease, or is lost", func() bool {
		select {
		case <-m.Lost():
			return true
		default:
			return b.leaseOf(m) != clientv3.NoLease
		}
	})
}

func (b bed) leaseOf(m *conformance.Member) clientv3.LeaseID {
	found, err := b.client.Get(b.t.Context(), "/"+b.name+"/peer/"+m.ID())
	must(b.t, err)
	if len(found.Kvs) == 0 {
		return clientv3.NoLease
	}
	return clientv3.LeaseID(found.Kvs[0].Lease)
}

func (b bed) revoke(m *conformance.Member) {
	_, err := b.client.Revoke(b.t.Context(), b.leaseOf(m))
	must(b.t, err)
}

func TestTheRealClusterKeepsTheContract(t *testing.T) {
	t.Parallel()
	conformance.Run(t, func(t *testing.T, test func(*testing.T, conformance.Bed)) {
		t.Parallel()
		test(t, newBed(t))
	})
}

func TestNodesAreUnreachableToEachOtherIfOneWayFails(t *testing.T) {
	t.Parallel()
	b := newTestbed(t)
	deaf, other := b.join(), b.join()
	cluster.Deafened.Store(deaf.ID(), nil)
	deaf.UntilUnreachable(other)
	other.UntilUnreachable(deaf)
	cluster.Deafened.Delete(deaf.ID())
	deaf.UntilUnreachable()
	other.UntilUnreachable()
}
