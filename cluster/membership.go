package cluster

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
)

const (
	joinTimeout  = 5 * time.Second
	leaveTimeout = 2 * time.Second
	// The cluster's own keys, beside the registry's.
	peerPrefix = "peer/"
	secretKey  = "secret"
)

// membership is a node's stay in the cluster, under one lease.
type membership struct {
	node   mesh.Node
	etcd   *clientv3.Client
	prefix string
	lease  clientv3.LeaseID
	secret []byte
	peers  *peers

	alive      context.Context // ends with the lease
	end        context.CancelFunc
	goroutines sync.WaitGroup

	mu       sync.Mutex
	revision int64         // that OnChanges has reached
	advanced chan struct{} // closed when it next changes
}

func join(ctx context.Context, c *cluster, node mesh.Node) (*membership, error) {
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	lease, err := c.etcd.Grant(ctx, int64(c.config.Lease/time.Second))
	if err != nil {
		return nil, err
	}
	m := &membership{node: node, etcd: c.etcd.Client, prefix: "/" + c.config.Name + "/", lease: lease.ID, advanced: make(chan struct{})}
	m.alive, m.end = context.WithCancel(context.Background())
	m.peers = newPeers(m, c.port)
	m.goroutines.Go(m.renew)
	if err := m.enter(ctx, c.port.address); err != nil {
		m.Leave()
		return nil, err
	}
	return m, nil
}

// enter makes the node reachable, reads the registry, and watches it from there.
func (m *membership) enter(ctx context.Context, address string) error {
	secret := make([]byte, 32)
	_, _ = rand.Read(secret) // it never fails
	read, err := m.etcd.Txn(ctx).Then(
		clientv3.OpTxn([]clientv3.Cmp{clientv3.Compare(clientv3.CreateRevision(m.prefix+secretKey), "=", 0)},
			[]clientv3.Op{clientv3.OpPut(m.prefix+secretKey, string(secret))}, nil),
		clientv3.OpPut(m.ownKey(), address, clientv3.WithLease(m.lease)),
	).Commit()
	if err != nil {
		return err
	}
	revision := read.Header.GetRevision()
	all, err := m.etcd.Get(ctx, m.prefix, clientv3.WithPrefix(), clientv3.WithRev(revision),
		clientv3.WithSort(clientv3.SortByCreateRevision, clientv3.SortAscend))
	if err != nil {
		return err
	}
	var changes []mesh.Change
	for _, kv := range all.Kvs {
		if string(kv.Key) == m.prefix+secretKey {
			m.secret = kv.Value
		}
		changes = append(changes, m.change(kv, false))
	}
	m.apply(revision, changes)
	m.peers.port.receiver.Store(m.peers)
	m.goroutines.Go(func() { m.watch(revision + 1) })
	m.goroutines.Go(m.peers.reportAll)
	return nil
}

func (m *membership) ownKey() string { return m.prefix + peerPrefix + m.ID() }

func (m *membership) ID() string            { return fmt.Sprintf("%016x", int64(m.lease)) }
func (m *membership) URL() string           { return m.node.URL }
func (m *membership) Secret() []byte        { return m.secret }
func (m *membership) Lost() <-chan struct{} { return m.alive.Done() }

func (m *membership) Send(node string, e *meshpb.Envelope) bool {
	return m.alive.Err() == nil && m.peers.send(node, e)
}

func (m *membership) Leave() {
	m.peers.flush()
	m.end()
	m.goroutines.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), leaveTimeout)
	defer cancel()
	_, _ = m.etcd.Revoke(ctx, m.lease) // or else it runs out
}
