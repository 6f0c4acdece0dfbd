//go:build unix

package cluster_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/tactus-go/tactus/cluster"
	"github.com/tactus-go/tactus/cmd/demo/localdb/localdbtest"
	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/conformance"
)

// through returns the way into the cluster from the tests' own process, by an address of etcd.
func (b *testbed) through(etcd string) mesh.Cluster {
	return cluster.OnSharedPort(b.t, cluster.Config{Etcd: []string{etcd}, Name: b.name, Lease: patience})
}

func (b *testbed) join() *conformance.Member { return conformance.Join(b.t, b.through(b.etcd)) }

// joinBehindAGate returns a member, and its way to etcd.
func (b *testbed) joinBehindAGate(t *testing.T) (*conformance.Member, *gate) {
	way := newGate(t, strings.TrimPrefix(b.etcd, "http://"))
	return conformance.Join(t, b.through(way.addr)), way
}

// fill has a member put the keys from 0 up to a count.
func fill(m *conformance.Member, count int) {
	const batch = 100
	for first := 0; first < count; first += batch {
		var pairs []string
		for i := first; i < min(first+batch, count); i++ {
			pairs = append(pairs, strconv.Itoa(i), m.ID())
		}
		m.Must(conformance.Put(pairs...))
	}
}

func (b *testbed) untilEtcdHolds(keys int64) {
	b.t.Helper()
	etcd := b.etcdClient()
	until(b.t, fmt.Sprint("etcd holds ", keys, " of the registry's keys"), func() bool {
		found, err := etcd.Get(b.t.Context(), "/"+b.name+"/key/", clientv3.WithPrefix(), clientv3.WithCountOnly())
		must(b.t, err)
		return found.Count == keys
	})
}

// Unless the user is root, etcd checks every key of a lease at each put under it, and at each renewal.
func TestALeaseHasOneKeyHoweverMuchItsNodeOwns(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	m := b.join()
	fill(m, 300)
	lease, err := b.client.TimeToLive(t.Context(), b.leaseOf(m), clientv3.WithAttachedKeys())
	must(t, err)
	if len(lease.Keys) != 1 {
		t.Errorf("the lease has %d keys", len(lease.Keys))
	}
}

func TestDeadNodesKeysAreSweptByASurvivorOrTheNextToCome(t *testing.T) {
	t.Parallel()
	b := newTestbed(t)
	first, second := b.join(), b.join()
	fill(first, 300)
	second.Must(conformance.Put("7", "taken"))
	first.Leave()
	b.untilEtcdHolds(1)
	second.Eventually("7", "taken")

	second.Leave()
	b.join().Expect()
	b.untilEtcdHolds(0)
}

func TestADeadKeyIsAbsentBeforeItIsSwept(t *testing.T) {
	t.Parallel()
	b := newTestbed(t)
	sweeper, way := b.joinBehindAGate(t)
	leaver, heir := b.join(), b.join()
	leaver.Must(conformance.Put("claimed", "old", "left", "old"))
	way.Lock()
	unlock := sync.OnceFunc(way.Unlock)
	defer unlock()
	leaver.Leave()
	heir.Must(conformance.PutIf("left", leaver.Key("left").Revision, "left", "inherited"))
	heir.Must(conformance.PutIf("claimed", 0, "claimed", "new"))
	heir.Expect("claimed", "new")
	b.join().Expect("claimed", "new")
	b.untilEtcdHolds(2)

	unlock()
	b.untilEtcdHolds(1)
	sweeper.Eventually("claimed", "new")
}

func TestANodeThatHasYetToHearOfADeathCannotInherit(t *testing.T) {
	t.Parallel()
	b := newTestbed(t)
	heir, leaver := b.join(), b.join()
	leaver.Must(conformance.Put("k", "old"))
	heir.Eventually("k", "old")

	// The heir is held up in one change, and so sees none after it.
	heir.Listening.Lock()
	leaver.Must(conformance.Put("other", ""))
	leaver.Leave()
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	err := heir.Commit(ctx, conformance.PutIf("k", leaver.Key("k").Revision, "k", "inherited"))
	heir.Listening.Unlock()
	if err == nil {
		t.Error("a commit has returned before its outcome was seen")
	}
	heir.Must(conformance.Put("end", ""))
	heir.Expect("end", "")
}

// The lease is so long that gRPC's keep-alive never ends the silent connection.
func TestCommitsAndTheWatchLeaveASilentAddress(t *testing.T) {
	t.Parallel()
	b := newTestbed(t)
	etcd := strings.TrimPrefix(b.etcd, "http://")
	ways := []*gate{newGate(t, etcd), newGate(t, etcd)}
	m, other := conformance.Join(t, b.through(ways[0].addr+","+ways[1].addr)), b.join()
	for i, silent := range ways {
		func() {
			silent.Lock()
			defer silent.Unlock()
			round := strconv.Itoa(i)
			other.Must(conformance.Put("theirs", round))
			m.Must(conformance.PutIf("mine", m.Key("mine").Revision, "mine", round))
			m.Expect("theirs", round, "mine", round)
		}()
	}
}

