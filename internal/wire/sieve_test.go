package wire

import (
	"bytes"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/testpb"
)

// parcelText has a body, and the fields of a lining, in every place that a type does not show.
const parcelText = `content { [/tactus.test.v1.Body] { name: "Ann" BODY } }
	pockets { key: "left" value { [/tactus.test.v1.Body] { BODY hp: 3 } } }
	inner { content { [/tactus.test.v1.Parcel] { content { [/tactus.test.v1.Body] { BODY } } } } }
	Tag { print { [/tactus.test.v1.Body] { BODY } } }
	[tactus.test.v1.stamp]: "paid" [tactus.test.v1.lining] { cloth: "silk" LINING } EXTENSION`

func parcelWith(tb testing.TB, body, lining, extension string) *testpb.Parcel {
	tb.Helper()
	text, parcel := strings.NewReplacer("BODY", body, "LINING", lining, "EXTENSION", extension).Replace(parcelText), new(testpb.Parcel)
	if err := prototext.Unmarshal([]byte(text), parcel); err != nil {
		tb.Fatal(err)
	}
	return parcel
}

func smuggled(tb testing.TB) *testpb.Parcel {
	tb.Helper()
	long := strings.Repeat("ambush", 50) // without it, a length takes a byte less
	return parcelWith(tb, `hand: "ace" plan: "`+long+`"`, `sewn_in: "pearl"`, `[tactus.test.v1.contraband]: "rum"`)
}

func (s *Sieve) sifted(tb testing.TB, m proto.Message, reach Reach) []byte {
	tb.Helper()
	return s.Sift(m.ProtoReflect().Descriptor(), encoded(tb, m), reach)
}

func TestASieveLeavesOnlyWhatIsWithinReach(t *testing.T) {
	for reach, want := range map[Reach]*testpb.Parcel{
		ForEveryone: parcelWith(t, "", "", ""),
		ForOwner:    parcelWith(t, `hand: "ace"`, `sewn_in: "pearl"`, ""),
	} {
		if got := new(Sieve).sifted(t, smuggled(t), reach); !bytes.Equal(got, encoded(t, want)) {
			t.Errorf("for %v, got %q", reach, got)
		}
	}
}

func TestASieveTakesUnknownFieldsAtAnyDepthWithoutAllocating(t *testing.T) {
	want := &testpb.Everything{Numbers: []int32{1, 2}, Items: []*testpb.Item{{Name: "axe"}}, Bag: map[string]*testpb.Item{"a": {Weight: 1}}}
	m := proto.CloneOf(want)
	m.ProtoReflect().SetUnknown(wrap(999, []byte("newer")))
	m.Items[0].ProtoReflect().SetUnknown(wrap(2, []byte("a number's field, as text")))
	m.Bag["a"].ProtoReflect().SetUnknown(slices.Concat(protowire.AppendTag(nil, 9, protowire.StartGroupType), []byte("damage")))

	var s Sieve
	payload, got := encoded(t, m), []byte(nil)
	allocations := testing.AllocsPerRun(10, func() { got = s.Sift(m.ProtoReflect().Descriptor(), append(got[:0], payload...), ForOwner) })
	if !bytes.Equal(got, encoded(t, want)) || allocations > 0 {
		t.Errorf("got %q, with %v allocations", got, allocations)
	}
}

func TestAnAnyOfAnUnknownTypeGoesWithoutItsValueAndIsLoggedOnce(t *testing.T) {
	var log strings.Builder
	s := Sieve{Log: slog.New(slog.NewTextHandler(&log, nil))}
	for range 2 {
		got := s.sifted(t, &testpb.Parcel{Content: &anypb.Any{TypeUrl: "/newer.Loot", Value: wrap(1, []byte("odds"))}}, ForOwner)
		if !bytes.Equal(got, encoded(t, &testpb.Parcel{Content: &anypb.Any{TypeUrl: "/newer.Loot"}})) {
			t.Errorf("got %q", got)
		}
	}
	if text := log.String(); strings.Count(text, "type=/newer.Loot") != 1 || !strings.Contains(text, "import the package") {
		t.Errorf("the log has %q", text)
	}
}

// FuzzSieve holds a sieve against the decoder that a client would use.
func FuzzSieve(f *testing.F) {
	f.Add(encoded(f, smuggled(f)))
	f.Add(slices.Concat(wrap(1, wrap(anyValue, wrap(7, []byte("plan")))), wrap(1, wrap(anyURL, []byte("/tactus.test.v1.Body")))))
	f.Fuzz(func(t *testing.T, payload []byte) {
		parcel := new(testpb.Parcel)
		if proto.Unmarshal(payload, parcel) != nil {
			return
		}
		if err := proto.Unmarshal(new(Sieve).sifted(t, parcel, ForEveryone), parcel); err != nil {
			t.Fatal(err)
		}
		_ = protorange.Range(parcel.ProtoReflect(), func(path protopath.Values) error {
			step := path.Index(-1).Step
			if fd := step.FieldDescriptor(); step.Kind() == protopath.UnknownAccessStep || fd != nil && ReachOf(fd) != ForEveryone {
				t.Errorf("%v is left", path.Path)
			}
			return nil
		})
	})
}
