package storetest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/tactus-go/tactus/store"
)

func row(key, value string) store.Row { return store.Row{Key: key, Value: []byte(value)} }

func put(rows ...store.Row) store.Record { return store.Record{Put: rows} }

func (s subject) wantRows(name string, r store.Range, want ...store.Row) {
	s.Helper()
	got, err := s.store.Rows(s.Context(), name, r)
	if err != nil || !slices.EqualFunc(got, want, sameRow) {
		s.Fatalf("Rows(%q, %s) returned %d rows, %.20q, %v; want %d rows, %.20q",
			name, describe(r), len(got), got[:min(len(got), 20)], err, len(want), want[:min(len(want), 20)])
	}
}

func (s subject) wantGet(name string, keys []string, want ...store.Row) {
	s.Helper()
	got, err := s.store.Get(s.Context(), name, keys)
	slices.SortFunc(got, func(a, b store.Row) int { return strings.Compare(a.Key, b.Key) })
	if err != nil || !slices.EqualFunc(got, want, sameRow) {
		s.Fatalf("Get(%q, %d keys) returned %d rows, %.20q, %v; want %d rows, %.20q",
			name, len(keys), len(got), got[:min(len(got), 20)], err, len(want), want[:min(len(want), 20)])
	}
}

func sameRow(a, b store.Row) bool { return a.Key == b.Key && string(a.Value) == string(b.Value) }

func rowsAreSelectedByKey(s subject) {
	s.wantGet("bank", oddKeys())
	keys := oddKeys()
	for len(keys) < 1000 {
		keys = append(keys, strconv.Itoa(1000+len(keys)))
	}
	slices.Sort(keys)
	var all, some []store.Row
	for i, key := range keys {
		if all = append(all, row(key, "of another")); i%2 == 0 {
			some = append(some, row(key, key))
		}
	}
	s.save("bank", s.claim("bank", ""), put(some...))
	s.save("banks", s.claim("banks", ""), put(all...))
	slices.Reverse(keys)
	s.wantGet("bank", keys, some...)
	s.wantGet("banks", keys, all...)
	s.wantGet("banks", []string{"a"}, row("a", "of another"))
	s.wantGet("bank", nil)
}

func rowsStayUntilDropped(s subject) {
	epoch := s.claim("bank", "")
	s.save("bank", epoch, put(row("c", "3"), row("a", "1"), row("b", "2"), row("d", "4")))
	s.save("bank", epoch, active("only the head"))
	epoch = s.claim("bank", "only the head")
	change := store.Record{
		Put:  []store.Row{row("b", "first"), row("c", "dropped, then put"), row("b", "last")},
		Drop: []string{"c", "d", "d", "missing"},
	}
	for range 2 { // a retry changes nothing
		s.save("bank", epoch, change)
		s.wantRows("bank", store.Range{}, row("a", "1"), row("b", "last"), row("c", "dropped, then put"))
	}
}

func rowsBelongToOneRecord(s subject) {
	a, ab, other := s.claim("a", ""), s.claim("ab", ""), s.claim("A", "")
	s.save("a", a, put(row("bc", "of a"), row("c", "of a")))
	s.save("ab", ab, put(row("c", "of ab")))
	s.save("A", other, store.Record{Drop: []string{"c"}})
	s.wantRows("a", store.Range{}, row("bc", "of a"), row("c", "of a"))
	s.delete("a", a)
	s.wantRows("a", store.Range{})
	s.claim("a", "")
	s.wantRows("a", store.Range{})
	s.wantRows("ab", store.Range{}, row("c", "of ab"))
}

func rowsAreSelectedByRange(s subject) {
	rowsOf := func(keys []string) (rows []store.Row) {
		for _, key := range keys {
			rows = append(rows, row(key, "of "+key))
		}
		return rows
	}
	epoch := s.claim("bank", "")
	s.save("bank", epoch, put(rowsOf(oddKeys())...))
	eachRange(oddKeys(), func(r store.Range, want []string) { s.wantRows("bank", r, rowsOf(want)...) })
	s.save("bank", epoch, store.Record{Drop: oddKeys()})
	s.wantRows("bank", store.Range{})
}

