package replica

import (
	"testing"

	"github.com/tactus-go/tactus/internal/testpb"
)

func TestADifferenceIsFollowedIntoListsAndMessages(t *testing.T) {
	type items = []*testpb.Item
	for want, pair := range map[string][2]*testpb.Everything{
		"":                                       {{Items: items{{Name: "axe"}}}, {Items: items{{Name: "axe"}}}},
		"field items[1].weight: 1 here, 2 there": {{Items: items{{}, {Weight: 1}}}, {Items: items{{}, {Weight: 2}}}},
		"field numbers: length 2 here, 1 there":  {{Numbers: []int32{1, 2}}, {Numbers: []int32{1}}},
		"field maybe: 0 here, unset there":       {{Maybe: new(int32(0))}, {}},
		"field item: unset here, {} there":       {{}, {Item: &testpb.Item{}}},
		`field bag["a"]: unset here, {} there`:   {{}, {Bag: map[string]*testpb.Item{"a": {}}}},
	} {
		if got := Difference(pair[0], pair[1], "here", "there"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
