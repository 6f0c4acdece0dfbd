package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/tactus-go/tactus/internal/mesh"
)

// watch passes on the registry's changes, and goes on where it was after a break. If what it
// missed has been compacted, the node leaves, and joins again with a fresh view.
func (m *membership) watch(from int64) {
	defer m.end()
	for {
		err := m.watchOnOneStream(&from)
		if errors.Is(err, rpctypes.ErrCompacted) {
			m.node.Log.Error("etcd has compacted changes that this node has yet to see")
			return
		}
		if errors.Is(err, mesh.ErrLost) || !pause(m.alive, renewInterval) {
			return
		}
		m.node.Log.Warn("the watch on etcd has broken, and is set up again", "error", err)
	}
}

func (m *membership) watchOnOneStream(from *int64) error {
	// A member of etcd without a leader would keep the watch, and report nothing.
	ctx, cancel := context.WithCancel(clientv3.WithRequireLeader(m.alive))
	defer cancel()
	for response := range m.etcd.Watch(ctx, m.prefix, clientv3.WithPrefix(), clientv3.WithRev(*from), clientv3.WithProgressNotify()) {
		if err := response.Err(); err != nil {
			return err
		}
		if response.IsProgressNotify() { // it keeps a quiet cluster ahead of compaction in a busy etcd
			*from = max(*from, response.Header.GetRevision()+1)
		}
		var changes []mesh.Change
		for _, event := range response.Events {
			if event.Type == clientv3.EventTypeDelete && string(event.Kv.Key) == m.ownKey() {
				return mesh.ErrLost
			}
			changes = append(changes, m.change(event.Kv, event.Type == clientv3.EventTypeDelete))
		}
		if len(changes) > 0 {
			revision := changes[len(changes)-1].Revision
			m.apply(revision, changes)
			*from = revision + 1
		}
	}
	return io.EOF
}

func (m *membership) change(kv *mvccpb.KeyValue, deleted bool) mesh.Change {
	return mesh.Change{Key: strings.TrimPrefix(string(kv.Key), m.prefix), Value: kv.Value, Deleted: deleted, Revision: kv.ModRevision}
}

func (m *membership) apply(revision int64, changes []mesh.Change) {
	for _, c := range changes {
		if id, ok := strings.CutPrefix(c.Key, peerPrefix); ok && id != m.ID() {
			m.peers.update(id, string(c.Value))
		}
	}
	m.node.OnChanges(revision, changes)
	m.mu.Lock()
	defer m.mu.Unlock()
	close(m.advanced)
	m.revision, m.advanced = revision, make(chan struct{})
}

func (m *membership) Await(ctx context.Context, revision int64) error {
	for {
		m.mu.Lock()
		reached, advanced := m.revision >= revision, m.advanced
		m.mu.Unlock()
		if reached {
			return nil
		}
		select {
		case <-advanced:
		case <-m.alive.Done():
			return mesh.ErrLost
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (m *membership) Commit(ctx context.Context, txn mesh.Txn) error {
	if m.alive.Err() != nil {
		return mesh.ErrLost
	}
	var conditions []clientv3.Cmp
	var changes []clientv3.Op
	if txn.If != "" {
		conditions = append(conditions, clientv3.Compare(clientv3.ModRevision(m.prefix+txn.If), "=", txn.At))
	}
	for key, value := range txn.Put {
		changes = append(changes, clientv3.OpPut(m.prefix+key, string(value), clientv3.WithLease(m.lease)))
	}
	for _, key := range txn.Delete {
		changes = append(changes, clientv3.OpDelete(m.prefix+key))
	}
	leased := clientv3.Compare(clientv3.CreateRevision(m.ownKey()), ">", 0)
	// If the condition fails, this gives the watch something to reach that is later than the reason why.
	touch := []clientv3.Op{clientv3.OpPut(m.ownKey(), "", clientv3.WithIgnoreValue(), clientv3.WithIgnoreLease())}
	response, err := m.etcd.Txn(ctx).If(leased).Then(clientv3.OpTxn(conditions, changes, touch)).Commit()
	switch {
	case errors.Is(err, rpctypes.ErrLeaseNotFound), err == nil && !response.Succeeded:
		m.end()
		return mesh.ErrLost
	case err != nil:
		return fmt.Errorf("etcd: %w", err)
	default:
		return m.Await(ctx, outcome(response))
	}
}

// outcome returns the revision that shows what came of a transaction, or zero. It has to
// be that of one of the cluster's own keys, since the watch never reaches any other.
func outcome(response *clientv3.TxnResponse) int64 {
	for _, op := range response.Responses[0].GetResponseTxn().GetResponses() {
		if op.GetResponsePut() != nil || op.GetResponseDeleteRange().GetDeleted() > 0 {
			return response.Header.GetRevision()
		}
	}
	return 0
}
