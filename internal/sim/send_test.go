package sim_test

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// fences is a peer that notes the fence of its last packet.
type fences struct {
	deaf
	last uint64
}

func (f *fences) Send(message []byte) {
	packet, _ := wire.ParsePacket(message[1:]) // only packets are looked at
	f.last = uint64(packet.Seen / wire.MomentsPerTick)
}

func TestAPacketWaitsForNoTickOfAWorldThatStandsStill(t *testing.T) {
	w, peer, now := newWorld(t, sim.Config{Kind: fairKind()}), new(fences), time.Unix(1, 0)
	must(t, w.Start(now))
	if refusal := w.Join(sim.Seat{Identity: session.Identity{ID: "ann"}, Spectator: true}); refusal != nil {
		t.Fatal(refusal)
	}
	w.Connect(w.Find("ann"), peer, deaf{}, 1)
	want := func(when string, fence uint64) {
		if w.Broadcast(&testpb.Note{}, true); peer.last != fence {
			t.Errorf("%s a packet waits for tick %d, want %d", when, peer.last, fence)
		}
	}
	for w.Pause(); !w.Paused(); {
		w.Tick(now, 0)
	}
	want("in a pause", w.Ticks())
	w.Resume()
	want("after it", w.Ticks()+1)
	w.Stop(true)
	want("after the end", 0)
}
