package cluster

import (
	"context"
	"errors"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"

	"github.com/tactus-go/tactus/internal/mesh"
)

const (
	// renewInterval is short, so that nearly the whole lease is left to ride out an outage.
	renewInterval = 250 * time.Millisecond
	// renewPatience is how long one member of etcd may take to answer, before the next is tried.
	renewPatience = 1500 * time.Millisecond
)

// renew keeps the lease. Only etcd's word ends it: while etcd is away, nobody can take the node's place.
func (m *membership) renew() {
	defer m.end()
	last, silent := time.Now(), false
	for {
		before := last
		err := m.renewOnOneStream(func() {
			if silent {
				m.node.Log.Info("etcd answers again", "after", time.Since(last).Round(time.Millisecond))
			}
			last, silent = time.Now(), false
		})
		if errors.Is(err, mesh.ErrLost) || !pause(m.alive, renewInterval/5) {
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
func (m *membership) renewOnOneStream(renewed func()) error {
	ctx, cancel := context.WithCancel(m.alive)
	defer cancel()
	watchdog := time.AfterFunc(renewPatience, cancel)
	defer watchdog.Stop()
	stream, err := etcdserverpb.NewLeaseClient(m.etcd.ActiveConnection()).LeaseKeepAlive(ctx, grpc.WaitForReady(true))
	for err == nil {
		_ = stream.Send(&etcdserverpb.LeaseKeepAliveRequest{ID: int64(m.lease)}) // Recv says why it failed
		var response *etcdserverpb.LeaseKeepAliveResponse
		if response, err = stream.Recv(); err != nil {
			break
		}
		if response.GetTTL() <= 0 {
			return mesh.ErrLost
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
