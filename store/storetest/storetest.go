// Package storetest checks that an implementation of [store.Store] keeps the interface's promises.
package storetest

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/tactus-go/tactus/store"
)

// Run runs the conformance suite. Each subtest calls open for an empty store, and closes it.
func Run(t *testing.T, open func(t *testing.T) store.Store) {
	for _, test := range []struct {
		name string
		run  func(subject)
	}{
		{"NewRecordIsEmptyAndInactive", newRecordIsEmptyAndInactive},
		{"ClaimReturnsTheLatestSave", claimReturnsTheLatestSave},
		{"ActiveFollowsSavesAndDeletes", activeFollowsSavesAndDeletes},
		{"DataOfAnySizeComesBackWhole", dataOfAnySizeComesBackWhole},
		{"NamesAreExactAndSortByByte", namesAreExactAndSortByByte},
		{"DataIsCopied", dataIsCopied},
		{"CancelledCallsChangeNothing", cancelledCallsChangeNothing},
		{"ClaimFencesTheFormerOwner", claimFencesTheFormerOwner},
		{"OnlyTheExactEpochOwns", onlyTheExactEpochOwns},
		{"DeleteFencesItsOwnEpoch", deleteFencesItsOwnEpoch},
		{"EpochsRiseAcrossDeletes", epochsRiseAcrossDeletes},
		{"RacingClaimantsLeaveOneOwner", racingClaimantsLeaveOneOwner},
		{"RacingOwnersLoseNoSave", racingOwnersLoseNoSave},
		{"ReadFencesAndCreatesNothing", readFencesAndCreatesNothing},
		{"ListSelectsNamesByRange", listSelectsNamesByRange},
		{"ListOrdersLongNames", listOrdersLongNames},
		{"DueFollowsSavesAndDeletes", dueFollowsSavesAndDeletes},
		{"RowsStayUntilDropped", rowsStayUntilDropped},
		{"RowsBelongToOneRecord", rowsBelongToOneRecord},
		{"RowsAreSelectedByRange", rowsAreSelectedByRange},
		{"RowsAreSelectedByKey", rowsAreSelectedByKey},
		{"RowsOfAnySizeAndNumberComeBackWhole", rowsOfAnySizeAndNumberComeBackWhole},
		{"RowsAreCopied", rowsAreCopied},
		{"ALongKeyChangesNothing", aLongKeyChangesNothing},
		{"AFencedOwnerChangesNoRow", aFencedOwnerChangesNoRow},
		{"RacingOwnersKeepHeadAndRowsTogether", racingOwnersKeepHeadAndRowsTogether},
		{"ChangesAtOnceFailApart", changesAtOnceFailApart},
		{"AHoldKeepsOtherGroupsAway", aHoldKeepsOtherGroupsAway},
		{"AGroupHoldsUntilItsLastRelease", aGroupHoldsUntilItsLastRelease},
		{"AHoldOutlastsItsContext", aHoldOutlastsItsContext},
		{"RacingGroupsLeaveOneHolder", racingGroupsLeaveOneHolder},
		{"RacingNodesOfOneGroupAllHold", racingNodesOfOneGroupAllHold},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := subject{t, open(t)}
			defer func() {
				if err := s.store.Close(); err != nil {
					t.Errorf("Close: %v", err)
				}
			}()
			test.run(s)
		})
	}
}

// subject is a store under test. Its methods end the test on any surprise.
type subject struct {
	*testing.T
	store store.Store
}

// claim claims a record that must hold want. No data and empty data are the same.
func (s subject) claim(name, want string) uint64 {
	s.Helper()
	epoch, data, err := s.store.Claim(s.Context(), name)
	if err != nil {
		s.Fatalf("Claim(%q): %v", name, err)
	}
	if !bytes.Equal(data, []byte(want)) {
		s.Fatalf("Claim(%q) returned %d bytes, %.40q; want %d bytes, %.40q", name, len(data), data, len(want), want)
	}
	return epoch
}

func (s subject) save(name string, epoch uint64, record store.Record) {
	s.Helper()
	if err := s.store.Save(s.Context(), name, epoch, record); err != nil {
		s.Fatalf("Save(%q, %d): %v", name, epoch, err)
	}
}

func (s subject) delete(name string, epoch uint64) {
	s.Helper()
	if err := s.store.Delete(s.Context(), name, epoch); err != nil {
		s.Fatalf("Delete(%q, %d): %v", name, epoch, err)
	}
}

func (s subject) wantActive(want ...string) {
	s.Helper()
	if got, err := s.store.Active(s.Context()); err != nil || !slices.Equal(got, want) {
		s.Fatalf("Active returned %q, %v; want %q", got, err, want)
	}
}

func (s subject) wantFenced(name string, epoch uint64) {
	s.Helper()
	if err := s.store.Save(s.Context(), name, epoch, active("fenced")); !errors.Is(err, store.ErrFenced) {
		s.Fatalf("Save(%q, %d) returned %v; want ErrFenced", name, epoch, err)
	}
	if err := s.store.Delete(s.Context(), name, epoch); !errors.Is(err, store.ErrFenced) {
		s.Fatalf("Delete(%q, %d) returned %v; want ErrFenced", name, epoch, err)
	}
}

func active(data string) store.Record   { return store.Record{Data: []byte(data), Active: true} }
func inactive(data string) store.Record { return store.Record{Data: []byte(data)} }
