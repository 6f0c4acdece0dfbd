package wire

import (
	"bytes"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	_ "google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tactus-go/tactus/internal/testpb"
)

// nestSchema has a float in every place where protobuf can put one.
const nestSchema = `name: "nest.proto" dependency: "google/protobuf/any.proto"
message_type { name: "Nest"
	field { number: 1 name: "single" type: TYPE_FLOAT }
	field { number: 2 name: "packed" type: TYPE_DOUBLE label: LABEL_REPEATED options { packed: true } }
	field { number: 3 name: "loose" type: TYPE_FLOAT label: LABEL_REPEATED }
	field { number: 4 name: "inner" type: TYPE_MESSAGE type_name: ".Nest" }
	field { number: 5 name: "map" type: TYPE_MESSAGE type_name: ".Nest.MapEntry" label: LABEL_REPEATED }
	field { number: 6 name: "group" type: TYPE_GROUP type_name: ".Nest.Group" }
	field { number: 7 name: "any" type: TYPE_MESSAGE type_name: ".google.protobuf.Any" }
	field { number: 8 name: "bits" type: TYPE_FIXED32 }
	field { number: 999 name: "far" type: TYPE_DOUBLE oneof_index: 0 }
	oneof_decl { name: "choice" }
	nested_type { name: "Group" field { number: 1 name: "x" type: TYPE_DOUBLE } }
	nested_type { name: "MapEntry" options { map_entry: true }
		field { number: 1 name: "key" type: TYPE_STRING } field { number: 2 name: "value" type: TYPE_FLOAT } }
	extension_range { start: 100 end: 101 } }
extension { number: 100 name: "extra" type: TYPE_FLOAT extendee: ".Nest" }`

// nestText has 9 places for a number.
const nestText = `single: X packed: [1, X] loose: [X, 2] inner { inner { single: X } } map { key: "a" value: X }
	Group { x: X } any { [/tactus.test.v1.Move] { dx: X dy: 3 } } bits: 0x7fc00000 far: X [extra]: X`

var plain Bounds

var nest = func() protoreflect.MessageDescriptor {
	schema := new(descriptorpb.FileDescriptorProto)
	err := prototext.Unmarshal([]byte(nestSchema), schema)
	file, invalid := protodesc.NewFile(schema, protoregistry.GlobalFiles)
	if err = errors.Join(err, invalid); err == nil {
		err = protoregistry.GlobalTypes.RegisterExtension(dynamicpb.NewExtensionType(file.Extensions().Get(0)))
	}
	if err != nil {
		panic(err)
	}
	return file.Messages().Get(0)
}()

func encoded(tb testing.TB, m proto.Message) []byte {
	tb.Helper()
	b, err := proto.MarshalOptions{Deterministic: true}.Marshal(m)
	if err != nil {
		tb.Fatal(err)
	}
	return b
}

func nestOf(tb testing.TB, number string) []byte {
	tb.Helper()
	m := dynamicpb.NewMessage(nest)
	if err := prototext.Unmarshal([]byte(strings.ReplaceAll(nestText, "X", number)), m); err != nil {
		tb.Fatal(err)
	}
	return encoded(tb, m)
}

func wrap(number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), content)
}

// notFiniteIn counts in a decoded message, whose Anys protorange unpacks.
func notFiniteIn(m proto.Message) (count int) {
	_ = protorange.Range(m.ProtoReflect(), func(path protopath.Values) error {
		var f float64
		switch v := path.Index(-1).Value; v.Interface().(type) {
		case float32, float64:
			f = v.Float()
		}
		if math.IsNaN(f) || math.IsInf(f, 0) {
			count++
		}
		return nil
	})
	return count
}

func TestScreenZeroesWhatIsNotFiniteWhereverItIs(t *testing.T) {
	for _, number := range []string{"nan", "inf", "-inf"} {
		payload := nestOf(t, number)
		before := bytes.Clone(payload)
		clean, zeroed, bad := plain.Screen(nest, payload)
		got := dynamicpb.NewMessage(nest)
		if err := proto.Unmarshal(clean, got); err != nil || bad != nil {
			t.Fatal(err, bad)
		}
		if zeroed != 9 || notFiniteIn(got) != 0 || got.Get(nest.Fields().ByName("bits")).Uint() != 0x7fc00000 {
			t.Errorf("zeroed %d of 9 times %s, and left %v", zeroed, number, got)
		}
		if !bytes.Equal(payload, before) {
			t.Error("the payload, which a journal or a checkpoint may share, was changed")
		}
	}
}

