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

// Bed is an empty cluster, which loses no envelope by itself.
type Bed interface {
	// Join adds a node.
	Join() *Member
	// Isolate cuts a node off from the others but not from the registry, or puts it back.
	Isolate(m *Member, isolated bool)
	// Cut takes nodes off the network at once, and returns when their leases have run out.
	Cut(...*Member)
	// Mend puts one back, and returns when it has a new lease or is lost.
	Mend(*Member)
}

// Run has with give each of its tests a bed.
func Run(t *testing.T, with func(t *testing.T, test func(*testing.T, Bed))) {
	for name, test := range map[string]func(*testing.T, Bed){
		"NodesShareASecretAndNoID":            nodesShareASecretAndNoID,
		"ANewNodeIsGivenTheKeysOldestFirst":   aNewNodeIsGivenTheKeysOldestFirst,
		"AChangeNeedsItsCondition":            aChangeNeedsItsCondition,
		"OneOfManyClaimsWinsAndAllKnowWhich":  oneOfManyClaimsWinsAndAllKnowWhich,
		"ANodesKeysVanishAtOneRevision":       aNodesKeysVanishAtOneRevision,
		"AKeyThatHasVanishedIsAbsent":         aKeyThatHasVanishedIsAbsent,
		"ANodeThatHasLeftCanDoNothing":        aNodeThatHasLeftCanDoNothing,
		"EnvelopesKeepOrderAndAwaitRevisions": envelopesKeepOrderAndAwaitRevisions,
		"AnIsolatedNodeIsUnreachableBothWays": anIsolatedNodeIsUnreachableBothWays,
		"ANodeThatHasLeftIsNotUnreachable":    aNodeThatHasLeftIsNotUnreachable,
		"ANodePastItsLeaseIsBuriedByAnother":  aNodePastItsLeaseIsBuriedByAnother,
		"ANodeAloneOutlivesItsLease":          aNodeAloneOutlivesItsLease,
		"NodesThatAllLapseWaitForEachOther":   nodesThatAllLapseWaitForEachOther,
		"OneThatDoesNotComeBackIsBuried":      oneThatDoesNotComeBackIsBuried,
		"ANewNodeBuriesTheDeadBeforeItGoesOn": aNewNodeBuriesTheDeadBeforeItGoesOn,
	} {
		t.Run(name, func(t *testing.T) { with(t, test) })
	}
}

func nodesShareASecretAndNoID(t *testing.T, bed Bed) {
	a, b := bed.Join(), bed.Join()
	if a.ID() == b.ID() || len(a.Secret()) != 32 || !bytes.Equal(a.Secret(), b.Secret()) {
		t.Errorf("%s has %x, and %s has %x", a.ID(), a.Secret(), b.ID(), b.Secret())
	}
	b.Expect()
}

func aNewNodeIsGivenTheKeysOldestFirst(t *testing.T, bed Bed) {
	a := bed.Join()
	for _, key := range []string{"z", "gone", "a", "z"} {
		a.Must(Put(key, ""))
	}
	a.Must(mesh.Txn{Delete: []string{"gone", "never there"}})
	b := bed.Join()
	b.Expect("z", "", "a", "")
	b.note(func() {
		if first := b.history[0]; first.Key != "z" || first.Revision != a.Key("z").Revision {
			t.Errorf("it was given %+v", b.history)
		}
	})
}

func aChangeNeedsItsCondition(_ *testing.T, bed Bed) {
	a, b := bed.Join(), bed.Join()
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

func oneOfManyClaimsWinsAndAllKnowWhich(t *testing.T, bed Bed) {
	const keys = 30
	members := []*Member{bed.Join(), bed.Join(), bed.Join()}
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

func aNodesKeysVanishAtOneRevision(t *testing.T, bed Bed) {
	const keys = 200
	leaver, a, b := bed.Join(), bed.Join(), bed.Join()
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
	bed.Join().Expect("taken", "a's")
}

func aKeyThatHasVanishedIsAbsent(_ *testing.T, bed Bed) {
	leaver, a := bed.Join(), bed.Join()
	leaver.Must(Put("k", "old"))
	leaver.Leave()
	a.Must(PutIf("k", leaver.Key("k").Revision, "k", "inherited"))
	a.Expect()
	a.Must(PutIf("k", 0, "k", "new"))
	a.Expect("k", "new")
}

func aNodeThatHasLeftCanDoNothing(t *testing.T, bed Bed) {
	leaver, a := bed.Join(), bed.Join()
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

func envelopesKeepOrderAndAwaitRevisions(t *testing.T, bed Bed) {
	const count = 50
	receiver, sender := bed.Join(), bed.Join()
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
