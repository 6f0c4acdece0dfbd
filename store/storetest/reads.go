package storetest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tactus-go/tactus/store"
)

func (s subject) wantRead(name string, epoch uint64, data string) {
	s.Helper()
	gotEpoch, got, err := s.store.Read(s.Context(), name)
	if err != nil || gotEpoch != epoch || string(got) != data {
		s.Fatalf("Read(%q) returned %d, %.40q, %v; want %d, %.40q", name, gotEpoch, got, err, epoch, data)
	}
}

func (s subject) wantList(r store.Range, want ...string) {
	s.Helper()
	if got, err := s.store.List(s.Context(), r); err != nil || !slices.Equal(got, want) {
		s.Fatalf("List(%s) returned %.20q, %v; want %.20q", describe(r), got, err, want)
	}
}

func (s subject) wantDue(until time.Time, limit int, want ...string) {
	s.Helper()
	if got, err := s.store.Due(s.Context(), until, limit); err != nil || !slices.Equal(got, want) {
		s.Fatalf("Due(%v, %d) returned %q, %v; want %q", until, limit, got, err, want)
	}
}

func describe(r store.Range) string {
	return fmt.Sprintf("from %.20q to %.20q, reverse %t, limit %d", r.From, r.To, r.Reverse, r.Limit)
}

// oddKeys are in order. Text would be cut, folded, or sorted otherwise.
func oddKeys() []string {
	return []string{"", "\x00", "%", "10", "9", "A", `\x41`, "a", "a\x00", "a\x00b", "a ", "a\xff", "b", "é", "\xff", "\xff\xff"}
}

// eachRange calls check with the ranges whose bounds are or lie beside the sorted keys, and with what each selects.
func eachRange(keys []string, check func(r store.Range, want []string)) {
	var ranges []store.Range
	for i, key := range keys {
		ranges = append(ranges, store.Prefix(key), store.Only(key), store.Range{From: key + "\x00"}, store.Range{To: key},
			store.Range{From: key, To: key}, store.Range{From: key, To: keys[(i+5)%len(keys)]})
	}
	for _, r := range ranges {
		want := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key < r.From || r.To != "" && key >= r.To })
		for _, r.Reverse = range []bool{false, true} {
			r.Limit = 0
			check(r, want)
			r.Limit = 2
			check(r, want[:min(2, len(want))])
			slices.Reverse(want)
		}
	}
}

func readFencesAndCreatesNothing(s subject) {
	s.wantRead("arena", 0, "")
	s.wantRows("arena", store.Range{})
	s.wantList(store.Range{})
	epoch := s.claim("arena", "")
	s.wantRead("arena", epoch, "")
	s.save("arena", epoch, active("saved"))
	s.wantRead("arena", epoch, "saved")
	epoch = s.claim("arena", "saved")
	s.wantRead("arena", epoch, "saved")
	s.delete("arena", epoch)
	s.wantRead("arena", 0, "")
	s.wantList(store.Range{})
}

func listSelectsNamesByRange(s subject) {
	for i, name := range slices.Backward(oddKeys()) {
		epoch := s.claim(name, "")
		if i%2 == 0 {
			s.save(name, epoch, active("listed like one that was never saved"))
		}
	}
	eachRange(oddKeys(), func(r store.Range, want []string) { s.wantList(r, want...) })
}

func listOrdersLongNames(s subject) {
	var names []string
	for _, length := range []int{store.MaxKeySize - 1, store.MaxKeySize, 3 * store.MaxKeySize} {
		for _, end := range []string{"z", "", "a"} {
			names = append(names, strings.Repeat("n", length)+end)
			s.claim(names[len(names)-1], "")
		}
	}
	slices.Sort(names)
	eachRange(names, func(r store.Range, want []string) { s.wantList(r, want...) })
}

func dueFollowsSavesAndDeletes(s subject) {
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	far := time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	epochs := map[string]uint64{}
	for name, due := range map[string]time.Time{
		"never": {}, "1969": time.Unix(-1, 0), "1970": time.Unix(0, 0), "far": far,
		"b": noon, "a": noon.In(time.FixedZone("", 3600)), "Later": noon.Add(time.Microsecond),
	} {
		epochs[name] = s.claim(name, "")
		s.save(name, epochs[name], store.Record{Due: due})
	}
	s.wantDue(time.Time{}, 0)
	s.wantDue(noon, 0, "1969", "1970", "a", "b")
	s.wantDue(far, 0, "1969", "1970", "a", "b", "Later", "far")
	s.wantDue(far, 3, "1969", "1970", "a")

	s.save("1969", epochs["1969"], store.Record{})
	s.save("1970", epochs["1970"], store.Record{Due: noon.Add(time.Hour)})
	s.delete("a", epochs["a"])
	s.claim("a", "")
	s.claim("b", "")
	s.wantFenced("b", epochs["b"])
	s.wantDue(far, 0, "b", "Later", "1970", "far")
}
