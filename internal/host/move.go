package host

import (
	"fmt"
	"time"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

// move is a world's way to another node. It goes on ticking while its clients connect
// there, and while it tries a save, in case that node dies before it can.
type move struct {
	approaching map[*event.Actor]bool
	approachBy  time.Time
	saved       bool
	offered     bool
}

func (h *Host) prepareMove(url string) {
	h.move = &move{approaching: map[*event.Actor]bool{}, approachBy: h.now.Add(patience.Approach)}
	approach := wire.Control(&wirepb.Control{Message: &wirepb.Control_Approach{Approach: &wirepb.Approach{Address: url}}})
	for _, o := range h.everyone() {
		if o.Conn != nil && o.Conn.DialsAhead() && h.phase == running {
			h.move.approaching[o.Session] = true
			o.Send(approach)
		}
	}
}

func (h *Host) approached(session *event.Actor) {
	if h.move != nil {
		delete(h.move.approaching, session)
	}
}

// isReadyToMove reports whether a move waits only for the store, and for the end of a tick.
func (h *Host) isReadyToMove() bool {
	return h.move != nil && len(h.awaited) == 0 && (len(h.move.approaching) == 0 || event.Due(h.now, h.move.approachBy))
}

// moveIfDue stops the world just after a tick, when no packet is put off.
func (h *Host) moveIfDue(ticked bool) {
	if !h.Ticking() {
		h.move = nil
		h.out.Send(h.Directory, event.Still{World: h.self})
		return
	}
	if ticked && h.isReadyToMove() && !h.writing {
		if !h.move.saved {
			h.move.saved = true
			h.save()
		}
		if !h.writing {
			h.standStill()
		}
	}
	if h.phase == moving && !h.writing && !h.move.offered {
		h.move.offered = true
		h.sendSaved()
		h.out.Send(h.Directory, event.Still{World: h.self, Checkpoint: h.world.Save()})
	}
}

// standStill saves once more if something waits for that, since it is in no checkpoint and would stay behind.
func (h *Host) standStill() {
	h.phase = moving
	if len(h.unconfirmed) > 0 || h.world.Ledger().Notifying() {
		h.save()
	}
}

func (h *Host) takeVerdict(here bool) {
	h.move = nil
	switch {
	case !here:
		h.depart()
	case h.phase == moving:
		h.phase = running
	default:
		h.inherited = h.config.Kind.Saved
		h.world.Hold()
		h.revive(true)
	}
}

// depart ends the actor of a world that goes on elsewhere. The game is not told.
func (h *Host) depart() {
	h.finish(event.Gone, nil)
	h.Counters.Players.Add(int64(-h.players))
	for _, o := range h.everyone() {
		o.unroute()
		h.out.Send(o.Session, event.Moved{World: h.self})
	}
	clear(h.occupants)
}

// immigrate restores a world that another node offers, unless its constructor has failed.
func (h *Host) immigrate(err error) {
	if err == nil {
		err = h.world.Restore(h.offered)
	}
	h.offered = nil
	h.out.Send(h.Directory, event.Restored{World: h.self, Err: err})
	if err != nil {
		h.Counters.FailedRestores.Add(1)
		h.fail(fmt.Errorf("it cannot be moved here: %w", err))
	}
}
