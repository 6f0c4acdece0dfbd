package cluster

import (
	"context"
	"errors"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"

	"github.com/tactus-go/tactus/internal/mesh"
)

const (
	// renewInterval is short, so that nearly the whole lease is left to ride out an outage.
	renewInterval = 250 * time.Millisecond
	// renewPatience is how long etcd may take to answer, before a new stream is tried.
	renewPatience = 1500 * time.Millisecond
)

// lease is one of etcd's, which is renewed until it is dropped.
type lease struct {
	id   clientv3.LeaseID
	term uint64 // no leader of an earlier one knows of it
	drop context.CancelFunc
}

func (m *membership) grant(ctx context.Context) (lease, error) {
	l := lease{term: m.etcd.route.Load().term}
	err := m.etcd.insist(ctx, func(ctx context.Context, etcd *clientv3.Client) error {
		granted, err := etcd.Grant(ctx, int64(m.etcd.config.Lease/time.Second))
		if err == nil {
			l.id = granted.ID
		}
		return err
	})
	if err != nil {
		return lease{}, err
	}
	held, drop := context.WithCancel(m.alive)
	l.drop = drop
	m.goroutines.Go(func() { m.renew(held, l.id) })
	return l, nil
}

// outliveLeaders moves the node to a new lease whenever etcd has a new leader. One that wakes from a pause
// revokes the leases that have run out by its own clock, and its successor may carry that out.
func (m *membership) outliveLeaders(current lease) {
	for m.alive.Err() == nil {
		if r := m.etcd.route.Load(); r.term <= current.term {
			select {
			case <-r.inUse.Done():
			case <-m.alive.Done():
			}
			continue
		}
		next, err := m.replace(current)
		if err != nil {
			pause(m.alive, renewInterval)
			continue
		}
		current.drop()
		current = next
	}
}

// replace renews both leases until it knows which has the node's key.
func (m *membership) replace(old lease) (lease, error) {
	ctx, cancel := context.WithTimeout(m.alive, mesh.CommitTimeout)
	defer cancel()
	next, err := m.grant(ctx)
	if err != nil {
		return lease{}, err
	}
	key := m.peerKey(m.id)
	move := clientv3.OpTxn([]clientv3.Cmp{clientv3.Compare(clientv3.LeaseValue(key), "=", old.id)},
		[]clientv3.Op{clientv3.OpPut(key, "", clientv3.WithIgnoreValue(), clientv3.WithLease(next.id))}, nil)
	for {
		attempt, cancel := context.WithTimeout(m.alive, mesh.CommitTimeout)
		_, err = m.submit(attempt, move)
		cancel()
		if err == nil {
			return next, nil
		}
		if errors.Is(err, rpctypes.ErrLeaseNotFound) || !pause(m.alive, renewInterval) {
			next.drop()
			return lease{}, err
		}
	}
}

// renew keeps a lease. Only etcd's word ends it: while etcd is away, nobody can take the node's place.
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
		if errors.Is(err, rpctypes.ErrLeaseNotFound) {
			// This ends the membership, unless its key is under another lease.
			_ = mesh.Commit(ctx, m, mesh.Txn{})
			return
		}
		if !pause(ctx, renewInterval/5) {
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
