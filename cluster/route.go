package cluster

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
)

const (
	probeInterval = 250 * time.Millisecond
	// headStart is how long the member in use has to answer a probe, before all are asked.
	// With probeInterval, it must leave most of the shortest lease.
	headStart = 500 * time.Millisecond
)

var errRerouted = errors.New("the member in use, or the leader, changed during the call")

// connection leads to one member of etcd.
type connection struct {
	client *clientv3.Client
	member string
}

func (c connection) hangUp() { _ = c.client.Close() } // it only reports its own cancellation

// route is a connection for one leader's term. What a member has passed on to a leader
// that then falls silent gets no answer for 7 s, so calls end with the term too.
type route struct {
	connection
	term  uint64
	inUse context.Context
	end   context.CancelFunc
}

// try makes a call on the present route. If that is replaced meanwhile, it fails with errRerouted, and may yet have its effect.
func (c *etcdClient) try(ctx context.Context, call func(context.Context, *clientv3.Client) error) error {
	r := c.route.Load()
	attempt, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.inUse, cancel)()
	err := call(attempt, r.client)
	if err != nil && ctx.Err() == nil && r.inUse.Err() != nil {
		return errRerouted
	}
	return err
}

// insist is try for a call that can be repeated on the next route.
func (c *etcdClient) insist(ctx context.Context, call func(context.Context, *clientv3.Client) error) error {
	for {
		err := c.try(ctx, call)
		if !errors.Is(err, errRerouted) {
			return err
		}
	}
}

// steer replaces the route when another has proved better, and only then: a slow etcd's calls are left to finish.
func (c *etcdClient) steer(ctx context.Context) {
	for pause(ctx, probeInterval) {
		old := c.route.Load()
		next, err := c.find(ctx, func(ctx context.Context) (*route, error) { return c.probe(ctx, old.connection) })
		if err != nil || next.connection == old.connection && next.term == old.term {
			continue
		}
		c.route.Store(next)
		old.end()
		if next.connection != old.connection {
			c.goroutines.Go(old.hangUp)
		}
		if next.member != old.member {
			c.log.Warn("a member of etcd is slow or silent, and another is used", "silent", old.member, "member", next.member)
		}
	}
}

// probe makes a linearizable read, which only a member that is in step with a quorum can answer.
func (c *etcdClient) probe(ctx context.Context, conn connection) (*route, error) {
	response, err := conn.client.Get(ctx, c.config.prefix()+secretKey, clientv3.WithCountOnly())
	if err != nil {
		return nil, err
	}
	r := &route{connection: conn, term: response.Header.GetRaftTerm()}
	r.inUse, r.end = context.WithCancel(context.Background())
	return r, nil
}

// find returns the first route to answer: the favourite or, after its head start, a new one to any member.
func (c *etcdClient) find(ctx context.Context, favourite func(context.Context) (*route, error)) (*route, error) {
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	var (
		asking  sync.WaitGroup
		mu      sync.Mutex
		found   *route
		refusal error
	)
	take := func(r *route, err error) {
		mu.Lock()
		defer mu.Unlock()
		switch inUse := c.route.Load(); {
		case err != nil:
			if ctx.Err() == nil {
				refusal = err
			}
		case found == nil:
			found = r
			cancel()
		case inUse == nil || r.connection != inUse.connection:
			r.hangUp()
		}
	}
	asking.Go(func() { take(favourite(ctx)) })
	if pause(ctx, headStart) {
		for _, member := range c.config.Etcd {
			asking.Go(func() { take(c.dial(ctx, member)) })
		}
	}
	asking.Wait()
	if found == nil {
		return nil, cmp.Or(refusal, ctx.Err())
	}
	return found, nil
}
