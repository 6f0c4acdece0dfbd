package wire

import (
	"bytes"
	"encoding/binary"
	"testing"
)

func TestAnEntitysOwnGapComesBeforeTheCommonOne(t *testing.T) {
	const seen = 100*MomentsPerTick + 128
	common, own := Gap{Before: 99, From: 99, After: 105}, Gap{ID: 7, Before: 40, From: 100, After: 102}
	gaps := Gaps(nil).With(common, seen).With(own, seen)
	for id, want := range map[uint32]Gap{7: own, 8: common} {
		if got, found := gaps.Of(id, seen); !found || got != want || got.Share(100.5) != 0.25 {
			t.Errorf("entity %d has the gap %+v", id, got)
		}
	}
	for id := range uint32(100) {
		gaps = gaps.With(Gap{ID: id + 10, Before: 100, From: 100, After: 100}, seen)
	}
	packet, err := ParsePacket(Packet{Seen: seen, Gaps: gaps, Payload: []byte("hi")}.Append(nil)[1:])
	if err != nil || len(gaps) > MaxGaps || !bytes.Equal(packet.Gaps, gaps) || packet.Seen != seen || string(packet.Payload) != "hi" {
		t.Errorf("a packet with %d bytes of gaps gives %+v, %v", len(gaps), packet, err)
	}
	if _, err := ParsePacket(binary.AppendUvarint([]byte{0, 0, 0, 0, byte(gapsFirst)}, 1<<60)); err == nil {
		t.Error("a huge length was taken")
	}
}

func FuzzGaps(f *testing.F) {
	f.Add([]byte{0, 1, 0, 6, 7, 60, 60, 2}, uint32(7), uint64(25728))
	f.Fuzz(func(t *testing.T, gaps []byte, id uint32, seen uint64) {
		g, found := Gaps(gaps).Of(id, Moment(seen))
		share := g.Share(float64(seen) / MomentsPerTick)
		if found && (g.Before > seen/MomentsPerTick || g.From < g.Before || g.After < g.From || !(share >= 0 && share <= 1)) {
			t.Errorf("the gap %+v has the share %v", g, share)
		}
	})
}
