package sim_test

import (
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/stored"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/store"
)

const fairRecord = "world/fair/1"

// saver saves a world's changes as its actor does.
type saver struct {
	store.Store
	epoch uint64
	chain stored.Chain
	marks sim.Marks
	folds int
}

func newSaver(t *testing.T) *saver {
	s := &saver{Store: store.NewMemory()}
	s.epoch, _, _ = s.Claim(t.Context(), fairRecord)
	return s
}

// save may take effect or not, and be known to have or not.
func (s *saver) save(t *testing.T, w *sim.World, lands, confirmed bool) (record store.Record) {
	if s.chain.MustFold() {
		s.marks, s.folds = sim.Marks{}, s.folds+1
	}
	head, changes := w.Changes(&s.marks)
	update := s.chain.Add(head, changes, w.Ledger())
	size, err := update.Encode(&record, head)
	if must(t, err); lands {
		must(t, s.Save(t.Context(), fairRecord, s.epoch, record))
	}
	if confirmed {
		s.chain.Saved(size)
		w.Ledger().Saved(w.Ledger().Version())
	}
	return record
}

func startFair(t *testing.T, seed uint64) *traffic {
	kind := fairKind()
	kind.SnapshotRate, kind.NewJournal = 60>>(seed%2), func(string) sim.Journal { return new(tape) }
	tr := &traffic{t: t, random: rand.New(rand.NewPCG(seed, 1)), now: time.Unix(1_700_000_000, 0)}
	tr.w = newWorld(t, sim.Config{Kind: kind, Host: tr, Target: &storagepb.Target{Params: post.Pack(&testpb.Note{Text: "spring"})}})
	tr.w.Record()
	must(t, tr.w.Start(tr.now))
	return tr
}

func TestAWorldRestoredFromItsChangesIsTheLiveWorld(t *testing.T) {
	var saves, folds int
	for seed := range uint64(10) {
		tr, s := startFair(t, seed), newSaver(t)
		for range 60 {
			for range tr.random.IntN(12) {
				tr.deliver()
			}
			for tr.random.IntN(10) == 0 { // until a save is known to have worked, the ledger is not told otherwise
				s.save(t, tr.w, tr.random.IntN(2) == 0, false)
				tr.sendLetter()
			}
			s.save(t, tr.w, true, true)
			data, err := stored.Read(t.Context(), s, fairRecord)
			must(t, err)
			if got, want := decodeCheckpoint(t, data), tr.w.Save(); !proto.Equal(got, want) {
				t.Fatalf("seed %d: the store has\n%v\nand the world is\n%v", seed, got, want)
			}
			if saves++; saves%10 == 0 {
				expectSameHash(t, seed, tr, decodeCheckpoint(t, data))
			}
		}
		folds += s.folds
	}
	if folds < saves/10 || folds > saves*2/3 {
		t.Errorf("%d of %d saves were whole", folds, saves)
	}
}

// expectSameHash restores a checkpoint, and ticks both worlds until each has been captured.
func expectSameHash(t *testing.T, seed uint64, tr *traffic, c *storagepb.Checkpoint) {
	restored := newWorld(t, sim.Config{Kind: tr.w.Kind()})
	must(t, restored.Restore(c))
	restored.Record()
	for captured := c.GetCaptured(); tr.w.Checkpoint().GetCaptured() == captured; {
		tr.w.Tick(tr.now, 0)
		restored.Tick(tr.now, 0)
	}
	if got, want := restored.Hash(), tr.w.Hash(); got != want {
		t.Fatalf("seed %d: at tick %d the restored world has the hash %x, and the live one %x", seed, tr.w.Ticks(), got, want)
	}
}

func TestAHeadWithoutOneOfItsRowsIsDamaged(t *testing.T) {
	tr, s := startFair(t, 1), newSaver(t)
	var head []byte
	for tr.w.Ledger().Len() < 2 || s.chain.MustFold() {
		tr.deliver()
		head = s.save(t, tr.w, true, true).Data
	}
	rows, err := s.Rows(t.Context(), fairRecord, store.Range{})
	must(t, err)
	for _, row := range rows {
		for _, harm := range []store.Record{{Drop: []string{row.Key}}, {Put: []store.Row{{Key: row.Key, Value: row.Value[:len(row.Value)-1]}}}} {
			harm.Data = head
			must(t, s.Save(t.Context(), fairRecord, s.epoch, store.Record{Put: rows}))
			must(t, s.Save(t.Context(), fairRecord, s.epoch, harm))
			_, _, err := stored.Whole(t.Context(), s, fairRecord, head)
			if _, readErr := stored.Read(t.Context(), s, fairRecord); !errors.Is(err, store.ErrDamaged) || !errors.Is(readErr, store.ErrDamaged) {
				t.Errorf("without all of %s, the record is read with %v and %v", row.Key, err, readErr)
			}
		}
	}
}
