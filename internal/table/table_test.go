package table_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tactus-go/tactus/examples/tables/pb"
	"github.com/tactus-go/tactus/internal/table"
	"github.com/tactus-go/tactus/store"
)

func keyOf(n int) string { return fmt.Sprintf("p%07d", n) }

// fill gives the first rows the highest numbers.
func (f *fixture) fill(count int) (keys []string) {
	for n := range count {
		keys = append(keys, keyOf(n))
		if f.put(keyOf(n), &everything{Signed: int32(-n)}); n%5000 == 4999 {
			f.save()
		}
	}
	f.save()
	return keys
}

func TestALateIndexIsBuiltInStepsAcrossCrashesAndChanges(t *testing.T) {
	f := newFixture(t, store.NewMemory(), "record")
	keys := f.fill(4500)
	f.restart("signed desc")
	f.largest = 0
	for steps := 0; f.set.NeedsUpkeep(); steps++ {
		_, err := f.indexes[0].Len(t.Context())
		expectError(t, err, "try again later")
		must(t, f.set.Upkeep(t.Context(), table.Upkeeper{})) // and is lost
		f.restart("signed desc")
		for _, key := range []string{keys[0], keys[len(keys)-1]} { // on both sides of how far it has come
			must(t, f.Put(t.Context(), key, nil))
		}
		keys = keys[1 : len(keys)-1]
		f.save()
		f.step()
	}
	expectKeys(t, "the index", f.keys(f.indexes[0], table.Range{Limit: 1000}), keys)
	if len(keys) != 4494 {
		t.Errorf("it took %d steps, want 3", (4500-len(keys))/2)
	}
	f.Clear()
	f.put("new", &everything{})
	f.save()
	expectKeys(t, "after Clear", f.keys(f.indexes[0], table.Range{}), []string{"new"})
	if f.finishUpkeep(); len(f.stored()) != 2 || f.largest > 2000 {
		t.Errorf("%d rows are left of a row and its index, and the largest save had %d", len(f.stored()), f.largest)
	}
}

func TestTheFirstRankAfterAStartReadsOnlyOnePath(t *testing.T) {
	f := newFixture(t, store.NewMemory(), "record", "signed desc")
	f.fill(5000)
	f.restart("signed desc")
	f.reads, f.written = 0, 0
	row, err := f.indexes[0].Find(t.Context(), keyOf(3210))
	if err != nil || row.Position != 3210 || f.reads > 4 {
		t.Errorf("it is at %d, after %d reads: %v", row.Position, f.reads, err)
	}
	f.put(keyOf(3210), &everything{Signed: 1})
	if f.save(); f.written > 10_000 {
		t.Errorf("one change wrote %d bytes", f.written)
	}
}

func TestAPageOfAnIndexReadsItsRowsAtOnce(t *testing.T) {
	f := newFixture(t, store.NewMemory(), "record", "signed desc")
	keys := f.fill(5000)
	f.restart("signed desc")
	f.put(keys[3220], &everything{Signed: -3220, Text: "unsaved"})
	f.reads = 0
	rows, err := f.indexes[0].At(t.Context(), 3210, 100)
	must(t, err)
	expectKeys(t, "the page", keysOf(rows), keys[3210:3310])
	if unsaved, _ := rows[10].Value.(*everything); unsaved.GetText() != "unsaved" || f.reads > 6 {
		t.Errorf("the changed row is %v, after %d reads", unsaved, f.reads)
	}
	f.set.Undo()
	f.restart("signed desc")
	f.damaged = []string{"t/1/" + keys[3230], "t/1/" + keys[3240]}
	_, err = f.indexes[0].At(t.Context(), 3210, 100)
	expectError(t, err, `row "p0003230" of table "things"`)
}

func TestADamagedRowFailsOnlyItsOwnReadsAndStays(t *testing.T) {
	f := newFixture(t, store.NewMemory(), "record")
	keys := f.fill(9)
	f.damaged = []string{f.stored()[4].Key, f.stored()[5].Key}
	f.restart("signed desc")
	f.finishUpkeep()
	const name = `row "p0000004" of table "things"`
	_, err := f.Get(t.Context(), keys[4])
	if expectError(t, err, name); !errors.Is(err, store.ErrDamaged) {
		t.Errorf("got %v", err)
	}
	_, _, err = f.Page(t.Context(), table.Range{})
	expectError(t, err, name)
	rows, _, err := f.Page(t.Context(), table.Range{Limit: 3, Reverse: true})
	must(t, err)
	expectKeys(t, "the page before it", keysOf(rows), []string{keys[8], keys[7], keys[6]})
	expectKeys(t, "the index", f.keys(f.indexes[0], table.Range{}), append(keys[:4:4], keys[6:]...))
	expectError(t, errors.Join(f.reported...), name)
	expectError(t, f.Put(t.Context(), keys[4], &everything{}), name)
	f.set.Undo()
	expectError(t, f.Put(t.Context(), keys[4], nil), name)
	f.set.Undo()

	f.damaged = nil // an operator has mended them
	_, err = f.indexes[0].Find(t.Context(), keys[4])
	expectError(t, err, "try again later")
	f.finishUpkeep()
	expectKeys(t, "the index, once they are mended", f.keys(f.indexes[0], table.Range{}), keys)
}

