package meshtest_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/internal/mesh/conformance"
	"github.com/tactus-go/tactus/internal/mesh/meshtest"
)

type bed struct {
	t     *testing.T
	mesh  *meshtest.Mesh
	nodes map[*conformance.Member]*meshtest.Node
}

func (b bed) Join() *conformance.Member {
	node := b.mesh.NewNode()
	m := conformance.Join(b.t, node)
	b.nodes[m] = node
	return m
}

func (b bed) Isolate(m *conformance.Member, isolated bool) { b.nodes[m].Isolate(isolated) }

func (b bed) Cut(members ...*conformance.Member) {
	for _, m := range members {
		b.nodes[m].Cut(true)
	}
	time.Sleep(meshtest.Lease + time.Second)
}

func (b bed) Mend(m *conformance.Member) {
	b.nodes[m].Cut(false)
	time.Sleep(time.Second)
}

func TestTheMeshInMemoryKeepsTheContract(t *testing.T) {
	conformance.Run(t, func(t *testing.T, test func(*testing.T, conformance.Bed)) {
		synctest.Test(t, func(t *testing.T) {
			m := meshtest.New(1, meshtest.Faults{Delay: time.Millisecond})
			t.Cleanup(func() {
				m.Close()
				time.Sleep(time.Second) // for its goroutines to notice
			})
			test(t, bed{t, m, map[*conformance.Member]*meshtest.Node{}})
		})
	})
}
