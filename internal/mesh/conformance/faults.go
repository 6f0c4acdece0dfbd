package conformance

import (
	"testing"
	"time"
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
