package conformance

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/mesh"
)

func anIsolatedNodeIsUnreachableBothWays(t *testing.T, bed Bed) {
	isolated, a, b := bed.Join(), bed.Join(), bed.Join()
	start := time.Now()
	bed.Isolate(isolated, true)
	a.UntilUnreachable(isolated)
	if waited := time.Since(start); waited < time.Second {
		t.Errorf("it is unreachable after only %v", waited)
	}
	b.UntilUnreachable(isolated)
	isolated.UntilUnreachable(a, b)
	isolated.Must(Put("k", "kept"))
	a.Eventually("k", "kept")

	bed.Isolate(isolated, false)
	for _, m := range []*Member{isolated, a, b} {
		m.UntilUnreachable()
	}
}

func aNodeThatHasLeftIsNotUnreachable(_ *testing.T, bed Bed) {
	leaver, a := bed.Join(), bed.Join()
	bed.Isolate(leaver, true)
	a.UntilUnreachable(leaver)
	leaver.Leave()
	a.UntilUnreachable()
}

// owners returns a node for each key, once all of them know that it has put that.
func owners(bed Bed, keys ...string) (members []*Member) {
	var pairs []string
	for _, key := range keys {
		m := bed.Join()
		m.Must(Put(key, ""))
		members, pairs = append(members, m), append(pairs, key, "")
	}
	for _, m := range members {
		m.Eventually(pairs...)
	}
	return members
}

func expectLost(t *testing.T, m *Member) {
	t.Helper()
	err := mesh.Commit(m.Context, m, Put("late", ""))
	if !errors.Is(err, mesh.ErrLost) {
		t.Fatalf("a buried node commits with %v", err)
	}
	<-m.Lost()
}

func aNodePastItsLeaseIsBuriedByAnother(t *testing.T, bed Bed) {
	members := owners(bed, "oldest", "second", "survivor")
	bed.Cut(members[0], members[1])
	members[2].Eventually("survivor", "")
	for _, m := range members[:2] {
		bed.Mend(m)
		expectLost(t, m)
	}
}

func aNodeAloneOutlivesItsLease(_ *testing.T, bed Bed) {
	m := owners(bed, "k")[0]
	written := m.Key("k").Revision
	bed.Cut(m)
	bed.Mend(m)
	m.Must(PutIf("k", written, "after", ""))
	bed.Join().Expect("k", "", "after", "")
}

func nodesThatAllLapseWaitForEachOther(t *testing.T, bed Bed) {
	members := owners(bed, "a", "b", "c")
	bed.Cut(members...)
	members[0].UntilUnreachable(members[1:]...)
	for _, m := range members {
		bed.Mend(m)
	}
	for _, m := range members {
		m.Must(Put("after", ""))
		m.Expect("a", "", "b", "", "c", "", "after", "")
		m.note(func() {
			if slices.ContainsFunc(m.history, func(c mesh.Change) bool { return c.Deleted }) {
				t.Errorf("a node was told %+v", m.history)
			}
		})
	}
}

func oneThatDoesNotComeBackIsBuried(t *testing.T, bed Bed) {
	members := owners(bed, "late", "early")
	bed.Cut(members...)
	bed.Mend(members[1])
	members[1].Eventually("early", "")
	bed.Mend(members[0])
	expectLost(t, members[0])
}

func aNewNodeBuriesTheDeadBeforeItGoesOn(t *testing.T, bed Bed) {
	members := owners(bed, "a", "b")
	bed.Cut(members...)
	bed.Join().Expect()
	for _, m := range members {
		bed.Mend(m)
		expectLost(t, m)
	}
}
