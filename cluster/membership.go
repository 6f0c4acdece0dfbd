package cluster

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/stats"
)

const (
	joinTimeout  = 5 * time.Second
	leaveTimeout = 2 * time.Second
)

// membership is a node's stay in the cluster. It lasts until the node leaves, or another buries it.
type membership struct {
	node   mesh.Node
	etcd   *etcdClient
	prefix string
	id     string
	secret []byte
	peers  *peers

	alive      context.Context // ends with the stay
	end        context.CancelFunc
	goroutines sync.WaitGroup

	mu       sync.Mutex
	view     *view
	revision int64         // that OnChanges has reached
	advanced chan struct{} // closed when it next changes

	complaints, quotaComplaints stats.Throttle
}

func join(ctx context.Context, c *cluster, node mesh.Node) (*membership, error) {
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	m := &membership{
		node: node, etcd: c.etcd, prefix: c.config.prefix(), id: hex.EncodeToString(randomBytes(idLength / 2)),
		view: emptyView(c.config.prefix()), advanced: make(chan struct{}),
	}
	m.alive, m.end = context.WithCancel(context.Background())
	m.peers = newPeers(m, c.port)
	id, err := m.grant(ctx)
	if err != nil {
		m.end()
		return nil, err
	}
	err = m.enter(ctx, id)
	if err != nil {
		m.Leave()
		return nil, err
	}
	c.port.receivers.Store(m.ID(), m.peers)
	context.AfterFunc(m.alive, func() { c.port.receivers.Delete(m.ID()) })
	m.goroutines.Go(func() { m.buryTheDead(id) })
	m.goroutines.Go(m.watch)
	m.goroutines.Go(m.sweep)
	m.goroutines.Go(m.peers.reportAll)
	return m, nil
}

// enter makes the node reachable, and reads the registry.
func (m *membership) enter(ctx context.Context, id clientv3.LeaseID) error {
	var entered *clientv3.TxnResponse
	err := m.etcd.insist(ctx, func(ctx context.Context, etcd *clientv3.Client) (err error) {
		entered, err = etcd.Txn(ctx).Then(
			clientv3.OpTxn([]clientv3.Cmp{clientv3.Compare(clientv3.CreateRevision(m.prefix+secretKey), "=", 0)},
				[]clientv3.Op{clientv3.OpPut(m.prefix+secretKey, string(randomBytes(32)))}, nil),
			m.putPeerKey(id),
			clientv3.OpPut(m.stayKey(m.id), m.peers.port.address),
		).Commit()
		return err
	})
	if err != nil {
		return err
	}
	first := lease{id, entered.Header.GetRevision()}
	m.goroutines.Go(func() { m.keepLeased(first) })
	return m.etcd.insist(ctx, func(ctx context.Context, etcd *clientv3.Client) (err error) {
		m.secret, err = m.read(ctx, etcd, first.since)
		return err
	})
}

func randomBytes(count int) []byte {
	b := make([]byte, count)
	_, _ = rand.Read(b) // it never fails
	return b
}

func (m *membership) ID() string            { return m.id }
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
	_ = m.etcd.insist(ctx, func(ctx context.Context, etcd *clientv3.Client) error { // or else it is buried
		_, err := etcd.Txn(ctx).Then(clientv3.OpDelete(m.stayKey(m.id)), clientv3.OpDelete(m.peerKey(m.id))).Commit()
		return err
	})
}
