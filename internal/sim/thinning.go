package sim

import (
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

// thinningNotice is how many snapshots pass before the stride grows by one. A client
// draws a tenth slower while its delay grows, and so needs that long to cover the wider gap.
const thinningNotice = 10

// thinning sends each player only some of the snapshots. Every capture still happens, so
// a game cannot tell, and neither a checkpoint nor a recording holds anything of it.
type thinning struct {
	round uint64 // counts the times that the world has replicated
	// Of every so many rounds a player sits out all but one. Zero is none.
	skipped, announced uint64
	notice             int // rounds since the last announcement or step
}

// Thin has each player get one of every stride snapshots, after notice to its client.
func (w *World) Thin(stride int) {
	t, skipped := &w.thinning, uint64(max(stride, 1)-1)
	if skipped == t.announced {
		return
	}
	t.announced, t.skipped, t.notice = skipped, min(t.skipped, skipped), 0
	message := t.pace()
	for _, p := range w.players {
		if p.screen != nil {
			p.peer.Send(message)
		}
	}
}

func (t *thinning) pace() []byte {
	return wire.Control(&wirepb.Control{Message: &wirepb.Control_Pace{Pace: &wirepb.Pace{Stride: uint32(t.announced + 1)}}})
}

// advance begins a round.
func (t *thinning) advance() {
	t.round++
	if t.skipped < t.announced {
		if t.notice++; t.notice > thinningNotice {
			t.skipped, t.notice = t.skipped+1, 1
		}
	}
}

// takeTurn reports whether a player gets this round's snapshot. The seats take turns, so that every
// round costs the same. One whose turn has shifted with the stride does not wait longer for that.
func (w *World) takeTurn(p *Player) bool {
	t := &w.thinning
	if (t.round+p.seat)%(t.skipped+1) != 0 && t.round-p.served <= t.skipped {
		w.config.Counters.ShedSnapshots.Add(1)
		return false
	}
	p.served = t.round
	return true
}
