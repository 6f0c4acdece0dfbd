package replica

import (
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/wire"
	tactusv1 "github.com/tactus-go/tactus/proto/tactus/v1"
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
	a := others
	if e.owner == v {
		a = owner
	}
	return Project(t.decode(t.appendSifted(&t.source.Sieve, nil, e.encoded, a)), a == owner)
}

// mayAndMustShow differ for an entity in the band of hysteresis.
func (t *Table) mayAndMustShow(e *Entity, v *Viewer) (may, must bool) {
	switch {
	case !e.captured():
		return false, false
	case e.owner == v:
		return !e.handed, !e.handed
	case t.Visibility == OwnerOnly || t.Filter != nil && !t.Filter(v, e):
		return false, false
	case t.Radius == 0:
		return true, true
	default:
		v.UpdateViewpoint()
		return v.near(e, t.Radius+t.Hysteresis), v.near(e, t.Radius)
	}
}

// Project returns a copy of an entity as its owner, or another player, should receive it.
func Project(entity proto.Message, forOwner bool) proto.Message {
	m := proto.Clone(entity).ProtoReflect()
	m.SetUnknown(nil)
	for i := range m.Descriptor().Fields().Len() {
		fd := m.Descriptor().Fields().Get(i)
		switch o := wire.OptionsOf(fd); {
		case o.GetVisibility() == tactusv1.Visibility_VISIBILITY_SERVER_ONLY,
			o.GetVisibility() == tactusv1.Visibility_VISIBILITY_OWNER_ONLY && !forOwner:
			m.Clear(fd)
		case o.GetBits() > 0 && !forOwner:
			q := quantizer{bits: o.GetBits(), min: o.GetMin(), max: o.GetMax(), angle: o.GetAngle()}
			setFloat(m, fd, q.restore(q.quantize(m.Get(fd).Float())))
		}
	}
	return m.Interface()
}
