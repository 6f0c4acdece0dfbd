//go:build unix

package cluster_test

import (
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/cmd/demo/localdb/localdbtest"
	"github.com/tactus-go/tactus/internal/mesh/conformance"
)

func TestWorldsGoOnAsTheyAreThoughEtcdHangsPastTheLease(t *testing.T) {
	t.Parallel()
	etcd := localdbtest.Etcd(t)
	b := newTestbed(t).withStore()
	b.etcd = etcd.URL
	first, second := b.start(mortal), b.start(mortal)
	ann, bob := b.play("1", client.QUIC, first), b.play("2", client.QUIC, second)
	ids := map[*node]string{first: first.id(), second: second.id()}
	leases, err := b.etcdClient().Leases(t.Context())
	must(t, err)

	must(t, etcd.Pause())
	playOn(7*time.Second, ann, bob)
	must(t, etcd.Resume())
	watcher := b.etcdClient()
	for _, old := range leases.Leases {
		until(t, "etcd has ended a lease", func() bool {
			left, err := watcher.TimeToLive(t.Context(), old.ID)
			return err == nil && left.GrantedTTL == 0
		})
	}
	playOn(6*time.Second, ann, bob) // longer than the nodes wait for each other

	for n, id := range ids {
		must(t, n.logIn())
		if n.id() != id || len(n.members()) != 2 {
			t.Errorf("the node that was %s sees %+v", id, n.members())
		}
	}
	expectUndisturbed(ann, bob)
}

// A leader that wakes from a pause may revoke any lease that it knew.
func TestANodeThatIsHeardIsGivenTimeForANewLease(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	heard, silent, witness := b.Join(), b.Join(), b.Join()
	heard.Must(conformance.Put("heard", ""))
	silent.Must(conformance.Put("silent", ""))
	witness.Eventually("heard", "", "silent", "")
	b.ways[heard].Lock()
	b.revoke(heard)
	b.Cut(silent)
	witness.Eventually("heard", "")

	b.Mend(heard)
	b.Mend(silent)
	heard.Must(conformance.Put("after", ""))
	witness.Eventually("heard", "", "after", "")
}

func TestANodeTakesANewLeaseIfItsKeyIsDeleted(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	m := b.Join()
	_, err := b.client.Delete(t.Context(), "/"+b.name+"/peer/"+m.ID())
	must(t, err)
	until(t, "it has a lease again", func() bool { return b.leaseOf(m) != clientv3.NoLease })
}
