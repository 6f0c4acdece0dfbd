package shape

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/storagepb"
)

// wider has the other kinds that read every value of a kind rightly.
var wider = map[protoreflect.Kind][]protoreflect.Kind{
	protoreflect.BoolKind:    {protoreflect.EnumKind, protoreflect.Int32Kind, protoreflect.Uint32Kind, protoreflect.Int64Kind, protoreflect.Uint64Kind},
	protoreflect.EnumKind:    {protoreflect.Int32Kind, protoreflect.Int64Kind},
	protoreflect.Int32Kind:   {protoreflect.EnumKind, protoreflect.Int64Kind},
	protoreflect.Uint32Kind:  {protoreflect.Uint64Kind, protoreflect.Int64Kind},
	protoreflect.Sint32Kind:  {protoreflect.Sint64Kind},
	protoreflect.StringKind:  {protoreflect.BytesKind},
	protoreflect.MessageKind: {protoreflect.BytesKind},
}

// comparison holds a saved shape against the type that would read it.
type comparison struct {
	saved *storagepb.Shape
	// converting says that a game's function is given each message, and so can move a value to a field's new number.
	converting bool
	lost       lostFields
	seen       map[pair]bool

	// broken is the first change after which any value may be misread.
	broken error
	// narrowed is the first change that misreads only some values, all of which CheckBytes finds.
	narrowed error
}

type pair struct {
	place uint32
	name  protoreflect.FullName
}

func (c *comparison) compareMessage(place uint32, message protoreflect.MessageDescriptor) {
	if c.seen[pair{place, message.FullName()}] {
		return
	}
	c.seen[pair{place, message.FullName()}] = true
	saved, fields := at(c.saved.GetMessages(), place).GetFields(), message.Fields()
	named := map[uint32]protoreflect.FieldDescriptor{}
	for i := range fields.Len() {
		named[hash(fields.Get(i).Name())] = fields.Get(i)
	}
	for i, was := range saved {
		is, namesake := fields.ByNumber(protoreflect.FieldNumber(was.GetNumber())), named[was.GetName()]
		if namesake != nil && namesake != is && (!c.converting || !isNew(is, saved)) {
			c.broken = cmp.Or(c.broken, misfit(namesake, "had the number %d, and now has %d", was.GetNumber(), namesake.Number()))
		}
		if is == nil {
			c.lose(message.FullName(), was)
			continue
		}
		c.compareField(was, is)
		c.compareOneof(was, is, saved[:i])
	}
}

// isNew reports whether there is a field, with a name that no saved one has.
func isNew(field protoreflect.FieldDescriptor, saved []*storagepb.Shape_Field) bool {
	return field != nil && !slices.ContainsFunc(saved, func(f *storagepb.Shape_Field) bool { return f.GetName() == hash(field.Name()) })
}

func (c *comparison) lose(message protoreflect.FullName, was *storagepb.Shape_Field) {
	if !slices.ContainsFunc(c.lost[message], func(f *storagepb.Shape_Field) bool { return f.GetNumber() == was.GetNumber() }) {
		c.lost[message] = append(c.lost[message], &storagepb.Shape_Field{
			Number: was.GetNumber(), Kind: was.GetKind(), List: was.GetList(), Map: was.GetMap(), Oneof: was.GetOneof(),
		})
	}
}

func (c *comparison) compareField(was *storagepb.Shape_Field, is protoreflect.FieldDescriptor) {
	from, to := protoreflect.Kind(was.GetKind()), is.Kind()
	changed := func() error {
		return misfit(is, "was %s, and is now %s", typeName(from, was.GetList(), was.GetMap()), typeOf(is))
	}
	reads := from == to || slices.Contains(wider[from], to)
	narrows := slices.Contains(wider[to], from) && to != protoreflect.MessageKind
	switch {
	case !reads && !narrows, is.IsMap() && !was.GetMap():
		c.broken = cmp.Or(c.broken, changed())
	case !reads, (was.GetList() || was.GetMap()) && is.Cardinality() != protoreflect.Repeated:
		c.narrowed = cmp.Or(c.narrowed, changed())
	}
	switch {
	case from != to:
	case is.Message() != nil:
		c.compareMessage(was.GetType(), is.Message())
	case is.Enum() != nil:
		c.compareEnum(at(c.saved.GetEnums(), was.GetType()), is)
	}
}

// compareOneof looks for a field that could be set beside this one, and now cannot.
func (c *comparison) compareOneof(was *storagepb.Shape_Field, is protoreflect.FieldDescriptor, before []*storagepb.Shape_Field) {
	oneof := is.ContainingOneof()
	if oneof == nil {
		return
	}
	for _, other := range before {
		rival := oneof.Fields().ByNumber(protoreflect.FieldNumber(other.GetNumber()))
		if rival != nil && (was.GetOneof() == 0 || was.GetOneof() != other.GetOneof()) {
			c.narrowed = cmp.Or(c.narrowed, misfit(is, "could be set beside %s, and is now in a oneof with it", rival.Name()))
		}
	}
}

func (c *comparison) compareEnum(was *storagepb.Shape_Enum, field protoreflect.FieldDescriptor) {
	numbers := map[uint32]int32{}
	for i := range min(len(was.GetNames()), len(was.GetNumbers())) {
		numbers[was.GetNames()[i]] = was.GetNumbers()[i]
	}
	values := field.Enum().Values()
	for i := range values.Len() {
		value := values.Get(i)
		if number, saved := numbers[hash(value.Name())]; saved && number != int32(value.Number()) {
			c.broken = cmp.Or(c.broken, misfit(field, "had %s as %d, and now has it as %d", value.Name(), number, value.Number()))
		}
	}
}