func rowsOfAnySizeAndNumberComeBackWhole(s subject) {
	large := make([]byte, 2<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(large) // never fails
	name := string(large[:4*store.MaxKeySize])
	epoch := s.claim(name, "")
	for _, value := range [][]byte{large, nil, {0}, {}} {
		want := store.Row{Key: name[:store.MaxKeySize], Value: value}
		s.save(name, epoch, put(want))
		s.wantRows(name, store.Range{}, want)
	}
	many := make([]store.Row, 5000)
	for i := range many {
		many[i] = row(fmt.Sprintf("%04d", i), strconv.Itoa(i))
	}
	s.save("bank", s.claim("bank", ""), put(many...))
	s.wantRows("bank", store.Range{}, many...)
}

func rowsAreCopied(s subject) {
	record := put(row("key", "original"))
	s.save("bank", s.claim("bank", ""), record)
	clear(record.Put[0].Value)
	rows, err := s.store.Rows(s.Context(), "bank", store.Range{})
	if err != nil || len(rows) != 1 {
		s.Fatalf("Rows returned %q, %v", rows, err)
	}
	clear(rows[0].Value)
	if rows, err = s.store.Get(s.Context(), "bank", []string{"key"}); err != nil || len(rows) != 1 {
		s.Fatalf("Get returned %q, %v", rows, err)
	}
	clear(rows[0].Value)
	s.wantRows("bank", store.Range{}, row("key", "original"))
}

func aLongKeyChangesNothing(s subject) {
	epoch := s.claim("bank", "")
	s.save("bank", epoch, put(row("a", "kept")))
	long := strings.Repeat("k", store.MaxKeySize+1)
	for _, record := range []store.Record{
		{Data: []byte("lost"), Drop: []string{"a"}, Put: []store.Row{row("b", "lost"), row(long, "lost")}},
		{Data: []byte("lost"), Drop: []string{"a", long}},
	} {
		if err := s.store.Save(s.Context(), "bank", epoch, record); err == nil || errors.Is(err, store.ErrFenced) {
			s.Fatalf("Save returned %v; want it to refuse the key", err)
		}
		s.wantRead("bank", epoch, "")
		s.wantRows("bank", store.Range{}, row("a", "kept"))
	}
}

func aFencedOwnerChangesNoRow(s subject) {
	former := s.claim("bank", "")
	s.save("bank", former, put(row("a", "kept"), row("b", "kept")))
	s.claim("bank", "")
	late := store.Record{Drop: []string{"a"}, Put: []store.Row{row("b", "late"), row("c", "late")}}
	for _, name := range []string{"bank", "never claimed"} {
		if err := s.store.Save(s.Context(), name, former, late); !errors.Is(err, store.ErrFenced) {
			s.Fatalf("Save(%q) returned %v; want ErrFenced", name, err)
		}
	}
	s.wantFenced("bank", former)
	s.wantRows("bank", store.Range{}, row("a", "kept"), row("b", "kept"))
	s.wantRows("never claimed", store.Range{})
}

// Each save replaces the two rows that the head names by two others. A reader
// that sees any other number of rows has seen half a save, or a fenced one.
func racingOwnersKeepHeadAndRowsTogether(s subject) {
	next := func(head []byte, epoch uint64) store.Record {
		old, name := string(head), strconv.FormatUint(epoch, 10)
		return store.Record{Data: []byte(name), Drop: []string{"a" + old, "z" + old}, Put: []store.Row{row("a"+name, name), row("z"+name, name)}}
	}
	first := s.claim("bank", "")
	s.save("bank", first, next(nil, first))
	race(s, func(int) error {
		for range 20 {
			epoch, head, err := s.store.Claim(s.Context(), "bank")
			if err == nil {
				err = s.store.Save(s.Context(), "bank", epoch, next(head, epoch))
			}
			if err != nil && !errors.Is(err, store.ErrFenced) {
				return err
			}
			rows, err := s.store.Rows(s.Context(), "bank", store.Range{})
			if err != nil {
				return err
			}
			if len(rows) != 2 || string(rows[0].Value) != string(rows[1].Value) {
				return fmt.Errorf("the rows are %q", rows)
			}
		}
		return nil
	})
	_, data, err := s.store.Read(s.Context(), "bank")
	if err != nil {
		s.Fatal(err)
	}
	head := string(data)
	s.wantRows("bank", store.Range{}, row("a"+head, head), row("z"+head, head))
}
