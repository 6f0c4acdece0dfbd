package shape_test

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/shape"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/testpb"
)

func TestChangesThatProtobufReadsRightlyNeedNothing(t *testing.T) {
	for name, c := range map[string]struct{ was, value, is string }{
		"a new field":         {"int32 gold 1", "gold: 5", "int32 gold 1; float luck 2"},
		"a removed field":     {"int32 gold 1; float luck 2", "gold: 5 luck: 1", "int32 gold 1"},
		"a renamed field":     {"int32 gold 1", "gold: 5", "int32 coins 1"},
		"another order":       {"int32 gold 1; float luck 2", "gold: 5 luck: 1", "float luck 2; int32 gold 1"},
		"wider":               {"int32 gold 1", "gold: -5", "int64 gold 1"},
		"single to repeated":  {"int32 gold 1", "gold: 5", "repeated int32 gold 1"},
		"optional":            {"int32 gold 1", "gold: 5", "optional int32 gold 1"},
		"out of a oneof":      {"oneof int32 gold 1; oneof float luck 2", "gold: 5", "int32 gold 1; float luck 2"},
		"into a new oneof":    {"int32 gold 1", "gold: 5", "oneof int32 gold 1; oneof float luck 2"},
		"a oneof that grows":  {"oneof int32 a 1; oneof int32 b 2", "b: 5", "oneof int32 a 1; oneof int32 b 2; oneof int32 c 3"},
		"a new enum value":    {"Color color 1 || RED", "color: RED", "Color color 1 || RED BLUE"},
		"a renamed enum":      {"Color color 1 || RED", "color: RED", "Color color 1 || CRIMSON"},
		"wider in a map":      {"map uint32 bag 1", `bag {key: "a" value: 5}`, "map uint64 bag 1"},
		"another nested name": {"Gem gem 1; int32 size 2 | int32 size 2", "gem {size: 5}", "Purse gem 1; int32 size 2"},
		"a type in itself":    {"Purse inner 1", "inner {inner {}}", "Purse inner 1; int32 gold 2"},
	} {
		r, is := save(t, compile(t, c.was), c.value), compile(t, c.is)
		expectMisfit(t, name, r.check(is, shape.ByShape), "")
		expectMisfit(t, name+", by its bytes", shape.CheckBytes(is.Descriptor(), r.body.GetValue()), "")
	}
}

func TestAChangeThatWouldBeMisreadIsRefusedByName(t *testing.T) {
	for _, c := range []struct {
		was, value, is, want string
		shows                bool // in its bytes
	}{
		{"int32 gold 1", "gold: 5", "float gold 1", "game.Purse.gold was int32, and is now float", true},
		{"int32 gold 1", "gold: 5", "sint32 gold 1", "game.Purse.gold was int32, and is now sint32", false},
		{"fixed32 gold 1", "gold: 5", "float gold 1", "game.Purse.gold was fixed32", false},
		{"float gold 1", "gold: 5", "double gold 1", "game.Purse.gold was float", true},
		{"int64 gold 1", "gold: 5000000000", "int32 gold 1", "game.Purse.gold was int64", true},
		{"repeated uint64 gold 1", "gold: [1, 5000000000]", "repeated uint32 gold 1", "game.Purse.gold was repeated uint64", true},
		{"repeated int32 gold 1", "gold: [1, 2, 3]", "repeated float gold 1", "game.Purse.gold was repeated int32", true},
		{"repeated int32 gold 1", "gold: [5]", "int32 gold 1", "game.Purse.gold was repeated int32, and is now int32", true},
		{"repeated string tags 1", `tags: ["a", "b"]`, "string tags 1", "game.Purse.tags was repeated string", true},
		{"int32 gold 1", "gold: 5", "int32 gold 2", "game.Purse.gold had the number 1, and now has 2", false},
		{"int32 a 1; int32 b 2", "a: 5", "int32 a 2; int32 b 1", "game.Purse.a had the number 1", false},
		{"int32 a 1; int32 b 2", "a: 5 b: 6", "oneof int32 a 1; oneof int32 b 2", "game.Purse.b could be set beside a", true},
		{"string gem 1", `gem: "opal"`, "Gem gem 1", "game.Purse.gem was string, and is now a message", true},
		{"bytes gem 1", `gem: "\x08\x01"`, "Gem gem 1", "game.Purse.gem was bytes, and is now a message", false},
		{"bytes name 1", `name: "\xff"`, "string name 1", "game.Purse.name was bytes", true},
		{"repeated Gem gems 1 | int32 size 1", "gems {size: 5}", "repeated Gem gems 1 | float size 1", "game.Gem.size was int32", true},
		{"map Gem bag 1 | int32 size 1", "bag {value {size: 5}}", "map Gem bag 1 | float size 1", "game.Gem.size was int32", true},
		{"map int32 bag 1", "bag {value: 5}", "map float bag 1", "game.Purse.bag has a value that was int32", true},
		{"repeated Gem bag 1 | string key 1", `bag {key: "a"}`, "map int32 bag 1", "game.Purse.bag was repeated message, and is now a map", false},
		{"oneof int32 gold 1", "gold: 0", "oneof float gold 1", "game.Purse.gold was int32", true},
		{"Color color 1 || RED", "color: RED", "Color color 1 || BLUE RED", "game.Purse.color had RED as 1, and now has it as 2", false},
	} {
		r, is, name := save(t, compile(t, c.was), c.value), compile(t, c.is), c.was+" to "+c.is
		expectMisfit(t, name, r.check(is, shape.ByShape), c.want)
		field, _, _ := strings.Cut(c.want, " ")
		expectMisfit(t, name+", by value", r.check(is, shape.ByValue), field)
		if r.shapes = nil; c.shows {
			expectMisfit(t, name+", without a shape", r.check(is, shape.ByShape), field)
		}
	}
}

