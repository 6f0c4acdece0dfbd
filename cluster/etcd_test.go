//go:build unix

package cluster_test

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/cmd/demo/localdb"
	"github.com/tactus-go/tactus/cmd/demo/localdb/localdbtest"
)

// trio is a cluster whose etcd has three members.
type trio struct {
	*testbed
	members []*localdb.Server
}

func newTrio(t testing.TB) *trio {
	members := localdbtest.EtcdMembers(t, 3)
	urls := members[0].URL + "," + members[1].URL + "," + members[2].URL
	return &trio{&testbed{t: t, name: "trio", etcd: urls, roomNames: map[string]string{}}, members}
}

var memberInLog = regexp.MustCompile(`\bmember="?(http://[\d.:]+)`)

// usedBy returns the member of etcd that a node talks to, and gives that the lead or takes it away.
func (b *trio) usedBy(n *node, leading bool) *localdb.Server {
	named := memberInLog.FindAllStringSubmatch(n.log(), -1)
	used := slices.IndexFunc(b.members, func(m *localdb.Server) bool { return m.URL == named[len(named)-1][1] })
	var clients []*clientv3.Client
	for _, m := range b.members {
		etcd, err := clientv3.NewFromURL(m.URL)
		must(b.t, err)
		defer etcd.Close()
		clients = append(clients, etcd)
	}
	heir := used
	if !leading {
		heir = (used + 1) % len(b.members)
	}
	until(b.t, "the right member leads", func() bool {
		ctx, cancel := context.WithTimeout(b.t.Context(), 5*time.Second)
		defer cancel()
		status, err := clients[heir].Status(ctx, b.members[heir].URL)
		if err != nil || status.Leader == status.Header.GetMemberId() {
			return err == nil
		}
		for _, etcd := range clients {
			_, _ = etcd.MoveLeader(ctx, status.Header.GetMemberId()) // all but the leader refuse
		}
		return false
	})
	return b.members[used]
}

func (n *node) logIn() error {
	ctx, cancel := context.WithTimeout(n.t.Context(), patience)
	defer cancel()
	c, err := client.Connect(ctx, n.addr, client.Config{Transport: client.WebSocket})
	if err == nil {
		c.Close()
	}
	return err
}

func eachRole[T interface{ Run(string, func(T)) bool }](t T, run func(t T, leading bool)) {
	t.Run("follower", func(t T) { run(t, false) })
	t.Run("leader", func(t T) { run(t, true) })
}

func TestNodesGoOnWhileOneMemberOfEtcdIsPaused(t *testing.T) {
	t.Parallel()
	eachRole(t, func(t *testing.T, leading bool) {
		b := newTrio(t)
		first, second := b.start(mortal), b.start(mortal)
		ann := b.play("1", client.QUIC, first)
		ids := []string{first.id(), second.id()}
		paused := b.usedBy(first, leading)
		must(t, paused.Pause())

		for _, n := range []*node{first, second} {
			for range 10 {
				must(t, n.logIn())
			}
		}
		bob := b.play("2", client.QUIC, first) // its room is on the second, and each node must see what the other writes
		third := b.start()
		playOn(7*time.Second, ann, bob) // longer than the lease
		must(t, paused.Resume())
		playOn(time.Second, ann, bob)

		for i, n := range []*node{first, second} {
			must(t, n.logIn())
			if n.id() != ids[i] || len(n.members()) != 3 {
				t.Errorf("the node that was %s sees %+v", ids[i], n.members())
			}
		}
		b.untilRunning([]string{"1", "2"}, first, second, third)
		expectUndisturbed(ann, bob)
	})
}

// BenchmarkPausedMember logs players in, one after another, while the member that their node uses is paused past the lease.
func BenchmarkPausedMember(b *testing.B) {
	eachRole(b, func(b *testing.B, leading bool) {
		bed := newTrio(b)
		n := bed.start(mortal)
		var longest []time.Duration // of each pause
		var failed, lost float64
		for b.Loop() {
			id, paused := n.id(), bed.usedBy(n, leading)
			logInFor := func(d time.Duration) (slowest time.Duration) {
				for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
					start := time.Now()
					if n.logIn() != nil {
						failed++
					}
					slowest = max(slowest, time.Since(start))
				}
				return slowest
			}
			must(b, paused.Pause())
			longest = append(longest, logInFor(7*time.Second))
			must(b, paused.Resume())
			logInFor(time.Second)
			if n.id() != id {
				lost++
			}
		}
		slices.Sort(longest)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(longest[len(longest)/2].Milliseconds()), "medianWaitMs")
		b.ReportMetric(float64(longest[len(longest)-1].Milliseconds()), "maxWaitMs")
		b.ReportMetric(failed, "failedLogins")
		b.ReportMetric(lost, "burials")
	})
}

func TestAFullEtcdIsReportedWithARemedyThatWorks(t *testing.T) {
	t.Parallel()
	const counted, remedy = `tactus_dropped_messages_total{reason="registry_full"}`, "compact and defragment it, run etcdctl alarm disarm"
	b := &testbed{t: t, name: "full", etcd: localdbtest.Etcd(t, "--quota-backend-bytes=4000000").URL, roomNames: map[string]string{}}
	n, etcd, ctx := b.start(), b.etcdClient(), t.Context()
	ann := b.play("1", client.QUIC, n)
	until(t, "etcd is full", func() bool {
		_, err := etcd.Put(ctx, "ballast", strings.Repeat("x", 500_000))
		return errors.Is(err, rpctypes.ErrNoSpace)
	})

	var login sync.WaitGroup
	login.Go(func() { _ = n.logIn() }) // it may outlast the outage, or not
	n.untilLogged(remedy)
	if n.metric(counted) == 0 {
		t.Error("it is not counted")
	}
	b.refused(nil, "it is full", remedy)

	written, err := etcd.Delete(ctx, "ballast")
	must(t, err)
	ignore := func(_ any, err error) { must(t, err) }
	ignore(etcd.Compact(ctx, written.Header.GetRevision(), clientv3.WithCompactPhysical()))
	ignore(etcd.Defragment(ctx, b.etcd))
	ignore(etcd.AlarmDisarm(ctx, &clientv3.AlarmMember{}))
	login.Wait()
	must(t, n.logIn())
	expectUndisturbed(ann)
}

func TestWorldsOutlastACompactionAndARestartOfEtcd(t *testing.T) {
	t.Parallel()
	etcd := localdbtest.Etcd(t)
	b := &testbed{t: t, name: "compacted", etcd: etcd.URL, roomNames: map[string]string{}}
	first, second := b.start(), b.start()
	ann, bob := b.play("1", client.QUIC, first), b.play("2", client.QUIC, second)
	playOn(time.Second, ann, bob) // by when their listings have been written
	id := first.id()
	b.compact()
	must(t, errors.Join(etcd.Stop(), etcd.Start(t.Context())))

	cy := b.play("3", client.QUIC, first)
	if first.id() != id {
		t.Error("a node has joined afresh")
	}
	first.stop()
	b.untilRunning([]string{"1", "2", "3"}, second)
	expectUndisturbed(ann, bob, cy)
}
