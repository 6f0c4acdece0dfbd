// Package conformance checks a [mesh.Cluster] against its contract, so that the one in memory can stand for the real one.
package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
)

// Run calls open for an empty cluster in each of its tests, and what that returns for each node.
// The cluster must lose no envelope.
func Run(t *testing.T, open func(*testing.T) func() mesh.Cluster) {
	for name, test := range map[string]func(t *testing.T, join func() *Member){
		"NodesShareASecretAndNoID":            nodesShareASecretAndNoID,
		"ANewNodeIsGivenTheKeysOldestFirst":   aNewNodeIsGivenTheKeysOldestFirst,
		"AChangeNeedsItsCondition":            aChangeNeedsItsCondition,
		"OneOfManyClaimsWinsAndAllKnowWhich":  oneOfManyClaimsWinsAndAllKnowWhich,
		"ANodesKeysVanishAtOneRevision":       aNodesKeysVanishAtOneRevision,
		"AKeyThatHasVanishedIsAbsent":         aKeyThatHasVanishedIsAbsent,
		"ANodeThatHasLeftCanDoNothing":        aNodeThatHasLeftCanDoNothing,
		"EnvelopesKeepOrderAndAwaitRevisions": envelopesKeepOrderAndAwaitRevisions,
	} {
		t.Run(name, func(t *testing.T) {
			node := open(t)
			test(t, func() *Member { return Join(t, node()) })
		})
	}
}

func nodesShareASecretAndNoID(t *testing.T, join func() *Member) {
	a, b := join(), join()
	if a.ID() == b.ID() || len(a.Secret()) != 32 || !bytes.Equal(a.Secret(), b.Secret()) {
		t.Errorf("%s has %x, and %s has %x", a.ID(), a.Secret(), b.ID(), b.Secret())
	}
	b.Expect()
}

func aNewNodeIsGivenTheKeysOldestFirst(t *testing.T, join func() *Member) {
	a := join()
	for _, key := range []string{"z", "gone", "a", "z"} {
		a.Must(Put(key, ""))
	}
	a.Must(mesh.Txn{Delete: []string{"gone", "never there"}})
	b := join()
	b.Expect("z", "", "a", "")
	b.note(func() {
		if first := b.history[0]; first.Key != "z" || first.Revision != a.Key("z").Revision {
			t.Errorf("it was given %+v", b.history)
		}
	})
}

func aChangeNeedsItsCondition(_ *testing.T, join func() *Member) {
	a, b := join(), join()
	a.Must(PutIf("k", 0, "k", "first", "extra", "1"))
	first := a.Key("k").Revision
	b.Must(PutIf("k", 0, "k", "second"))
	b.Expect("k", "first", "extra", "1")
	b.Must(PutIf("k", first, "k", "third"))
	a.Must(mesh.Txn{If: "k", At: first, Delete: []string{"k", "extra"}})
	a.Expect("k", "third", "extra", "1")
	third := a.Key("k").Revision
	a.Must(mesh.Txn{If: "k", At: third, Delete: []string{"k", "extra"}})
	b.Must(PutIf("k", third, "k", "fourth"))
	b.Expect()
}

func oneOfManyClaimsWinsAndAllKnowWhich(t *testing.T, join func() *Member) {
	const keys = 30
	members := []*Member{join(), join(), join()}
	var claiming sync.WaitGroup
	for _, m := range members {
		for i := range keys {
			claiming.Go(func() {
				key := fmt.Sprint(i)
				err := mesh.Commit(m.Context, m, PutIf(key, 0, key, m.ID()))
				if err != nil || m.Key(key).Revision == 0 {
					t.Errorf("after a claim, with %v, its key is %+v", err, m.Key(key))
				}
			})
		}
	}
	claiming.Wait()
	members[0].Must(Put("end", ""))
	members[0].note(func() {
		if history := members[0].history; len(history) != keys+1 {
			t.Errorf("%d keys were written %d times", keys+1, len(history))
		}
	})
}

func aNodesKeysVanishAtOneRevision(t *testing.T, join func() *Member) {
	const keys = 200
	leaver, a, b := join(), join(), join()
	for i := 0; i < keys; i += 2 {
		leaver.Must(Put(fmt.Sprint(i), "", fmt.Sprint(i+1), ""))
	}
	leaver.Must(Put("taken", "leaver's"))
	a.Must(Put("taken", "a's"))
	leaver.Leave()
	var revisions []int64
	for _, m := range []*Member{a, b} {
		m.Eventually("taken", "a's")
		m.note(func() {
			for _, c := range m.history {
				if c.Deleted {
					revisions = append(revisions, c.Revision)
				}
			}
		})
	}
	if len(revisions) != 2*keys || slices.Min(revisions) != slices.Max(revisions) {
		t.Errorf("two nodes saw %d keys go at %v", keys, revisions)
	}
	join().Expect("taken", "a's")
}

func aKeyThatHasVanishedIsAbsent(_ *testing.T, join func() *Member) {
	leaver, a := join(), join()
	leaver.Must(Put("k", "old"))
	leaver.Leave()
	a.Must(PutIf("k", leaver.Key("k").Revision, "k", "inherited"))
	a.Expect()
	a.Must(PutIf("k", 0, "k", "new"))
	a.Expect("k", "new")
}

func aNodeThatHasLeftCanDoNothing(t *testing.T, join func() *Member) {
	leaver, a := join(), join()
	leaver.Leave()
	leaver.Leave()
	select {
	case <-leaver.Lost():
	default:
		t.Error("it is not lost")
	}
	commit, await := leaver.Commit(leaver.Context, Put("k", "")), leaver.Await(leaver.Context, leaver.Revision()+1)
	if !errors.Is(commit, mesh.ErrLost) || !errors.Is(await, mesh.ErrLost) || leaver.Send(a.ID(), new(meshpb.Envelope)) {
		t.Errorf("it commits with %v, and awaits with %v, or it can send", commit, await)
	}
	a.Must(Put("end", ""))
	a.Expect("end", "")
	if a.Send(leaver.ID(), new(meshpb.Envelope)) {
		t.Error("it can be sent to")
	}
}

func envelopesKeepOrderAndAwaitRevisions(t *testing.T, join func() *Member) {
	const count = 50
	receiver, sender := join(), join()
	for i := range count {
		sender.Must(Put("k", fmt.Sprint(i)))
		if !sender.Send(receiver.ID(), &meshpb.Envelope{From: fmt.Sprint(i), Revision: sender.Revision()}) {
			t.Fatal("an envelope was refused")
		}
	}
	receiver.until("all have come", func() bool { return len(receiver.envelopes) == count })
	for i, e := range receiver.envelopes {
		if e.GetFrom() != fmt.Sprint(i) {
			t.Fatalf("envelope %s came as number %d", e.GetFrom(), i)
		}
	}
}
