package replica

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
)

// roundTrip is 80 ms in snapshots, with the wait for the ack to leave.
const roundTrip = 7

// costOf returns the bytes that a change takes until it is acknowledged.
func (r *rig) costOf(c *rigClient, change func()) (size int) {
	r.Helper()
	change()
	for i := range roundTrip {
		c.mute = i < roundTrip-1
		r.step(1)
		size += bytesIn(c.stream) + bytesIn(c.datagrams)
	}
	r.wantConverged()
	return size
}

func stocked(count int) *testpb.Everything {
	m := &testpb.Everything{Bag: map[string]*testpb.Item{}}
	for i := range count {
		m.Items = append(m.Items, &testpb.Item{Name: "a potion of healing", Weight: int64(i + 1)})
		m.Bag[fmt.Sprint("slot ", i)] = &testpb.Item{Name: "a potion of healing", Weight: 1}
		m.Numbers = append(m.Numbers, int32(i%3))
	}
	return m
}

func TestAChangeToACollectionCostsTheSameWhateverItsSize(t *testing.T) {
	axe := func() *testpb.Item { return &testpb.Item{Name: "axe"} }
	for _, count := range []int{100, 10_000} {
		all := stocked(count)
		list, bag, numbers := &testpb.Everything{Items: all.Items}, &testpb.Everything{Bag: all.Bag}, &testpb.Everything{Numbers: all.Numbers}
		type change struct {
			name  string
			limit int
			make  func()
		}
		for m, changes := range map[*testpb.Everything][]change{
			list: {
				{"a changed item", 200, func() { list.Items[count/2].Weight++ }},
				{"an item that grows", 220, func() { list.Items[count/2].Weight = 1 << 20 }},
				{"an insert", 220, func() { list.Items = slices.Insert(list.Items, 7, axe()) }},
				{"a removal", 200, func() { list.Items = slices.Delete(list.Items, 3, 4) }},
				{"a turn of a queue", 250, func() { list.Items = append(list.Items[1:], axe()) }},
				{"a move", 400, func() { list.Items = slices.Insert(list.Items[:count-2], 0, list.Items[count-2]) }},
			},
			bag: {
				{"a changed entry", 200, func() { bag.Bag["slot 50"].Weight++ }},
				{"a key for another", 300, func() { bag.Bag["a"] = axe(); delete(bag.Bag, "slot 77") }},
			},
			numbers: {
				{"two numbers", 300, func() { numbers.Numbers[1], numbers.Numbers[count-2] = 300, 301 }},
				{"an inserted number", 200, func() { numbers.Numbers = slices.Insert(numbers.Numbers, 9, 7) }},
			},
		} {
			if m == bag && count > 100 {
				changes = changes[:1] // a map is slow to marshal
			}
			r := newRig(t, ampleBudget)
			r.table(m, TableConfig{}).Spawn(m)
			c := r.join()
			r.step(1)
			for _, change := range changes {
				size := r.costOf(c, change.make)
				if t.Logf("%s among %d: %d bytes", change.name, count, size); size >= change.limit {
					t.Errorf("that is not under %d", change.limit)
				}
			}
		}
	}
}

func TestAnItemThatKeepsChangingIsSentOnceInEachSnapshot(t *testing.T) {
	r, m := newRig(t, ampleBudget), &testpb.Everything{Items: stocked(100).Items}
	r.table(m, TableConfig{}).Spawn(m)
	c := r.join()
	r.step(1)
	c.mute = true
	for range 6 {
		m.Items[9].Weight++
		if r.step(1); bytesIn(c.datagrams) > 20 {
			t.Errorf("a snapshot takes %d bytes", bytesIn(c.datagrams))
		}
	}
	r.wantConverged()
}