// compact drops all of etcd's history, after writes that no node watches.
func (b *testbed) compact() (revision int64) {
	etcd := b.etcdClient()
	for range 2 {
		written, err := etcd.Put(b.t.Context(), "elsewhere", "")
		must(b.t, err)
		revision = written.Header.GetRevision()
	}
	_, err := etcd.Compact(b.t.Context(), revision, clientv3.WithCompactPhysical())
	must(b.t, err)
	return revision
}

func TestANodeLearnsWhatItMissedThoughThatIsCompacted(t *testing.T) {
	t.Parallel()
	b := &testbed{t: t, name: "compacted", etcd: localdbtest.Etcd(t).URL}
	writer, leaver := b.join(), b.join()
	absent, way := b.joinBehindAGate(t)
	absent.Must(conformance.Put("own", "1"))
	leaver.Must(conformance.Put("orphan", "1"))
	writer.Must(conformance.Put("same", "1", "changed", "1", "deleted", "1"))
	absent.Eventually("own", "1", "orphan", "1", "same", "1", "changed", "1", "deleted", "1")

	way.Lock()
	unlock := sync.OnceFunc(way.Unlock)
	defer unlock()
	way.sever()
	writer.Must(conformance.Put("changed", "2", "new", "2"))
	writer.Must(mesh.Txn{Delete: []string{"deleted"}})
	leaver.Leave()
	compacted := b.compact()
	unlock()

	absent.Eventually("own", "1", "same", "1", "changed", "2", "new", "2")
	if absent.Revision() < compacted {
		t.Errorf("it is at revision %d, of %d", absent.Revision(), compacted)
	}
	must(t, writer.Await(writer.Context, absent.Revision())) // or its envelopes would wait
	absent.Must(conformance.PutIf("changed", writer.Key("changed").Revision, "changed", "3"))
	absent.Expect("own", "1", "same", "1", "changed", "3", "new", "2")
}

func TestANodeDoesNotJoinThoseWithAnotherLayout(t *testing.T) {
	t.Parallel()
	b := newTestbed(t)
	etcd, key := b.etcdClient(), "/"+b.name+"/peer/694d9b6b0c6e3a05"
	_, err := etcd.Put(t.Context(), key, "a node of another release (registry layout 2): "+b.freeAddr())
	must(t, err)
	_, err = etcd.Put(t.Context(), "/"+b.name+"/key/theirs", "694d9b6b0c6e3a05value")
	must(t, err)
	b.refused([]string{mortal}, "cluster: a node of another release", "stop every node")
	b.untilEtcdHolds(1)

	// It waits for one whose lease is running out.
	n := b.prepare()
	n.launch()
	n.untilLogged("a node of another release")
	_, err = etcd.Delete(t.Context(), key)
	must(t, err)
	n.untilLogged("joined the cluster")
}

// BenchmarkWrite compares, for a user who is not root, the writes of a node that has 3,000 keys with those of one that has
// one. For scale, it does the same for plain puts under two leases.
func BenchmarkWrite(b *testing.B) {
	const many = 3000
	bed := &testbed{t: b, etcd: localdbtest.Etcd(b, "--bcrypt-cost=4").URL}
	ctx, root, ignore := b.Context(), bed.etcdClient(), func(_ any, err error) { must(b, err) }
	lease := func(keys int) clientv3.OpOption {
		granted, err := root.Grant(ctx, 3600)
		must(b, err)
		for i := range keys {
			ignore(root.Put(ctx, fmt.Sprint("/game/", keys, "/", i), "", clientv3.WithLease(granted.ID)))
		}
		return clientv3.WithLease(granted.ID)
	}
	smallLease, largeLease := lease(1), lease(many)
	ignore(root.UserAdd(ctx, "root", "unused"))
	ignore(root.UserGrantRole(ctx, "root", "root"))
	ignore(root.RoleAdd(ctx, "game"))
	ignore(root.RoleGrantPermission(ctx, "game", "/game", clientv3.GetPrefixRangeEnd("/game"), clientv3.PermissionType(clientv3.PermReadWrite)))
	ignore(root.UserAdd(ctx, "game", "game"))
	ignore(root.UserGrantRole(ctx, "game", "game"))
	ignore(root.AuthEnable(ctx))
	user, err := clientv3.New(clientv3.Config{Endpoints: []string{bed.etcd}, Username: "game", Password: "game"})
	must(b, err)
	defer user.Close()
	node := func(keys int) func() {
		config := cluster.Config{Etcd: []string{bed.etcd}, Name: fmt.Sprint("game", keys), EtcdUser: "game", EtcdPassword: "game"}
		m := conformance.Join(b, cluster.OnSharedPort(b, config))
		fill(m, keys)
		return func() { m.Must(conformance.PutIf("0", m.Key("0").Revision, "0", m.ID())) }
	}
	writes := []func(){
		node(1), node(many),
		func() { ignore(user.Put(ctx, "/game/small", "", smallLease)) }, func() { ignore(user.Put(ctx, "/game/large", "", largeLease)) },
	}
	spent := make([]float64, len(writes))
	for b.Loop() {
		for i, write := range writes {
			write() // the first after another kind finds the processes in a different state
			start := time.Now()
			write()
			spent[i] += time.Since(start).Seconds()
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1000*spent[1]/float64(b.N), "ms/write")
	b.ReportMetric(spent[1]/spent[0], "many/one")
	b.ReportMetric(spent[3]/spent[2], "leasedMany/one")
}
