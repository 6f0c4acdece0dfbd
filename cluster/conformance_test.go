//go:build unix

package cluster_test

import (
	"testing"

	"github.com/tactus-go/tactus/cluster"
	"github.com/tactus-go/tactus/internal/mesh/conformance"
)

// bed is a [conformance.Bed] in the tests' own process.
type bed struct{ *testbed }

func (b bed) Join() *conformance.Member { return b.join() }

func (b bed) Isolate(m *conformance.Member, isolated bool) {
	if isolated {
		cluster.Muted.Store(m.ID(), nil)
		cluster.Deafened.Store(m.ID(), nil)
	} else {
		cluster.Muted.Delete(m.ID())
		cluster.Deafened.Delete(m.ID())
	}
}

func TestTheRealClusterKeepsTheContract(t *testing.T) {
	t.Parallel()
	conformance.Run(t, func(t *testing.T, test func(*testing.T, conformance.Bed)) {
		t.Parallel()
		test(t, bed{newTestbed(t)})
	})
}

func TestNodesAreUnreachableToEachOtherIfOneWayFails(t *testing.T) {
	t.Parallel()
	b := newTestbed(t)
	deaf, other := b.join(), b.join()
	cluster.Deafened.Store(deaf.ID(), nil)
	deaf.UntilUnreachable(other)
	other.UntilUnreachable(deaf)
	cluster.Deafened.Delete(deaf.ID())
	deaf.UntilUnreachable()
	other.UntilUnreachable()
}