// A patch from any base must fit a client that is at any tick since.
func TestEveryPatchFitsEveryTickSinceItsBase(t *testing.T) {
	for seed := range uint64(3) {
		random, r, m := rand.New(rand.NewPCG(seed, 1)), newRig(t, ampleBudget), &testpb.Squad{}
		e, s := r.table(m, TableConfig{}).Spawn(m), &simulation{random: random}
		fields := m.ProtoReflect().Descriptor().Fields()
		past, patches := map[int][][]byte{}, 0
		for range 2 * patchTicks {
			for range random.IntN(4) {
				s.changeField(m.ProtoReflect(), fields.ByNumber(pick[protowire.Number](random, 2, 5, 6)), 0)
			}
			r.capture()
			for _, i := range []int{1, 4, 5} {
				c := e.collectionFor(i, owner)
				past[i] = append(past[i], slices.Clone(c.records))
				base := r.ticks - random.Uint64N(min(r.ticks, pick[uint64](random, 10, 1000)))
				if !c.reaches(base) {
					continue
				}
				patch := c.appendPatch(nil, base, r.ticks)
				for held := base; held < r.ticks; held += 1 + (r.ticks-base)/8 {
					got, err := patched(past[i][held-1], patch, r.ticks-held)
					if patches++; err != nil || !bytes.Equal(got, c.records) {
						t.Fatalf("seed %d: from base %d, tick %d did not become %d: %v", seed, base, held, r.ticks, err)
					}
				}
			}
		}
		if patches < 1000 {
			t.Errorf("seed %d: only %d patches were tried", seed, patches)
		}
	}
}

func TestAClientThatIsTooFarBehindGetsTheWholeCollection(t *testing.T) {
	r, m := newRig(t, ampleBudget), &testpb.Everything{Items: stocked(200).Items}
	e := r.table(m, TableConfig{}).Spawn(m)
	c := r.join()
	r.step(1)
	for range 3 * patchTicks {
		m.Items = append(m.Items[1:], &testpb.Item{Weight: int64(r.ticks), Name: "a potion of sleeping"})
		r.capture()
	}
	if kept := e.collectionFor(17, others); len(kept.splices) > 2*patchTicks || len(kept.writes) > patchTicks {
		t.Errorf("it remembers %d splices and %d writes", len(kept.splices), len(kept.writes))
	}
	r.step(1)
	if r.wantConverged(); len(c.stream) == 0 {
		t.Error("nothing came on the stream")
	}
}

func FuzzPatch(f *testing.F) {
	f.Add([]byte("abcdefgh"), []byte{1, 0, 1, 2, 1, 3, 2, 3, 'x', 'y', 'z'}, uint64(1))
	f.Add([]byte("abcdefgh"), appendVarints(nil, 1, 0, 1<<60, 0, 0, 1<<60), uint64(1))
	f.Fuzz(func(t *testing.T, records, patch []byte, behind uint64) {
		before := slices.Clone(records)
		result, err := patched(records, patch, behind)
		if !bytes.Equal(records, before) || err == nil && len(result) > len(records)+len(patch) {
			t.Fatalf("%x became %x, and the result has %d bytes", before, records, len(result))
		}
	})
}

// FuzzDiffer holds the edits to their promise, whatever the records are.
func FuzzDiffer(f *testing.F) {
	encode := func(m *testpb.Everything) []byte {
		b, _ := wire.Marshal(nil, m)
		return b
	}
	m := stocked(5)
	before := encode(m)
	m.Items, m.Numbers[2] = append(m.Items[1:], &testpb.Item{}), -1
	f.Add(before, encode(m))
	f.Fuzz(func(t *testing.T, before, after []byte) {
		var made []byte
		var end uint32
		for _, e := range new(differ).compare(m.ProtoReflect().Descriptor(), before, after) {
			made, end = append(append(made, before[end:e.before.start]...), e.after.of(after)...), e.before.end
		}
		if made = append(made, before[end:]...); !bytes.Equal(made, after) {
			t.Fatalf("the edits make %x", made)
		}
	})
}

func BenchmarkChangedItem(b *testing.B) {
	for _, count := range []int{100, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			r, m := newRig(b, ampleBudget), &testpb.Everything{Items: stocked(count).Items}
			r.table(m, TableConfig{}).Spawn(m)
			c, size := r.join(), 0
			r.step(1)
			for b.Loop() {
				size += r.costOf(c, func() { m.Items[count/2].Weight ^= 1 })
			}
			b.ReportMetric(float64(size)/float64(b.N), "B/change")
		})
	}
}
