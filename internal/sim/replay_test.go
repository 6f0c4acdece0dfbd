package sim_test

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/tactus-go/tactus/internal/journal"
	"github.com/tactus-go/tactus/internal/playback"
	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
)

func open(blocks playback.Blocks) (*playback.Playback, error) {
	return playback.Open(playback.Config{Blocks: blocks, Kinds: []*sim.Kind{fairKind()}, Log: slog.New(slog.DiscardHandler)})
}

func verify(blocks playback.Blocks) error {
	p, err := open(blocks)
	if err != nil {
		return err
	}
	difference, err := p.Verify()
	if difference != nil {
		return difference
	}
	return err
}

// The fields that show what a checkpoint and a journal were put to the test with.
const (
	checkpointFeatures = `Entity.jumping Sample.since Player.spectator Player.away Player.origin Player.transfer Player.rtt
		Player.seen Player.put_off Viewer.following InputQueue.waiting InputQueue.owed InputQueue.slack Timer.interval Timer.question
		Ledger.outbox Ledger.receipts Checkpoint.topics Checkpoint.labels Checkpoint.private Checkpoint.params Identity.attributes`
	eventFeatures = `Event.input Event.tick Event.packet Event.letter Event.rtt Event.join Event.leave Event.connect Event.start
		Event.stop Event.vacate Tick.dropped Tick.hash Packet.request Letter.refusal Letter.players`
)

// fields is the set of those that some messages had.
type fields map[string]bool

func (f fields) add(m proto.Message) fields {
	_ = protorange.Options{Resolver: (*protoregistry.Types)(nil)}.Range(m.ProtoReflect(), func(v protopath.Values) error {
		if fd := v.Index(-1).Step.FieldDescriptor(); fd != nil {
			f[strings.TrimPrefix(string(fd.FullName()), "tactus.storage.v1.")] = true
		}
		return nil
	}, nil)
	return f
}

func (f fields) addBlocks(t testing.TB, blocks playback.Blocks) fields {
	for i := range blocks.Len() {
		block, err := blocks.Read(i)
		if must(t, err); block.Kind == journal.Checkpoint {
			f.add(decodeCheckpoint(t, block.Data))
			continue
		}
		for r := wire.NewReader(block.Data); r.Len() > 0; {
			event := new(storagepb.Event)
			must(t, proto.Unmarshal(r.Bytes(r.Varint()), event))
			f.add(event)
		}
	}
	return f
}

func (f fields) lacks(features string) (missing []string) {
	for name := range strings.FieldsSeq(features) {
		if !f[name] {
			missing = append(missing, name)
		}
	}
	return missing
}

func decodeCheckpoint(t testing.TB, data []byte) *storagepb.Checkpoint {
	c := new(storagepb.Checkpoint)
	must(t, seal.Decode(data, c))
	return c
}

// A replay compares the hash of every snapshot tick, and all of every later checkpoint.
func TestARestoreAtAnyPointPlusTheJournalEqualsTheLiveWorld(t *testing.T) {
	seen := fields{}
	for seed := range uint64(12) {
		recording := recordFair(t, seed, 500)
		for i, block := range recording {
			if rest := recording[i:]; block.Kind == journal.Checkpoint {
				if err := verify(&rest); err != nil {
					t.Fatalf("seed %d, restored at tick %d: %v", seed, block.Tick, err)
				}
			}
		}
		seen.addBlocks(t, &recording)
	}
	if missing := seen.lacks(checkpointFeatures + " InputQueue.hurry " + eventFeatures); missing != nil {
		t.Errorf("the traffic never caused %v", missing)
	}
}

func TestAWorldMayBeRestoredAfterEveryTick(t *testing.T) {
	for seed := range uint64(4) {
		recording := recordFair(t, 100+seed, 500)
		p, err := open(&recording)
		for more := true; more && err == nil; {
			if more, err = p.Step(); err == nil {
				err = p.Reload()
			}
		}
		if err != nil || p.Difference() != nil {
			t.Errorf("seed %d: %v, %v", seed, err, p.Difference())
		}
	}
}

func TestAnEntityThatCannotBeCapturedDoesNotSpoilTheHashAfterARestore(t *testing.T) {
	var recording tape
	kind := fairKind()
	kind.NewJournal = func(string) sim.Journal { return &recording }
	w := newWorld(t, sim.Config{Kind: kind})
	must(t, w.Start(time.Unix(1, 0)))
	huge := new(testpb.Body)
	w.Game().(*fair).bodies.Spawn(huge)
	w.Record()
	for tick := range 20 {
		if w.Tick(time.Unix(1, 0), 0); tick == 10 {
			huge.Cargo = make([]byte, 1<<20+1)
			w.RecordCheckpoint()
			recording = recording[len(recording)-1:]
		}
	}
	w.CloseRecording()
	must(t, verify(&recording))
}

func TestACheckpointThatNoWorldCouldHaveSavedIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*storagepb.Checkpoint){
		"its clock is impossible":    func(c *storagepb.Checkpoint) { c.Tick = 1 << 50 },
		"its stage is unknown":       func(c *storagepb.Checkpoint) { c.Stage = 9 },
		"its random numbers":         func(c *storagepb.Checkpoint) { c.Random = []byte("readbuf:\x09123456789") },
		"its seats are out of order": func(c *storagepb.Checkpoint) { c.Players = append(c.Players, c.Players[0]) },
		"has an impossible id":       func(c *storagepb.Checkpoint) { c.LastSerial = 1 },
		"timer 1 has an impossible":  func(c *storagepb.Checkpoint) { c.LastTimer, c.Timers[0].Id = 0, 1 },
		`table "bodies": entity`:     func(c *storagepb.Checkpoint) { c.Tables[0].Entities[0].State = []byte{0xff} },
	} {
		c := decodeCheckpoint(t, readGolden(t, goldenCheckpoint))
		spoil(c)
		if err := newWorld(t, sim.Config{Kind: fairKind()}).Restore(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The fuzzers get past the checksums, which stop all mere damage.

func FuzzRestore(f *testing.F) {
	for _, block := range recordFair(f, 1, 100) {
		if block.Kind == journal.Checkpoint {
			data, err := proto.Marshal(decodeCheckpoint(f, block.Data))
			must(f, err)
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		c, w := new(storagepb.Checkpoint), newWorld(t, sim.Config{Kind: fairKind()})
		if proto.Unmarshal(data, c) != nil || w.Restore(c) != nil {
			return
		}
		for _, p := range append([]*sim.Player(nil), w.Everyone()...) {
			w.Connect(p, deaf{}, deaf{}, 1)
		}
		for range 4 {
			w.Tick(time.Unix(1, 0), 0)
		}
		must(t, newWorld(t, sim.Config{Kind: fairKind()}).Restore(w.Checkpoint()))
	})
}

func FuzzEvents(f *testing.F) {
	start := journal.Block{Kind: journal.Checkpoint, Data: readGolden(f, goldenCheckpoint)}
	for _, block := range recordFair(f, 1, 100) {
		if block.Kind == journal.Events {
			f.Add(block.Data)
		}
	}
	f.Add([]byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f})
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := open(&tape{start, {Kind: journal.Events, Data: data}})
		must(t, err)
		if _, err := p.Verify(); err != nil && !strings.Contains(err.Error(), "it is damaged") {
			t.Errorf("the error does not give the cause: %v", err)
		}
	})
}
