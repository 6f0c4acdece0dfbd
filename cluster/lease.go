package cluster

import (
	"context"
	"errors"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"

	"github.com/tactus-go/tactus/internal/patience"
)

const (
	// renewInterval is short, so that nearly the whole lease is left to ride out an outage.
	renewInterval = 250 * time.Millisecond
	// renewPatience is how long etcd may take to answer, before a new stream is tried.
	renewPatience = 1500 * time.Millisecond
)

// lease is one of etcd's, with the revision at which the node's peer key was put under it.
type lease struct {
	id    clientv3.LeaseID
	since int64
}

// keepLeased renews a lease, and takes another whenever the node's peer key is no longer under it.
// etcd revokes those of healthy nodes when it wakes from a hang, or a former leader from a pause.
func (m *membership) keepLeased(current lease) {
	for {
		held, drop := context.WithCancel(m.alive)
		watched := current // its goroutine may outlast this round
		m.goroutines.Go(func() {
			_ = m.until(held, func() bool { return m.view.revision >= watched.since && m.view.leases[m.id] != watched.id })
			drop()
		})
		m.renew(held, current.id)
		drop()
		next, err := m.regain()
		for err != nil {
			if !pause(m.alive, renewInterval) {
				return
			}
			next, err = m.regain()
		}
		current = next
		m.node.Log.Warn("this node's lease had run out, and it has taken a new one in time to keep its worlds")
	}
}

// regain puts the node's peer key under a new lease. If the node has been buried, it ends the membership.
func (m *membership) regain() (lease, error) {
	ctx, cancel := context.WithTimeout(m.alive, patience.Commit)
	defer cancel()
	id, err := m.grant(ctx)
	if err != nil {
		return lease{}, err
	}
	response, err := m.submit(ctx, clientv3.OpTxn(nil, []clientv3.Op{m.putPeerKey(id)}, nil))
	return lease{id, response.written}, err
}

func (m *membership) grant(ctx context.Context) (id clientv3.LeaseID, err error) {
	err = m.etcd.insist(ctx, func(ctx context.Context, etcd *clientv3.Client) error {
		granted, err := etcd.Grant(ctx, int64(m.etcd.config.Lease/time.Second))
		if err == nil {
			id = granted.ID
		}
		return err
	})
	return id, err
}

func (m *membership) putPeerKey(id clientv3.LeaseID) clientv3.Op {
	return clientv3.OpPut(m.peerKey(m.id), layoutMark, clientv3.WithLease(id))
}

// renew keeps a lease until ctx ends, or etcd says that it is gone: while etcd is away, nobody can take the node's place.
func (m *membership) renew(ctx context.Context, id clientv3.LeaseID) {
	last, silent := time.Now(), false
	renewed := func() {
		if silent {
			m.node.Log.Info("etcd answers again", "after", time.Since(last).Round(time.Millisecond))
		}
		last, silent = time.Now(), false
	}
	for {
		before := last
		err := m.etcd.insist(ctx, func(ctx context.Context, etcd *clientv3.Client) error {
			return renewOnOneStream(ctx, etcd, id, renewed)
		})
		if errors.Is(err, rpctypes.ErrLeaseNotFound) || !pause(ctx, renewInterval/5) {
			return
		}
		if last.Equal(before) && !silent { // a stream that has worked may only have outlived its token
			silent = true
			m.node.Log.Warn("etcd does not answer: worlds go on, and logins and new worlds wait", "error", causeOf(err))
		}
	}
}

// renewOnOneStream renews until that fails. The client's KeepAlive gives a lease up by its own clock, and
// its KeepAliveOnce logs in for every call, which costs etcd a password hash and a write.
func renewOnOneStream(ctx context.Context, etcd *clientv3.Client, id clientv3.LeaseID, renewed func()) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(renewPatience, cancel)
	defer watchdog.Stop()
	stream, err := etcdserverpb.NewLeaseClient(etcd.ActiveConnection()).LeaseKeepAlive(ctx, grpc.WaitForReady(true))
	for err == nil {
		_ = stream.Send(&etcdserverpb.LeaseKeepAliveRequest{ID: int64(id)}) // Recv says why it failed
		var response *etcdserverpb.LeaseKeepAliveResponse
		if response, err = stream.Recv(); err != nil {
			break
		}
		if response.GetTTL() <= 0 {
			return rpctypes.ErrLeaseNotFound
		}
		renewed()
		watchdog.Reset(renewInterval + renewPatience)
		pause(ctx, renewInterval)
	}
	if ctx.Err() != nil {
		return context.DeadlineExceeded
	}
	return err
}

// pause waits, and reports false if ctx ends first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
