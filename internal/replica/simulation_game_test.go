package replica

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/wire"
)

// secrets begin the strings of hidden fields, by the reach that they need. The entity's id follows.
var secrets = map[wire.Reach]string{wire.ForGroup: "for the group of ", wire.ForOwner: "for the owner of ", wire.ForNobody: "for nobody, from "}

func secretOf(reach wire.Reach, id uint32) string { return fmt.Sprintf("%s%010d", secrets[reach], id) }

// simulated is an entity of the simulation.
type simulated struct {
	*Entity
	version  *version // nil after a change
	activity float64  // its chance of changing before a snapshot
	jumps    int
	group    string // its own
}

// reachOf works out what a peer may see of an entity, from what the game has done.
func (e *simulated) reachOf(p *peer) wire.Reach {
	group := e.group
	if owner := e.Owner(); group == "" && owner != nil {
		group = owner.Player.(*peer).team
	}
	switch {
	case e.Owner() == &p.Viewer:
		return wire.ForOwner
	case group != "" && group == p.team:
		return wire.ForGroup
	default:
		return wire.ForEveryone
	}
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
	case 10, 11:
		e.group = pick(s.random, "", "red", "blue")
		e.SetGroup(e.group)
	case 12:
		p.team = pick(s.random, "", "red", "red", "blue")
		p.SetGroup(p.team)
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
	t := s.tables[pick(s.random, 0, 1, s.random.IntN(len(s.tables)))]
	e := &simulated{Entity: t.Spawn(t.Type.New().Interface()), activity: pick(s.random, 0.02, 0.2, 0.6)}
	for fields := t.Type.Descriptor().Fields(); s.chance(0.8); {
		s.change(e, fields.Get(s.random.IntN(fields.Len())))
	}
	s.entities = append(s.entities, e)
}

func (s *simulation) change(e *simulated, fd protoreflect.FieldDescriptor) {
	e.version, s.changing = nil, e.ID()
	s.changeField(e.Message.ProtoReflect(), fd, 0)
}

// changeField clears a field, changes a part of it, or gives it one of a few values, so that values recur.
func (s *simulation) changeField(m protoreflect.Message, fd protoreflect.FieldDescriptor, depth int) {
	switch {
	case s.chance(0.02) || fd.Cardinality() != protoreflect.Repeated && s.chance(0.2) || depth > 3:
		m.Clear(fd)
	case fd.IsMap():
		entries, key := m.Mutable(fd).Map(), protoreflect.ValueOfString(strings.Repeat("k", s.random.IntN(12))).MapKey()
		if s.chance(0.2) {
			entries.Clear(key)
		} else {
			s.changeMessage(entries.Mutable(key).Message(), depth)
		}
	case fd.IsList():
		s.changeList(m.Mutable(fd).List(), fd, depth)
	case fd.Message() != nil:
		s.changeMessage(m.Mutable(fd).Message(), depth)
	default:
		m.Set(fd, s.value(fd))
	}
}

func (s *simulation) changeMessage(m protoreflect.Message, depth int) {
	for fields := m.Descriptor().Fields(); s.chance(0.6); {
		s.changeField(m, fields.Get(s.random.IntN(fields.Len())), depth+1)
	}
}

// changeList fills a list, or else inserts, removes, moves or changes an element.
func (s *simulation) changeList(list protoreflect.List, fd protoreflect.FieldDescriptor, depth int) {
	changed := func(element protoreflect.Value) protoreflect.Value {
		if fd.Message() == nil {
			return s.value(fd)
		}
		s.changeMessage(element.Message(), depth)
		return element
	}
	if list.Len() == 0 {
		for range 1 + s.random.IntN(20>>(3*depth)+1) {
			list.Append(changed(list.NewElement()))
		}
		return
	}
	var elements []protoreflect.Value
	for i := range list.Len() {
		elements = append(elements, list.Get(i))
	}
	switch i := s.random.IntN(len(elements)); s.random.IntN(5) {
	case 0:
		elements = slices.Insert(elements, i, changed(list.NewElement()))
	case 1:
		elements = slices.Delete(elements, i, i+1)
	case 2:
		elements = slices.Concat(elements[i:i+1], elements[:i], elements[i+1:])
	default:
		elements[i] = changed(elements[i])
	}
	list.Truncate(0)
	for _, element := range elements {
		list.Append(element)
	}
}

func (s *simulation) value(fd protoreflect.FieldDescriptor) protoreflect.Value {
	var v any
	switch r := s.random; fd.Kind() {
	case protoreflect.FloatKind:
		v = pick[float32](r, -60, 0, 3, 30, 30.001, 90, 5000)
	case protoreflect.DoubleKind:
		v = pick(r, -45, 0.1, 0.1, 50, math.NaN(), math.Inf(1))
	case protoreflect.Int32Kind, protoreflect.Sint32Kind:
		v = pick[int32](r, 0, -1, math.MaxInt32)
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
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
		if v = pick(r, "", "a", "żółw"); wire.ReachOf(fd) != wire.ForEveryone && s.chance(0.8) {
			v = secretOf(wire.ReachOf(fd), s.changing)
		}
	default:
		v = []byte(strings.Repeat("b", pick(r, 1, 600, wire.MaxDatagram-70+r.IntN(70), 3000)))
	}
	return protoreflect.ValueOf(v)
}
