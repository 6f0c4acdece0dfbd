package vectors

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

// story is one view, and the messages that a client gets in it.
type story struct {
	Name  string          `json:"name"`
	View  json.RawMessage `json:"view"`
	Steps []step          `json:"steps"`
	// Error is part of what the last step, or else the view, is refused with.
	Error string `json:"error,omitempty"`
}

// step is a message, and the client's copy after it.
type step struct {
	Note    string   `json:"note,omitempty"`
	Message octets   `json:"message"`
	Tick    uint64   `json:"tick"`
	Input   uint64   `json:"input"`
	Newest  uint64   `json:"newest"`
	Applied uint32   `json:"applied"`
	State   []entity `json:"state"`
	Drawn   []drawn  `json:"drawn,omitempty"`
}

type entity struct {
	Table string          `json:"table"`
	ID    uint32          `json:"id"`
	Role  int             `json:"role"`
	Value json.RawMessage `json:"value"`
}

// drawn is the interpolated floats of the first table's first entity at a tick.
type drawn struct {
	Tick   float64   `json:"tick"`
	Floats []float64 `json:"floats"`
}

func newMessage(t *testing.T, table *replica.CopiedTable) proto.Message {
	messageType, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(table.Type))
	check(t, err)
	return messageType.New().Interface()
}

// floatsAt returns what is drawn of the first entity, whose history has taken its earlier states.
func floatsAt(t *testing.T, c *replica.Copy, history *replica.History, tick float64) []float64 {
	table := c.Tables[0]
	m := newMessage(t, table).ProtoReflect()
	floats := table.Floats(m.Descriptor())
	history.Take(table.Entities[0])
	return floats.Get(history.At(tick, m.Type(), floats))
}

// apply gives the client a message, and returns what it then holds.
func apply(t *testing.T, c *replica.Copy, message octets) (step, replica.State, error) {
	take := c.ApplySnapshot
	if wire.Kind(message[0]) == wire.KindChanges {
		take = c.ApplyChanges
	}
	if err := take(message[1:]); err != nil {
		return step{}, nil, err
	}
	s := step{Message: message, Tick: c.Tick, Input: c.Input, Newest: c.Ack.Newest, Applied: c.Ack.Applied, State: []entity{}}
	state := replica.State{}
	for _, table := range c.Tables {
		state[table.Name] = map[uint32]proto.Message{}
		for _, e := range table.Entities {
			m := newMessage(t, table)
			if err := e.Read(m); err != nil {
				return step{}, nil, err
			}
			state[table.Name][e.ID] = m
			s.State = append(s.State, entity{Table: table.Name, ID: e.ID, Role: roleOf(e), Value: toJSON(t, m)})
		}
	}
	return s, state, nil
}

func roleOf(e *replica.CopiedEntity) int {
	switch {
	case e.IsAvatar():
		return 2
	case e.Owned():
		return 1
	default:
		return 0
	}
}

func TestTheDecoderGivesTheStates(t *testing.T) {
	for _, s := range slices.Concat(load[[]story](t, "encoded.json"), load[[]story](t, "crafted.json")) {
		t.Run(s.Name, func(t *testing.T) {
			if err := follow(t, s); s.Error == "" {
				check(t, err)
			} else {
				expectError(t, err, s.Error)
			}
		})
	}
}

func follow(t *testing.T, s story) error {
	c, err := replica.NewCopy(fromJSON(t, s.View, new(wirepb.View)))
	if err != nil {
		return err
	}
	history := new(replica.History)
	for _, table := range c.Tables {
		table.Record()
	}
	for i, want := range s.Steps {
		got, state, err := apply(t, c, want.Message)
		if err != nil && i == len(s.Steps)-1 {
			return err
		}
		check(t, err)
		if got.Tick != want.Tick || got.Input != want.Input || got.Newest != want.Newest || got.Applied != want.Applied {
			t.Errorf("step %d: tick %d, input %d, ack %+v", i, got.Tick, got.Input, c.Ack)
		}
		if !slices.EqualFunc(got.State, want.State, func(got, want entity) bool {
			m := state[got.Table][got.ID]
			return got.Table == want.Table && got.ID == want.ID && got.Role == want.Role &&
				proto.Equal(m, fromJSON(t, want.Value, m.ProtoReflect().New().Interface()))
		}) {
			t.Errorf("step %d: the client holds %v", i, state)
		}
		for _, d := range want.Drawn {
			near := func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }
			if floats := floatsAt(t, c, history, d.Tick); !slices.EqualFunc(floats, d.Floats, near) {
				t.Errorf("step %d: at tick %v the client draws %v, want %v", i, d.Tick, floats, d.Floats)
			}
		}
	}
	return nil
}
