package replica

import (
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/wire"
)

// State is entities by their table's name and their id.
type State map[string]map[uint32]proto.Message

// Differs describes the first way in which a client's state is not the viewer's
// view of the last capture, or returns "". It is a check on replication, so it
// works by brute force, and uses neither the grid nor the codec.
func (s *Source) Differs(v *Viewer, client State) string {
	for _, t := range s.replicated {
		held := maps.Clone(client[t.Name])
		for e := range t.All() {
			got, holds := held[e.ID()]
			delete(held, e.ID())
			switch may, must := t.mayAndMustShow(e, v); {
			case holds && !may:
				return fmt.Sprintf("table %q, entity %d: the client holds it, but it is out of view", t.Name, e.ID())
			case !holds && must:
				return fmt.Sprintf("table %q, entity %d: the client lacks it", t.Name, e.ID())
			case holds:
				if difference := Difference(t.viewOf(e, v), got, "on the server", "on the client"); difference != "" {
					return fmt.Sprintf("table %q, entity %d, %s", t.Name, e.ID(), difference)
				}
			}
		}
		if len(held) > 0 {
			id := slices.Min(slices.Collect(maps.Keys(held)))
			return fmt.Sprintf("table %q, entity %d: the client holds it, but it does not exist", t.Name, id)
		}
	}
	return ""
}

// viewOf returns an entity's last capture as a viewer should have it.
func (t *Table) viewOf(e *Entity, v *Viewer) proto.Message {
	reach := wire.ForEveryone
	if e.owner == v {
		reach = wire.ForOwner
	} else if v.isAllyOf(e) {
		reach = wire.ForGroup
	}
	return Project(t.decode(t.source.Sieve.Sift(t.Type.Descriptor(), slices.Clone(e.encoded), reach)), reach)
}

// mayAndMustShow differ for an entity in the band of hysteresis.
func (t *Table) mayAndMustShow(e *Entity, v *Viewer) (may, must bool) {
	switch {
	case !e.captured():
		return false, false
	case e.owner == v:
		return !e.handed, !e.handed
	case t.Visibility == OwnerOnly || t.Visibility == GroupOnly && !v.isAllyOf(e) || t.Filter != nil && !t.Filter(v, e):
		return false, false
	case t.Radius == 0:
		return true, true
	default:
		v.UpdateViewpoint()
		return v.near(e, t.Radius+t.Hysteresis), v.near(e, t.Radius)
	}
}

// Project returns a copy of an entity as a player with that reach should receive it.
func Project(entity proto.Message, reach wire.Reach) proto.Message {
	m := proto.Clone(entity)
	project(m.ProtoReflect(), reach, quantizer{})
	return m
}

func project(m protoreflect.Message, reach wire.Reach, inherited quantizer) {
	m.SetUnknown(nil)
	for i := range m.Descriptor().Fields().Len() {
		fd := m.Descriptor().Fields().Get(i)
		if !m.Has(fd) {
			continue
		}
		switch value, q := m.Get(fd), quantizerOf(fd, inherited); {
		case wire.ReachOf(fd) > reach:
			m.Clear(fd)
		case fd.IsList():
			for i, list := 0, value.List(); i < list.Len(); i++ {
				list.Set(i, projected(fd, list.Get(i), reach, q))
			}
		case fd.IsMap():
			for key, entry := range value.Map().Range {
				value.Map().Set(key, projected(fd.MapValue(), entry, reach, q))
			}
		default:
			m.Set(fd, projected(fd, value, reach, q))
		}
	}
}

func projected(fd protoreflect.FieldDescriptor, value protoreflect.Value, reach wire.Reach, q quantizer) protoreflect.Value {
	if fd.Message() != nil {
		project(value.Message(), reach, q)
	} else if isFloat(fd) && q.bits > 0 && reach != wire.ForOwner {
		return floatValue(fd, q.restore(q.quantize(value.Float())))
	}
	return value
}