func TestScreenPassesFiniteNumbersUntouchedAndAnInputWithoutAllocating(t *testing.T) {
	payload := nestOf(t, "-3.4028234e38")
	if clean, zeroed, bad := plain.Screen(nest, payload); bad != nil || zeroed != 0 || !bytes.Equal(clean, payload) {
		t.Errorf("zeroed %d, with the error %v", zeroed, bad)
	}
	move := &testpb.Move{Dx: 1, Dy: 2}
	payload = encoded(t, move)
	if n := testing.AllocsPerRun(100, func() { _, _, _ = plain.Screen(move.ProtoReflect().Descriptor(), payload) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func nested(depth int) (payload []byte) {
	for range depth - 1 {
		payload = wrap(4, payload)
	}
	return payload
}

func TestScreenRefusesWhatItCannotVouchFor(t *testing.T) {
	if _, _, bad := plain.Screen(nest, nested(MaxDepth)); bad != nil {
		t.Errorf("at the limit: %v", bad)
	}
	value := wrap(7, wrap(2, encoded(t, &testpb.Move{Dx: float32(math.NaN())})))
	typed := wrap(7, wrap(1, []byte("/tactus.test.v1.Move")))
	for name, c := range map[string]struct {
		payload []byte
		want    error
	}{
		"messages":            {nested(MaxDepth + 1), errTooDeep},
		"unknown groups":      {bytes.Repeat(protowire.AppendTag(nil, 9, protowire.StartGroupType), 1000), errTooDeep},
		"an open group":       {protowire.AppendTag(nil, 6, protowire.StartGroupType), errNotProtobuf},
		"a short value":       {nestOf(t, "1")[:3], errNotProtobuf},
		"a split Any":         {slices.Concat(value, typed), errSplitAny},
		"an Any split deeper": {slices.Concat(wrap(4, value), wrap(4, typed)), errSplitAny},
	} {
		if _, _, err := plain.screen(nest, c.payload); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestScreenBoundsDecodedMemoryAboveWhatDenseMessagesNeed(t *testing.T) {
	const size = 64 << 10
	everything := new(testpb.Everything)
	for name, payload := range map[string][]byte{
		"small numbers":  wrap(17, make([]byte, size)),
		"empty strings":  bytes.Repeat(wrap(24, nil), size/3),
		"empty messages": bytes.Repeat(wrap(18, nil), size/3),
	} {
		if _, _, bad := plain.Screen(everything.ProtoReflect().Descriptor(), payload); bad != nil {
			t.Errorf("%s: %v", name, bad)
		}
	}

	// Each of these takes 2 bytes on the wire, and hundreds in memory.
	files, wide := new(descriptorpb.FileDescriptorSet), wrap(1, nil)
	passes := 0
	for ; ; passes += 50 {
		if _, _, err := plain.screen(files.ProtoReflect().Descriptor(), bytes.Repeat(wide, passes+50)); errors.Is(err, errTooSparse) {
			break
		}
		if passes > size/2 {
			t.Fatal("a packet full of them passed")
		}
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := proto.Unmarshal(bytes.Repeat(wide, passes), files)
	runtime.ReadMemStats(&after)
	allowed := uint64(baseMemory + plainExpansion*2*passes)
	if used := after.TotalAlloc - before.TotalAlloc; err != nil || used < allowed/2 || used > 2*allowed {
		t.Errorf("the largest that passes took %d bytes (%v), which is far from the estimate of %d", used, err, allowed)
	}
}

// FuzzScreen holds Screen against the decoder that it stands in front of.
func FuzzScreen(f *testing.F) {
	f.Add(nestOf(f, "nan"))
	f.Add(nestOf(f, "1.5"))
	f.Add(nested(MaxDepth + 1))
	f.Add(encoded(f, &testpb.Everything{X: float32(math.Inf(1)), Numbers: []int32{1, -1}, Bag: map[string]*testpb.Item{"a": {}}}))
	f.Add(encoded(f, structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{structpb.NewNumberValue(math.NaN())}})))
	f.Fuzz(func(t *testing.T, payload []byte) {
		for _, m := range []proto.Message{dynamicpb.NewMessage(nest), new(testpb.Everything), new(structpb.Value)} {
			of := m.ProtoReflect().Descriptor()
			clean, zeroed, err := plain.screen(of, payload)
			if err != nil {
				// Screen looks inside an Any, and the decoder does not.
				if errors.Is(err, errNotProtobuf) && of != nest && proto.Unmarshal(payload, m) == nil {
					t.Errorf("a valid %s was refused", of.Name())
				}
				continue
			}
			if len(clean) != len(payload) || bytes.Equal(clean, payload) != (zeroed == 0) {
				t.Errorf("zeroing %d floats of a %s gave %x", zeroed, of.Name(), clean)
			}
			if proto.Unmarshal(clean, m) == nil && notFiniteIn(m) > 0 {
				t.Errorf("a float that is not finite got through: %v", m)
			}
		}
	})
}

func BenchmarkDecodeInput(b *testing.B) {
	move := &testpb.Move{Dx: 1, Dy: 2}
	payload := encoded(b, move)
	b.Run("unscreened", func(b *testing.B) {
		for b.Loop() {
			_ = proto.Unmarshal(payload, move)
		}
	})
	b.Run("screened", func(b *testing.B) {
		for b.Loop() {
			clean, _, _ := plain.Screen(move.ProtoReflect().Descriptor(), payload)
			_ = proto.Unmarshal(clean, move)
		}
	})
}
