package shape

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/storagepb"
)

const remedy = "put it back as it was, or raise Config.Version and convert it in OnMigrate, from a type that has the field as it was"

// Strictness says whether a field may be narrower than it was saved, as when a deploy is rolled back.
type Strictness int

const (
	// ByShape refuses a narrower field, whatever it holds.
	ByShape Strictness = iota
	// ByValue takes one whose values all fit.
	ByValue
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

// Convert carries out a conversion, unless its old type would misread a message.
func (r *Reader) Convert(slots []Slot, c Conversion) error {
	old, result := c.old.Descriptor(), c.result.Descriptor()
	for _, group := range r.groups(slots) {
		if group.name != c.from {
			continue
		}
		lost := lostFields{}
		if err := r.check(group, old, lost, c.convert != nil); err != nil {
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
