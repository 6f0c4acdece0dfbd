package replica

import "google.golang.org/protobuf/reflect/protoreflect"

// Locate says where to draw the entity on a map, without running a game's code: at its last
// captured position or, if its table has none, at its floating-point fields x and y.
func (e *Entity) Locate() (x, y float32, ok bool) {
	if e.table.Position != nil {
		return e.x, e.y, e.captured()
	}
	m := e.Message.ProtoReflect()
	x, hasX := floatNamed(m, "x")
	y, hasY := floatNamed(m, "y")
	return x, y, hasX && hasY
}

func floatNamed(m protoreflect.Message, name protoreflect.Name) (float32, bool) {
	fd := m.Descriptor().Fields().ByName(name)
	if fd == nil || fd.IsList() || fd.Kind() != protoreflect.FloatKind && fd.Kind() != protoreflect.DoubleKind {
		return 0, false
	}
	return float32(m.Get(fd).Float()), true
}
