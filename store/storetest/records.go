package storetest

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/tactus-go/tactus/store"
)

func newRecordIsEmptyAndInactive(s subject) {
	s.wantActive()
	s.claim("arena", "")
	s.wantActive()
	s.claim("arena", "")
}

func claimReturnsTheLatestSave(s subject) {
	epoch := s.claim("arena", "")
	s.save("arena", epoch, active("the first, and longer"))
	s.save("arena", epoch, active("second"))
	s.save("arena", epoch, active("second")) // a retry changes nothing, and is not fenced
	s.claim("arena", "second")
	s.claim("arena", "second")
}

func activeFollowsSavesAndDeletes(s subject) {
	epochs := map[string]uint64{}
	for _, name := range []string{"d", "b", "c", "a"} {
		epochs[name] = s.claim(name, "")
		s.save(name, epochs[name], active(name))
	}
	s.wantActive("a", "b", "c", "d")
	s.save("b", epochs["b"], inactive("resting"))
	s.delete("c", epochs["c"])
	s.wantActive("a", "d")
	s.claim("a", "a")
	s.claim("b", "resting")
	s.claim("c", "")
	s.wantActive("a", "d")
}

func dataOfAnySizeComesBackWhole(s subject) {
	large := make([]byte, 8<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(large) // never fails
	epoch := s.claim("arena", "")
	for _, data := range [][]byte{large, nil, {0}, {}, []byte("\xff\x00'\\x00\r\n"), []byte("007")} {
		s.save("arena", epoch, store.Record{Data: data, Active: true})
		s.wantRead("arena", epoch, string(data))
		epoch = s.claim("arena", string(data))
		s.wantActive("arena")
	}
}

func namesAreExactAndSortByByte(s subject) {
	names := []string{
		"", " ", "arena", "Arena", "ARENA", "arena ", " arena", "arena/1", "arena\n", "a%", "a_ena", "Zone",
		"it's", `"quoted"`, `back\slash`, "'); DROP TABLE records; --", "?", "$1", "NULL", "1", "01", "1.0",
		"caf\u00e9", "cafe\u0301", "世界", "\uff21", "🎲", strings.Repeat("long", 256), strings.Repeat("long", 256) + "er",
	}
	for _, name := range names {
		s.save(name, s.claim(name, ""), active("of "+name))
	}
	slices.Sort(names)
	s.wantActive(names...)
	for i, name := range names {
		s.delete(name, s.claim(name, "of "+name))
		s.wantActive(names[i+1:]...)
	}
}

func dataIsCopied(s subject) {
	record := active("original")
	s.save("arena", s.claim("arena", ""), record)
	clear(record.Data)
	_, data, err := s.store.Claim(s.Context(), "arena")
	if err != nil {
		s.Fatal(err)
	}
	clear(data)
	_, data, err = s.store.Read(s.Context(), "arena")
	if err != nil {
		s.Fatal(err)
	}
	clear(data)
	s.claim("arena", "original")
}

func cancelledCallsChangeNothing(s subject) {
	epoch := s.claim("arena", "")
	s.save("arena", epoch, active("kept"))
	other := s.claim("other", "")
	ctx, cancel := context.WithCancel(s.Context())
	cancel()
	_, _, claimErr := s.store.Claim(ctx, "other")
	_, activeErr := s.store.Active(ctx)
	_, _, readErr := s.store.Read(ctx, "arena")
	_, getErr := s.store.Get(ctx, "arena", []string{"a"})
	_, rowsErr := s.store.Rows(ctx, "arena", store.Range{})
	_, listErr := s.store.List(ctx, store.Range{})
	_, dueErr := s.store.Due(ctx, time.Now(), 0)
	_, holdErr := s.store.Hold(ctx, "cancelled")
	for method, err := range map[string]error{
		"Read":   readErr,
		"Get":    getErr,
		"Rows":   rowsErr,
		"List":   listErr,
		"Due":    dueErr,
		"Hold":   holdErr,
		"Claim":  claimErr,
		"Active": activeErr,
		"Save":   s.store.Save(ctx, "arena", epoch, inactive("lost")),
		"Delete": s.store.Delete(ctx, "arena", epoch),
	} {
		if !errors.Is(err, context.Canceled) {
			s.Errorf("%s returned %v; want context.Canceled", method, err)
		}
	}
	s.wantActive("arena")
	s.claim("arena", "kept")
	s.save("other", other, inactive("still owned"))
	s.hold("another")
}
