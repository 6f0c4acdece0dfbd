package store_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tactus-go/tactus/store"
)

func TestPrefixAndOnlySelectWhatTheySay(t *testing.T) {
	keys := rapid.SliceOfN(rapid.SampledFrom([]byte{0, 1, 0x7f, 0x80, 0xfe, 0xff}), 0, 3)
	rapid.Check(t, func(t *rapid.T) {
		bound := string(keys.Draw(t, "bound"))
		key := bound[:rapid.IntRange(0, len(bound)).Draw(t, "shared")] + string(keys.Draw(t, "rest"))
		selects := func(r store.Range) bool { return key >= r.From && (r.To == "" || key < r.To) }
		if got := selects(store.Prefix(bound)); got != strings.HasPrefix(key, bound) {
			t.Errorf("Prefix(%q) selects %q: %t", bound, key, got)
		}
		if got := selects(store.Only(bound)); got != (key == bound) {
			t.Errorf("Only(%q) selects %q: %t", bound, key, got)
		}
	})
}
