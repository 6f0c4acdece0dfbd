package cluster

import (
	"context"
	"errors"
	"io"
	"maps"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/tactus-go/tactus/internal/mesh"
)

// read passes on how the registry differs from the view, and returns the cluster's secret.
func (m *membership) read(ctx context.Context, etcd *clientv3.Client, revision int64) (secret []byte, err error) {
	all, err := etcd.Get(ctx, m.prefix, clientv3.WithPrefix(), clientv3.WithRev(revision))
	if err != nil {
		return nil, err
	}
	for _, kv := range all.Kvs {
		if string(kv.Key) == m.prefix+secretKey {
			secret = kv.Value
		}
	}
	return secret, m.advance(func() (changes []mesh.Change) {
		m.view, changes = newView(m.view, revision, all.Kvs)
		return changes
	})
}

// readAgain catches up without the history. It writes first, since envelopes carry
// the revision that it reads at, and the other nodes reach only those of the cluster's own keys.
func (m *membership) readAgain(ctx context.Context, etcd *clientv3.Client) error {
	touch := clientv3.OpPut(m.stayKey(m.ID()), "", clientv3.WithIgnoreValue())
	response, err := etcd.Txn(ctx).If(m.isPresent(m.ID())).Then(touch).Commit()
	switch {
	case err != nil:
		return err
	case !response.Succeeded:
		return mesh.ErrLost
	}
	_, err = m.read(ctx, etcd, response.Header.GetRevision())
	return err
}

// watch passes on the registry's changes, and goes on where it was after a break.
func (m *membership) watch() {
	defer m.end()
	for seen, compacted := int64(0), false; ; {
		err := m.etcd.insist(m.alive, func(ctx context.Context, etcd *clientv3.Client) error {
			if compacted {
				if err := m.readAgain(ctx, etcd); err != nil {
					return err
				}
				compacted = false
				m.node.Log.Info("etcd has compacted its history past this node's watch, and the registry has been read again")
			}
			return m.watchOnOneStream(ctx, etcd, &seen)
		})
		switch {
		case errors.Is(err, mesh.ErrLost), m.alive.Err() != nil:
			return
		case errors.Is(err, rpctypes.ErrCompacted) && !compacted:
			compacted = true
		default:
			m.complain("the watch on etcd has broken, and is set up again", err)
			pause(m.alive, renewInterval)
		}
	}
}

// watchOnOneStream keeps in seen how far etcd has said that there is nothing to see.
func (m *membership) watchOnOneStream(ctx context.Context, etcd *clientv3.Client, seen *int64) error {
	// A member of etcd without a leader would keep the watch, and report nothing.
	ctx = clientv3.WithRequireLeader(ctx)
	from := max(*seen, m.view.revision) + 1
	for response := range etcd.Watch(ctx, m.prefix, clientv3.WithPrefix(), clientv3.WithRev(from), clientv3.WithProgressNotify()) {
		err := response.Err()
		if err == nil && len(response.Events) > 0 {
			err = m.advance(func() []mesh.Change { return m.view.apply(response.Events) })
		}
		if err != nil {
			return err
		}
		if response.IsProgressNotify() { // it keeps a quiet cluster ahead of compaction in a busy etcd
			*seen = response.Header.GetRevision()
		}
	}
	return io.EOF
}

// advance changes the view, and tells the node. One goroutine at a time calls it, and may read the view without the lock.
func (m *membership) advance(change func() []mesh.Change) error {
	m.mu.Lock()
	changes := change()
	m.mu.Unlock()
	others := maps.Clone(m.view.peers)
	if _, present := others[m.ID()]; !present {
		m.end()
		return mesh.ErrLost
	}
	delete(others, m.ID())
	m.peers.update(others, len(m.view.strangers))
	m.node.OnChanges(m.view.revision, changes)

	m.mu.Lock()
	defer m.mu.Unlock()
	close(m.advanced)
	m.revision, m.advanced = m.view.revision, make(chan struct{})
	return nil
}

func (m *membership) Await(ctx context.Context, revision int64) error {
	return m.until(ctx, func() bool { return m.revision >= revision })
}

// settle waits until the node has been told all that the view has.
func (m *membership) settle(ctx context.Context) error {
	m.mu.Lock()
	revision := m.view.revision
	m.mu.Unlock()
	return m.Await(ctx, revision)
}

// until waits for a condition of the view, which it calls with the lock.
func (m *membership) until(ctx context.Context, holds func() bool) error {
	for {
		m.mu.Lock()
		reached, advanced := holds(), m.advanced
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