func TestADamagedIndexIsBuiltAgain(t *testing.T) {
	f := newFixture(t, store.NewMemory(), "record", "signed desc")
	keys := f.fill(300)
	before := f.stored()
	f.damaged = []string{before[len(before)-1].Key}
	f.restart("signed desc")
	_, err := f.indexes[0].At(t.Context(), 0, 300)
	expectError(t, err, "try again later")
	f.finishUpkeep()
	expectKeys(t, "the index", f.keys(f.indexes[0], table.Range{}), keys)
	if len(f.stored()) != len(before) {
		t.Errorf("the store has %d rows, and had %d", len(f.stored()), len(before))
	}
}

func TestInvalidTextIsSortedAsItIsSaved(t *testing.T) {
	f := newFixture(t, store.NewMemory(), "record", "text")
	f.put("a", &everything{Text: "\x80"})
	f.put("b", &everything{Text: "é"})
	expectKeys(t, "the index", f.keys(f.indexes[0], table.Range{}), []string{"b", "a"})
}

func TestATimeStandsForATimestamp(t *testing.T) {
	set := table.NewSet(store.NewMemory(), "record")
	scores, err := set.Declare("scores", new(pb.Score).ProtoReflect().Type())
	must(t, err)
	latest, err := scores.DeclareIndex([]string{"reached_at desc"})
	must(t, err)
	for key, at := range map[string]time.Time{"a": time.Unix(-1, 5), "b": time.Unix(0, 1), "c": time.Unix(0, 2), "d": time.Unix(1, 0)} {
		must(t, scores.Put(t.Context(), key, &pb.Score{ReachedAt: timestamppb.New(at)}))
	}
	rows, err := latest.Whole().Between(nil, time.Unix(0, 2)).At(t.Context(), 0, 9)
	must(t, err)
	expectKeys(t, "the rows until then", keysOf(rows), []string{"c", "b", "a"})
}

func TestAMistakenQueryIsAnError(t *testing.T) {
	f := newFixture(t, store.NewMemory(), "record", "big,text")
	index := f.indexes[0]
	for want, span := range map[string]table.Span{
		"big cannot be compared with this string": index.Where("1").Where("a"),
		"big cannot be compared with this int":    index.Between(-1, 5),
		"no more fields":                          index.Where(1).Where("a").Where(2),
		"Between comes last":                      index.Between(1, nil).Where("a"),
	} {
		_, err := span.Len(t.Context())
		expectError(t, err, want)
	}
	for want, r := range map[string]table.Range{"up to 1000 rows": {Limit: 1001}, "not -1": {Limit: -1}, "not where a page": {After: "junk"}} {
		_, _, err := f.Page(t.Context(), r)
		expectError(t, err, want)
		_, _, err = index.Page(t.Context(), r)
		expectError(t, err, want)
	}
	for fields, want := range map[string]string{
		"nope": `no field "nope"`, "items": "many values", "item": "is a message", "big.x": "has no fields", "big down": `"desc" may follow`, "Big,text asc": "already",
	} {
		_, err := f.DeclareIndex(strings.Split(fields, ","))
		expectError(t, err, want)
	}
}

func TestTakingRowsFromAnEndReadsEachOnlyAFewTimes(t *testing.T) {
	f := newFixture(t, store.NewMemory(), "record")
	keys := f.fill(400)
	f.fetched = 0
	for left := keys; len(left) > 0; left = left[1 : len(left)-1] {
		for end, key := range []string{left[0], left[len(left)-1]} {
			rows, _, err := f.Page(t.Context(), table.Range{Limit: 1, Reverse: end == 1})
			must(t, err)
			expectKeys(t, "the row at the end", keysOf(rows), []string{key})
			must(t, f.Put(t.Context(), key, nil))
		}
	}
	if f.fetched > 8*len(keys) {
		t.Errorf("%d rows were read to take %d", f.fetched, len(keys))
	}
	f.set.Undo()
	expectKeys(t, "after undoing", f.keys(f, table.Range{}), keys)
}

func TestUpkeepGetsOnWithASlowStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, store.NewMemory(), "record")
		keys := f.fill(1500)
		f.restart("signed desc")
		for f.latency = time.Second; f.set.NeedsUpkeep(); f.save() {
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
			must(t, errors.Join(f.set.Upkeep(ctx, table.Upkeeper{}), ctx.Err()))
			cancel()
		}
		expectKeys(t, "the index", f.keys(f.indexes[0], table.Range{}), keys)
	})
}

func TestAnIndexFollowsARowThatWasMendedToAnotherValue(t *testing.T) {
	for name, use := range map[string]func(*fixture, string) error{
		"a page": func(f *fixture, _ string) error {
			_, err := f.indexes[0].At(t.Context(), 0, 3)
			return err
		},
		"a change": func(f *fixture, key string) error { return f.Put(t.Context(), key, &everything{Signed: 8}) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, store.NewMemory(), "record", "signed desc")
			keys := f.fill(3)
			_, head, err := f.store.Read(t.Context(), f.name)
			must(t, err)
			mended, err := proto.Marshal(&everything{Signed: 7})
			must(t, err)
			must(t, f.store.Save(t.Context(), f.name, f.epoch, store.Record{Data: head, Put: []store.Row{{Key: "t/1/" + keys[2], Value: mended}}}))
			f.restart("signed desc")
			expectError(t, use(f, keys[2]), "try again later")
			f.set.Undo()
			f.finishUpkeep()
			must(t, use(f, keys[2]))
			expectKeys(t, "the index", f.keys(f.indexes[0], table.Range{}), []string{keys[2], keys[0], keys[1]})
		})
	}
}
