package sim_test

import (
	"bytes"
	"log/slog"
	"testing"
	"time"

	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/tactus-go/tactus/internal/playback"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

func TestAReplayJudgesAPacketByTheRecordedExpansion(t *testing.T) {
	var recording tape
	handled := 0
	kindWith := func(expansion int) *sim.Kind {
		kind := fairKind()
		kind.MaxExpansion, kind.NewJournal = expansion, func(string) sim.Journal { return &recording }
		kind.NewGame = func(w *sim.World) sim.Game {
			world.Handle((*world.World)(w), func(*world.Player, *descriptorpb.FileDescriptorSet) error { handled++; return nil })
			return world.UpdateFunc(nil)
		}
		return kind
	}
	w, now := newWorld(t, sim.Config{Kind: kindWith(1000)}), time.Unix(1, 0)
	w.Record()
	must(t, w.Start(now))
	refusal := w.Join(sim.Seat{Identity: session.Identity{ID: "ann"}})
	if refusal != nil {
		t.Fatal(refusal)
	}
	w.Connect(w.Find("ann"), deaf{}, deaf{}, 1)
	emptyFiles := bytes.Repeat([]byte{0x0a, 0}, 10_000)
	w.Packet(w.Find("ann"), wire.Packet{Type: wire.TypeOf("google.protobuf.FileDescriptorSet"), Payload: emptyFiles}, true)
	w.Tick(now, 0)
	w.CloseRecording()

	p, err := playback.Open(playback.Config{Blocks: &recording, Kinds: []*sim.Kind{kindWith(1)}, Log: slog.New(slog.DiscardHandler)})
	must(t, err)
	difference, err := p.Verify()
	if difference != nil || err != nil || handled != 2 {
		t.Errorf("it was handled %d times in play and replay: %v, %v", handled, difference, err)
	}
}
