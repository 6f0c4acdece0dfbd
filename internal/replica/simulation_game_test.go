package replica

import (
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
)

// secret is in every server-only string, and must be in no snapshot.
const secret = "for the server alone"

// simulated is an entity of the simulation.
type simulated struct {
	*Entity
	version  *version // nil after a change
	activity float64  // its chance of changing before a snapshot
	jumps    int
}

// play makes the changes between two snapshots.
func (s *simulation) play() {
	if s.chance(0.15) && len(s.entities) < 20 {
		s.spawn()
	}
	if s.chance(0.1) && len(s.entities) > 6 {
		i := s.random.IntN(len(s.entities))
		s.entities[i].Despawn()
		s.entities = slices.Delete(s.entities, i, i+1)
	}
	switch e, p := pick(s.random, s.entities...), pick(s.random, s.peers...); s.random.IntN(30) {
	case 0, 1, 2:
		e.SetOwner(&p.Viewer)
	case 3, 4:
		e.SetOwner(nil)
	case 5:
		p.SetAvatar(e.Entity)
	case 6:
		p.Follow(e.Entity)
	case 7:
		p.LookFrom(s.random.Float32()*100-50, s.random.Float32()*100-50)
	case 8, 9:
		s.change(e, e.table.Type.Descriptor().Fields().Get(0))
		e.Teleport()
		e.jumps++
	}
	for _, e := range s.entities {
		fields := e.table.Type.Descriptor().Fields()
		for s.chance(e.activity) {
			// A few fields change often, so that they come back to a value while it is in flight.
			s.change(e, fields.Get(s.random.IntN(pick(s.random, min(2, fields.Len()), fields.Len()))))
		}
	}
	for _, p := range s.peers {
		if p.Input += uint64(s.random.IntN(2)); s.chance(0.2) {
			p.sendLetter()
		}
	}
}

func (s *simulation) spawn() {
	t := s.tables[max(0, s.random.IntN(2*len(s.tables))-len(s.tables))]
	e := &simulated{Entity: t.Spawn(t.Type.New().Interface()), activity: pick(s.random, 0.02, 0.2, 0.6)}
	for fields := t.Type.Descriptor().Fields(); s.chance(0.8); {
		s.change(e, fields.Get(s.random.IntN(fields.Len())))
	}
	s.entities = append(s.entities, e)
}

// change clears a field, or gives it one of a few values, so that values recur.
func (s *simulation) change(e *simulated, fd protoreflect.FieldDescriptor) {
	e.version = nil
	switch m := e.Message.ProtoReflect(); {
	case s.chance(0.3):
		m.Clear(fd)
	case fd.IsMap():
		key := protoreflect.ValueOfString(pick(s.random, "", "a", "b")).MapKey()
		m.Mutable(fd).Map().Set(key, s.value(fd.MapValue()))
	case fd.IsList():
		m.Mutable(fd).List().Append(s.value(fd))
	default:
		m.Set(fd, s.value(fd))
	}
}

func (s *simulation) value(fd protoreflect.FieldDescriptor) protoreflect.Value {
	var v any
	switch r := s.random; fd.Kind() {
	case protoreflect.FloatKind:
		v = pick[float32](r, -60, 30, 30.001, 90, 5000)
	case protoreflect.DoubleKind:
		v = pick(r, -45, 0.1, 0.1, 50, math.NaN(), math.Inf(1))
	case protoreflect.Int32Kind:
		v = pick[int32](r, 0, -1, math.MaxInt32)
	case protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		v = pick[int64](r, 1, math.MinInt64)
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		v = pick[uint32](r, 0, 7, math.MaxUint32)
	case protoreflect.Uint64Kind:
		v = pick[uint64](r, 1, math.MaxUint64)
	case protoreflect.BoolKind:
		v = true
	case protoreflect.EnumKind:
		v = pick[protoreflect.EnumNumber](r, 1, 2, 99)
	case protoreflect.StringKind:
		if v = pick(r, "", "a", "żółw"); fd.Name() == "plan" {
			v = secret
		}
	case protoreflect.BytesKind:
		v = []byte(strings.Repeat("b", pick(r, 1, 600, wire.MaxDatagram-70+r.IntN(70), 3000)))
	default:
		v = pick(r, &testpb.Item{}, &testpb.Item{Name: "axe"}, &testpb.Item{Weight: -3}).ProtoReflect()
	}
	return protoreflect.ValueOf(v)
}
