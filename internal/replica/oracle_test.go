package replica

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/testpb"
)

func TestTheOracleNamesEachKindOfDifference(t *testing.T) {
	r := newRig(t, ampleBudget)
	bodies := r.table(&testpb.Body{}, TableConfig{Position: position, Radius: 10})
	near, far := bodies.Spawn(&testpb.Body{Hp: 1, Hand: "ace"}).ID(), bodies.Spawn(&testpb.Body{X: 1000}).ID()
	c, right := r.join(), &testpb.Body{Hp: 1}
	c.LookFrom(0, 0)
	r.step(1)
	for want, held := range map[string]map[uint32]proto.Message{
		"entity 1: the client lacks it":              {},
		"field hp: 1 on the server, 0 on the client": {near: &testpb.Body{}},
		`field hand: "" on the server, "ace"`:        {near: &testpb.Body{Hp: 1, Hand: "ace"}},
		"but it is out of view":                      {near: right, far: &testpb.Body{X: 1000}},
		"but it does not exist":                      {near: right, 99: right},
	} {
		if got := r.Differs(&c.Viewer, State{"Body": held}); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
