package storetest

import (
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tactus-go/tactus/store"
)

const racers = 8

func claimFencesTheFormerOwner(s subject) {
	former, bystander := s.claim("arena", ""), s.claim("lobby", "")
	s.save("arena", former, inactive("former"))
	s.claim("arena", "former")
	s.wantFenced("arena", former)
	s.wantActive()
	s.save("arena", s.claim("arena", "former"), active("latest"))
	s.save("lobby", bystander, active("undisturbed"))
}

func onlyTheExactEpochOwns(s subject) {
	epoch := s.claim("arena", "")
	for _, wrong := range []uint64{0, epoch - 1, epoch + 1, epoch + 1<<32, epoch + 1<<63, math.MaxUint64} {
		s.wantFenced("arena", wrong)
	}
	s.wantFenced("never claimed", 0)
	s.wantFenced("never claimed", epoch)
	s.wantActive()
}

func deleteFencesItsOwnEpoch(s subject) {
	epoch := s.claim("arena", "")
	s.save("arena", epoch, active("ended"))
	s.delete("arena", epoch)
	s.wantFenced("arena", epoch)
	s.claim("arena", "")
	s.wantFenced("arena", epoch)
	s.wantActive()
}

func epochsRiseAcrossDeletes(s subject) {
	var last uint64
	for i := range 9 {
		epoch := s.claim("arena", "")
		if epoch <= last {
			s.Fatalf("epoch %d follows %d", epoch, last)
		}
		last = epoch
		if i%3 != 0 {
			s.delete("arena", epoch)
		}
	}
}

func racingClaimantsLeaveOneOwner(s subject) {
	epochs := make([]uint64, racers)
	race(s, func(i int) (err error) {
		epochs[i], _, err = s.store.Claim(s.Context(), "arena")
		return err
	})
	slices.Sort(epochs)
	for _, epoch := range epochs[:racers-1] {
		s.wantFenced("arena", epoch)
	}
	s.save("arena", epochs[racers-1], active("winner"))
}

// Each racer appends to what its claim returned. If a claim's epoch and data are
// not taken in one step, or a save's check and write, one append replaces another.
func racingOwnersLoseNoSave(s subject) {
	var saves atomic.Int64
	race(s, func(int) error {
		for range 20 {
			epoch, data, err := s.store.Claim(s.Context(), "arena")
			if err != nil {
				return err
			}
			err = s.store.Save(s.Context(), "arena", epoch, store.Record{Data: append(data, 'x')})
			if err == nil {
				saves.Add(1)
			} else if !errors.Is(err, store.ErrFenced) {
				return err
			}
		}
		return nil
	})
	if saves.Load() == 0 {
		s.Fatal("even the last claimant was fenced")
	}
	s.claim("arena", strings.Repeat("x", int(saves.Load())))
}

func race(s subject, run func(racer int) error) {
	s.Helper()
	errs := make([]error, racers)
	start := make(chan struct{})
	var group sync.WaitGroup
	for i := range racers {
		group.Go(func() {
			<-start
			errs[i] = run(i)
		})
	}
	close(start)
	group.Wait()
	if err := errors.Join(errs...); err != nil {
		s.Fatal(err)
	}
}
