package wire

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/testpb"
)

func TestInvalidTextIsMendedInACopyWhereverItIs(t *testing.T) {
	with := func(text string) *testpb.Everything {
		return &testpb.Everything{
			Text: text, Blob: []byte{0xff}, Cards: []string{"ace", text}, Items: []*testpb.Item{{Name: text}},
			Bag: map[string]*testpb.Item{text: {Name: text}}, Choice: &testpb.Everything_Thing{Thing: &testpb.Item{Name: text}},
		}
	}
	broken := with("a\xff")
	if got := WithValidText(broken); !proto.Equal(got, with("a\uFFFD")) || !proto.Equal(broken, with("a\xff")) {
		t.Errorf("got %v from %v", got, broken)
	}
}

func TestKeysThatMendAlikeAllKeepTheirEntries(t *testing.T) {
	broken := &testpb.Everything{Bag: map[string]*testpb.Item{"a\xfe": {Weight: 2}, "a\xff": {Weight: 3}, "a\uFFFD": {Weight: 1}}}
	want := &testpb.Everything{Bag: map[string]*testpb.Item{"a\uFFFD": {Weight: 1}, "a\uFFFD\uFFFD": {Weight: 2}, "a\uFFFD\uFFFD\uFFFD": {Weight: 3}}}
	for range 20 { // a map's order changes
		if got := WithValidText(broken); !proto.Equal(got, want) {
			t.Fatalf("got %v", got)
		}
	}
}
