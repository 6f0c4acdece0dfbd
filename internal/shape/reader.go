package shape

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/storagepb"
)

const remedy = "put it back as it was, or raise Config.Version and convert it in OnMigrate, from a type that has the field as it was"

// Strictness says whether a field may be narrower than it was saved, as when a deploy is rolled back.
type Strictness bool

const (
	// ByValue lets a field be narrower, if the record's values all fit.
	ByValue Strictness = false
	// ByShape does not, since the record stands for others too.
	ByShape Strictness = true
)

// Reader takes the messages of one record from the shapes that they were saved with, through a migration, to this build's.
type Reader struct {
	book       *Book
	strictness Strictness
	saved      []*storagepb.Shape
	converted  map[Slot]*storagepb.Shape
}

// NewReader takes the shapes that a record was saved with. A type that has none is judged by its bytes.
func NewReader(book *Book, saved []*storagepb.Shape, strictness Strictness) *Reader {
	return &Reader{book: book, strictness: strictness, saved: saved, converted: map[Slot]*storagepb.Shape{}}
}

// Conversion replaces the messages that are saved under a name.
type Conversion struct {
	From protoreflect.FullName
	// Each is read as an Old, and Func makes a New of it. Without Func the two are one type, and only its name is new.
	Old, New protoreflect.MessageType
	Func     func(proto.Message) (proto.Message, error)
}

// Convert carries out a conversion, unless its Old would misread a message.
func (r *Reader) Convert(slots []Slot, c Conversion) error {
	old, result := c.Old.Descriptor(), c.New.Descriptor()
	for _, group := range r.groups(slots) {
		if group.name != c.From {
			continue
		}
		lost := lostFields{}
		if err := r.check(group, old, lost, c.Func != nil); err != nil {
			return err
		}
		shape := Of(result)
		if old == result && len(lost) > 0 {
			shape = build(result, lost)
		}
		for _, slot := range group.slots {
			if err := slot.each(c.replace); err != nil {
				return err
			}
			slot.retype(result.FullName())
			r.converted[slot] = shape
		}
	}
	return nil
}

func (c Conversion) replace(encoded *[]byte) error {
	m := c.Old.New().Interface()
	err := proto.Unmarshal(*encoded, m)
	if err == nil && c.Func != nil {
		m, err = c.Func(m)
	}
	if err == nil {
		*encoded, err = proto.MarshalOptions{Deterministic: true}.Marshal(m)
	}
	return err
}

// Check returns a [*MisfitError] if this build would misread a message. If not, it
// notes in the book what the record must go on saying of its messages.
func (r *Reader) Check(slots []Slot) error {
	lost := map[protoreflect.MessageDescriptor]lostFields{}
	for _, group := range r.groups(slots) {
		message := r.book.find(group.name)
		if message == nil {
			if group.shape != nil {
				r.book.inherit(group.shape)
			}
			continue
		}
		if lost[message] == nil {
			lost[message] = lostFields{}
		}
		if err := r.check(group, message, lost[message], false); err != nil {
			return err
		}
	}
	for message, fields := range lost {
		if len(fields) > 0 {
			r.book.inherit(build(message, fields))
		}
	}
	return nil
}

// Lacks reports whether the slots have a type that this build has not.
func (r *Reader) Lacks(slots []Slot) bool {
	return slices.ContainsFunc(r.groups(slots), func(g *group) bool { return g.name != "" && r.book.find(g.name) == nil })
}

// group is the slots that have one type, in one shape.
type group struct {
	name  protoreflect.FullName
	shape *storagepb.Shape // nil if it is not known
	slots []Slot
}

func (r *Reader) groups(slots []Slot) (groups []*group) {
	for _, slot := range slots {
		name, shape := slot.typeName(), r.shapeOf(slot)
		i := slices.IndexFunc(groups, func(g *group) bool { return g.name == name && g.shape == shape })
		if i < 0 {
			i, groups = len(groups), append(groups, &group{name: name, shape: shape})
		}
		groups[i].slots = append(groups[i].slots, slot)
	}
	return groups
}

func (r *Reader) shapeOf(slot Slot) *storagepb.Shape {
	if shape := r.converted[slot]; shape != nil {
		return shape
	}
	name := string(slot.typeName())
	for _, shape := range r.saved {
		if shape.GetType() == name {
			return shape
		}
	}
	return nil
}

// check adds to lost the fields that a group has, and the type that would read it lacks.
func (r *Reader) check(g *group, as protoreflect.MessageDescriptor, lost lostFields, converting bool) error {
	if g.shape != nil {
		c := comparison{saved: g.shape, converting: converting, lost: lost, seen: map[pair]bool{}}
		c.compareMessage(1, as)
		switch {
		case c.broken == nil && c.narrowed == nil:
			return nil
		case c.broken != nil || r.strictness == ByShape:
			return fmt.Errorf("%v: %w: %s", g.slots[0], cmp.Or(c.broken, c.narrowed), remedy)
		}
	}
	for _, slot := range g.slots {
		err := slot.each(func(encoded *[]byte) error {
			if err := CheckBytes(as, *encoded); !errors.Is(err, errMalformed) { // damage is for whoever decodes it to report
				return err
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("%w: %s", err, remedy)
		}
	}
	return nil
}
