package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/stats"
)

// sweepBatch keeps a transaction within etcd's default limit of 128 operations.
const sweepBatch = 64

// Commit judges the condition by the view, since etcd cannot tell a dead key from a live one,
// and has etcd check that the view was right. If it was behind, it catches up and judges again.
func (m *membership) Commit(ctx context.Context, txn mesh.Txn) error {
	for m.alive.Err() == nil {
		m.mu.Lock()
		known, asOf := m.view.entry(txn.If), m.view.revision
		m.mu.Unlock()
		response, err := m.submit(ctx, m.operation(txn, known))
		if err != nil {
			return err
		}
		if response.GetSucceeded() {
			return m.Await(ctx, max(asOf, response.written))
		}
		// A key that was absent may have come and gone again by the time that the view is looked at.
		actual := response.GetResponses()[0].GetResponseRange().GetKvs()
		err = m.until(ctx, func() bool {
			return m.view.entry(txn.If) != known || len(actual) > 0 && asOf < actual[0].ModRevision && actual[0].ModRevision <= m.revision
		})
		if err != nil {
			return err
		}
	}
	return mesh.ErrLost
}

// operation returns a transaction as etcd takes it. That succeeds if the key of its condition is as known, and else reads it.
func (m *membership) operation(txn mesh.Txn, known entry) clientv3.Op {
	var changes []clientv3.Op
	for key, value := range txn.Put {
		changes = append(changes, clientv3.OpPut(m.entryKey(key), m.ID()+string(value)))
	}
	for _, key := range txn.Delete {
		changes = append(changes, clientv3.OpDelete(m.entryKey(key)))
	}
	if txn.If == "" {
		return clientv3.OpTxn(nil, changes, nil)
	}
	if !known.holds(txn.At) {
		changes = nil
	}
	asKnown := []clientv3.Cmp{m.isAt(txn.If, known.revision)}
	if known.writer != "" {
		asKnown = append(asKnown, m.isPresent(known.writer))
	}
	return clientv3.OpTxn(asKnown, changes, []clientv3.Op{clientv3.OpGet(m.entryKey(txn.If), clientv3.WithKeysOnly())})
}

// outcome is what came of a transaction.
type outcome struct {
	*etcdserverpb.TxnResponse
	// written is its revision, or zero if it changed nothing: the watch reaches only those of the cluster's own keys.
	written int64
}

// submit has etcd run a transaction, unless the node has been buried.
func (m *membership) submit(ctx context.Context, txn clientv3.Op) (outcome, error) {
	var response *clientv3.TxnResponse
	err := m.etcd.try(ctx, func(ctx context.Context, etcd *clientv3.Client) (err error) {
		response, err = etcd.Txn(ctx).If(m.isPresent(m.ID())).Then(txn).Commit()
		return err
	})
	if _, refused := errors.AsType[rpctypes.EtcdError](err); refused { // silence is for the lease to report
		m.complain("etcd has refused a change to the registry", err)
	}
	switch {
	case err != nil:
		return outcome{}, fmt.Errorf("etcd: %w", err)
	case !response.Succeeded:
		m.end()
		return outcome{}, mesh.ErrLost
	}
	result := outcome{TxnResponse: response.Responses[0].GetResponseTxn()}
	if hasWritten(result.TxnResponse) {
		result.written = response.Header.GetRevision()
	}
	return result, nil
}

func hasWritten(txn *etcdserverpb.TxnResponse) bool {
	for _, op := range txn.GetResponses() {
		if op.GetResponsePut() != nil || op.GetResponseDeleteRange().GetDeleted() > 0 || hasWritten(op.GetResponseTxn()) {
			return true
		}
	}
	return false
}

// complain logs an error of etcd's, though not each time that it is repeated.
func (m *membership) complain(message string, err error) {
	log, throttle := m.node.Log.Warn, &m.complaints
	if errors.Is(err, rpctypes.ErrNoSpace) {
		m.node.Counters.Drop(stats.RegistryFull, 1)
		log, throttle = m.node.Log.Error, &m.quotaComplaints
		message = "etcd is full, so logins and new worlds are refused: " + quotaRemedy
	}
	m.mu.Lock()
	count, due := throttle.Occur(time.Now())
	m.mu.Unlock()
	if due {
		log(message, "error", err, "count", count)
	}
}

// sweep deletes dead keys, for as long as this node is the oldest. Those of another layout's nodes only look dead.
func (m *membership) sweep() {
	for m.alive.Err() == nil {
		if m.until(m.alive, func() bool { return len(m.view.dead) > 0 && len(m.view.strangers) == 0 && m.view.isOldest(m.ID()) }) != nil {
			return
		}
		var deletions []clientv3.Op
		m.mu.Lock()
		for key, revision := range m.view.dead {
			unlessRewritten := []clientv3.Cmp{m.isAt(key, revision)}
			deletions = append(deletions, clientv3.OpTxn(unlessRewritten, []clientv3.Op{clientv3.OpDelete(m.entryKey(key))}, nil))
			if len(deletions) == sweepBatch {
				break
			}
		}
		m.mu.Unlock()
		response, err := m.submit(m.alive, clientv3.OpTxn(nil, deletions, nil))
		if err != nil || response.written == 0 {
			pause(m.alive, renewInterval)
		}
		_ = m.Await(m.alive, response.written) // it fails only with the stay
	}
}

func (m *membership) peerKey(id string) string   { return m.prefix + peerPrefix + id }
func (m *membership) stayKey(id string) string   { return m.prefix + stayPrefix + id }
func (m *membership) entryKey(key string) string { return m.prefix + entryPrefix + key }

func (m *membership) isPresent(id string) clientv3.Cmp {
	return clientv3.Compare(clientv3.CreateRevision(m.stayKey(id)), ">", 0)
}

func (m *membership) hasLease(id string, lease clientv3.LeaseID) clientv3.Cmp {
	return clientv3.Compare(clientv3.LeaseValue(m.peerKey(id)), "=", lease)
}

func (m *membership) isAt(key string, revision int64) clientv3.Cmp {
	return clientv3.Compare(clientv3.ModRevision(m.entryKey(key)), "=", revision)
}