// The values include both ends of every kind's range.
func TestNoChangeOfKindLetsAValueBeMisread(t *testing.T) {
	signed := func(bits int) []any { return []any{1, -1, int64(1)<<(bits-1) - 1, int64(-1) << (bits - 1)} }
	unsigned := func(bits int) []any { return []any{1, uint64(math.MaxUint64) >> (64 - bits)} }
	values := map[string][]any{
		"bool": {true}, "Color": signed(32), "float": {1, 0.5}, "double": {1, 0.1}, "string": {`"é"`}, "bytes": {`"a"`, `"\xff"`},
		"int32": signed(32), "sint32": signed(32), "sfixed32": signed(32), "uint32": unsigned(32), "fixed32": unsigned(32),
		"int64": signed(64), "sint64": signed(64), "sfixed64": signed(64), "uint64": unsigned(64), "fixed64": unsigned(64),
	}
	meaning := func(m protoreflect.Message) string {
		switch v := m.Get(m.Descriptor().Fields().Get(0)).Interface().(type) {
		case bool:
			return map[bool]string{false: "0", true: "1"}[v]
		case []byte:
			return string(v)
		default:
			return fmt.Sprint(v)
		}
	}
	for from := range values {
		for to := range values {
			was, is := compile(t, from+" f 1"), compile(t, to+" f 1")
			for _, value := range values[from] {
				r := save(t, was, fmt.Sprint("f: ", value))
				err := r.check(is, shape.ByValue)
				if err == nil && meaning(r.read(t, was)) != meaning(r.read(t, is)) || err != nil && from == to {
					t.Errorf("%s %v as %s: %v", from, value, to, err)
				}
			}
		}
	}
}

func TestAnOlderBuildReadsAWidenedFieldWhileItsValueFits(t *testing.T) {
	wide, narrow := compile(t, "int64 gold 1"), compile(t, "int32 gold 1")
	r := save(t, wide, "gold: -5")
	expectMisfit(t, "by value", r.check(narrow, shape.ByValue), "")
	expectMisfit(t, "by shape", r.check(narrow, shape.ByShape), "game.Purse.gold was int64")
}

