package table_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/table"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/store"
)

type everything = testpb.Everything

// fixture is one record with one table, as its service would drive it.
type fixture struct {
	*table.Table
	tb      testing.TB
	store   store.Store
	name    string
	epoch   uint64
	set     *table.Set
	indexes []table.Span

	damaged        []string // the keys of rows that fail their checksums
	reported       []error
	reads, written int // calls, and bytes
	largest        int // the most rows in one save
	fetched        int // rows
	latency        time.Duration
}

func newFixture(tb testing.TB, s store.Store, name string, indexes ...string) *fixture {
	f := &fixture{tb: tb, store: s, name: name}
	f.restart(indexes...)
	return f
}

// restart forgets all that is not in the store. Each index is given as its fields, with commas.
func (f *fixture) restart(indexes ...string) {
	epoch, data, err := f.store.Claim(f.tb.Context(), f.name)
	must(f.tb, err)
	f.epoch, f.set, f.indexes = epoch, table.NewSet(reader{f}, f.name), nil
	f.Table, err = f.set.Declare("things", new(everything).ProtoReflect().Type())
	must(f.tb, err)
	for _, fields := range indexes {
		index, err := f.DeclareIndex(strings.Split(fields, ","))
		must(f.tb, err)
		f.indexes = append(f.indexes, index.Whole())
	}
	head := new(storagepb.Tables)
	must(f.tb, proto.Unmarshal(data, head))
	f.set.Open(head)
}

type reader struct{ f *fixture }

func (r reader) Get(ctx context.Context, name string, keys []string) ([]store.Row, error) {
	return r.f.read(r.f.store.Get(ctx, name, keys))
}

func (r reader) Rows(ctx context.Context, name string, keys store.Range) ([]store.Row, error) {
	return r.f.read(r.f.store.Rows(ctx, name, keys))
}

// read follows each read of the store.
func (f *fixture) read(rows []store.Row, err error) ([]store.Row, error) {
	f.reads++
	time.Sleep(f.latency)
	f.fetched += len(rows)
	for _, row := range rows {
		if slices.Contains(f.damaged, row.Key) {
			return nil, &store.DamagedRowError{Key: row.Key}
		}
	}
	return rows, err
}

func (f *fixture) save() {
	data, err := proto.Marshal(f.set.Head())
	must(f.tb, err)
	record := store.Record{Data: data}
	f.set.AddChanges(&record)
	must(f.tb, f.store.Save(f.tb.Context(), f.name, f.epoch, record))
	f.set.Saved()
	f.written, f.largest = f.written+len(data), max(f.largest, len(record.Put)+len(record.Drop))
	for _, row := range record.Put {
		f.written += len(row.Key) + len(row.Value)
	}
}

func (f *fixture) put(key string, row *everything) { must(f.tb, f.Put(f.tb.Context(), key, row)) }

func (f *fixture) step() {
	must(f.tb, f.set.Upkeep(f.tb.Context(), table.Upkeeper{Report: func(err error) { f.reported = append(f.reported, err) }}))
	f.save()
}

func (f *fixture) finishUpkeep() {
	for f.set.NeedsUpkeep() {
		f.step()
	}
}

func (f *fixture) stored() []store.Row {
	rows, err := f.store.Rows(f.tb.Context(), f.name, store.Range{})
	must(f.tb, err)
	return rows
}

type pager interface {
	Page(context.Context, table.Range) ([]table.Row, string, error)
}

// keys reads every page.
func (f *fixture) keys(p pager, r table.Range) (keys []string) {
	for {
		rows, next, err := p.Page(f.tb.Context(), r)
		must(f.tb, err)
		if keys, r.After = append(keys, keysOf(rows)...), next; next == "" {
			return keys
		}
	}
}

func keysOf(rows []table.Row) (keys []string) {
	for _, row := range rows {
		keys = append(keys, row.Key)
	}
	return keys
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func expectKeys(tb testing.TB, what string, got, want []string) {
	tb.Helper()
	if !slices.Equal(got, want) {
		tb.Fatalf("%s: got %d keys, %.20q\nwant %d, %.20q", what, len(got), got[:min(len(got), 20)], len(want), want[:min(len(want), 20)])
	}
}

func expectError(tb testing.TB, err error, part string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		tb.Fatalf("got %v, want an error with %q", err, part)
	}
}
