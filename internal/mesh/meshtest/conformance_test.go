package meshtest_test

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/conformance"
	"github.com/tactus-go/tactus/internal/mesh/meshtest"
)

func TestTheMeshInMemoryKeepsTheContract(t *testing.T) {
	conformance.Run(t, func(t *testing.T) func() mesh.Cluster {
		m := meshtest.New(1, meshtest.Faults{Delay: time.Millisecond})
		t.Cleanup(m.Close)
		return func() mesh.Cluster { return m.NewNode() }
	})
}
