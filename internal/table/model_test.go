package table_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tactus-go/tactus/internal/table"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/store"
)

var seeds = flag.Uint64("seeds", 3, "how many random histories to run")

var orders = []struct {
	fields  string
	compare func(a, b *everything) int
}{
	{"color,signed desc,big", func(a, b *everything) int {
		return cmp.Or(cmp.Compare(a.GetColor(), b.GetColor()), cmp.Compare(b.GetSigned(), a.GetSigned()), cmp.Compare(a.GetBig(), b.GetBig()))
	}},
	{"text DESC,ExactDouble", func(a, b *everything) int {
		return cmp.Or(cmp.Compare(b.GetText(), a.GetText()), cmp.Compare(a.GetExactDouble(), b.GetExactDouble()))
	}},
	{"item.name,item.weight", func(a, b *everything) int {
		return cmp.Or(cmp.Compare(a.GetItem().GetName(), b.GetItem().GetName()), cmp.Compare(a.GetItem().GetWeight(), b.GetItem().GetWeight()))
	}},
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomRow(r *rand.Rand) *everything {
	text := func() string { return pick(r, "", "a", "a\x00", "a\x00\x00b", "ab", "é", strings.Repeat("z", 400)) }
	return &everything{
		Color: testpb.Color(r.IntN(3)), Signed: r.Int32N(21) - 10, Big: pick[uint64](r, 0, 1, math.MaxUint64), Text: text(),
		ExactDouble: pick(r, math.NaN(), math.Inf(-1), -1.5, math.Copysign(0, -1), 0, 1e-300, math.Inf(1)),
		Item:        pick(r, nil, &testpb.Item{Name: text(), Weight: pick[int64](r, math.MinInt64, -1, math.MaxInt64)}),
	}
}

// Long keys make trees of four levels from a few hundred rows.
func TestTablesAndIndexesEqualASortedMap(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			declared := []string{orders[0].fields}
			f, saved := newFixture(t, store.NewMemory(), "record", declared...), map[string]*everything{}
			for round := range 40 {
				rows := maps.Clone(saved)
				for range r.IntN(80) {
					n := r.IntN(500)
					key := fmt.Sprint(n, "\xff", strings.Repeat("k", n%3*200))
					if deletes := r.IntN(40) < round; deletes {
						must(t, f.Put(t.Context(), key, nil))
						delete(rows, key)
					} else {
						rows[key] = randomRow(r)
						f.put(key, rows[key])
					}
				}
				compare(f, r, rows)
				if r.IntN(5) == 0 {
					f.set.Undo()
				} else {
					f.save()
					saved = rows
				}
				if r.IntN(4) == 0 {
					declared = []string{orders[0].fields, orders[1].fields, orders[2].fields}[:1+r.IntN(3)]
					f.restart(declared...)
					f.finishUpkeep()
				}
			}
			for key := range saved {
				must(t, f.Put(t.Context(), key, nil))
			}
			if f.save(); len(f.stored()) > 0 || !table.IsEmpty(f.set.Head()) {
				t.Errorf("an empty table has left %d rows, and the head %v", len(f.stored()), f.set.Head())
			}
		})
	}
}

func compare(f *fixture, r *rand.Rand, rows map[string]*everything) {
	keys := slices.Sorted(maps.Keys(rows))
	if f.Len() != len(keys) {
		f.tb.Fatalf("the table has %d rows, want %d", f.Len(), len(keys))
	}
	some := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key[0] != '1' || key < "12" || key >= "18" })
	expectKeys(f.tb, "a range", f.keys(f, table.Range{Prefix: "1", From: "12", To: "18", Limit: 7}), some)
	slices.Reverse(some)
	expectKeys(f.tb, "a range in reverse", f.keys(f, table.Range{From: "12", To: "18", Limit: 7, Reverse: true}), some)
	for i, index := range f.indexes {
		sorted := slices.SortedStableFunc(slices.Values(keys), func(a, b string) int { return orders[i].compare(rows[a], rows[b]) })
		compareSpan(f, r, index, keys, sorted)
		if i == 0 {
			low, high := r.Int32N(21)-10, r.Int32N(21)-10
			compareSpan(f, r, index.Where(testpb.Color_COLOR_RED).Between(low, high), keys, slices.DeleteFunc(sorted, func(key string) bool {
				return rows[key].GetColor() != testpb.Color_COLOR_RED || rows[key].GetSigned() < low || rows[key].GetSigned() > high
			}))
		} else {
			compareSpan(f, r, index.Where("a"), keys, slices.DeleteFunc(sorted, func(key string) bool {
				return []string{1: rows[key].GetText(), 2: rows[key].GetItem().GetName()}[i] != "a"
			}))
		}
	}
}

func compareSpan(f *fixture, r *rand.Rand, span table.Span, keys, want []string) {
	ctx, reverse := f.tb.Context(), r.IntN(2) == 0
	got := f.keys(span, table.Range{Limit: 1 + r.IntN(60), Reverse: reverse})
	if reverse {
		slices.Reverse(got)
	}
	expectKeys(f.tb, "an index", got, want)
	if count, err := span.Len(ctx); count != len(want) {
		f.tb.Fatalf("the index has %d rows, want %d: %v", count, len(want), err)
	}
	for range min(len(keys), 5) {
		key := pick(r, keys...)
		row, err := span.Find(ctx, key)
		if at := slices.Index(want, key); err != nil || (row.Value != nil) != (at >= 0) || row.Position != max(at, 0) {
			f.tb.Fatalf("%.9q is at %d, want %d: %v", key, row.Position, at, err)
		}
		from := r.IntN(len(want)+10) - 5
		around, err := span.At(ctx, from, 5)
		must(f.tb, err)
		clamp := func(position int) int { return min(max(position, 0), len(want)) }
		expectKeys(f.tb, fmt.Sprint("at ", from), keysOf(around), want[clamp(from):clamp(from+5)])
	}
}