func TestTheNumberOfARemovedFieldCannotBeUsedAgain(t *testing.T) {
	r := save(t, compile(t, "Gem gem 1 | int32 size 1"), "gem {size: 5}")
	for range 2 {
		r.resave(t, bookOf(compile(t, "Gem gem 1")))
	}
	expectMisfit(t, "for another type", r.check(compile(t, "Gem gem 1 | sint32 luck 1"), shape.ByValue), "game.Gem.luck was int32")
	expectMisfit(t, "put back", r.check(compile(t, "Gem gem 1 | int32 size 1"), shape.ByShape), "")
	expectMisfit(t, "its name, with a new number", r.check(compile(t, "Gem gem 1 | float size 2"), shape.ByShape), "")
}

func TestAShapeOutlastsABuildThatLacksItsType(t *testing.T) {
	r := save(t, compile(t, "int32 gold 1"), "gold: 5")
	r.resave(t, new(shape.Book))
	expectMisfit(t, "a third build", r.check(compile(t, "sint32 gold 1"), shape.ByValue), "game.Purse.gold was int32")
}

func TestAConversionCoversAFieldOnlyIfItReadsItAsItWas(t *testing.T) {
	was := "int32 gold 1; int32 gems 2"
	same := func(m proto.Message) (proto.Message, error) { return m, nil }
	for name, c := range map[string]struct {
		old, is string
		convert func(proto.Message) (proto.Message, error)
		want    string
	}{
		"from the old type":            {was, "float gold 1", nil, ""},
		"from the new type":            {"float gold 1", "", same, "game.Purse.gold was int32"},
		"from the field's old number":  {"int32 old_gold 1; float gold 3", "", same, ""},
		"without the old number":       {"float gold 3", "", same, "game.Purse.gold had the number 1"},
		"with two numbers exchanged":   {"int32 gold 2; int32 gems 1", "", same, "game.Purse.gold had the number 1"},
		"a new name, and nothing else": {"int32 old_gold 1; float gold 3", "", nil, "game.Purse.gold had the number 1"},
	} {
		r := save(t, compile(t, was), "gold: 5")
		old := compile(t, c.old)
		is, conversion := old, shape.Renamed("game.Purse", old)
		if c.is != "" {
			is = compile(t, c.is)
			c.convert = func(proto.Message) (proto.Message, error) { return is.New().Interface(), nil }
		}
		if c.convert != nil {
			conversion = shape.Converted(old, is, c.convert)
		}
		reader := shape.NewReader(bookOf(is), r.shapes, shape.ByShape)
		expectMisfit(t, name, cmp.Or(reader.Convert(r.slots(), conversion), reader.Check(r.slots())), c.want)
	}
}

func TestAValueThatWasSetSinceAChangeOutweighsTheOneThatProtobufCarriesAlong(t *testing.T) {
	is := compile(t, "float gold 1")
	stale, set := save(t, compile(t, "int32 gold 1"), "gold: 5"), save(t, is, "gold: 6")
	must(t, shape.CheckBytes(is.Descriptor(), append(set.body.GetValue(), stale.body.GetValue()...)))
}

func TestAShapeTakesAboutADozenBytesAField(t *testing.T) {
	message := new(testpb.Body).ProtoReflect().Descriptor()
	if size := proto.Size(shape.Of(message)) - len(message.FullName()); size > 12*message.Fields().Len() {
		t.Errorf("%d fields take %d bytes", message.Fields().Len(), size)
	}
}

func FuzzCheck(f *testing.F) {
	everything := new(testpb.Everything).ProtoReflect().Type()
	r := save(f, everything, `x: 1 flag: true text: "a" numbers: [1, 2] bag {key: "a" value {weight: 1}} thing {}`)
	saved, err := proto.Marshal(r.shapes[0])
	must(f, err)
	f.Add(saved, r.body.GetValue())
	f.Fuzz(func(t *testing.T, saved, value []byte) {
		r.shapes, r.body.Value = []*storagepb.Shape{{}}, value
		if proto.Unmarshal(saved, r.shapes[0]) == nil {
			_ = r.check(everything, shape.ByValue) // it must not panic
		}
		m := everything.New().Interface()
		if (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(value, m) == nil {
			own, err := proto.Marshal(m)
			must(t, cmp.Or(err, shape.CheckBytes(everything.Descriptor(), own)))
		}
	})
}
