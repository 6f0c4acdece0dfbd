package world

import (
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/session"
)

// OnJoin declares what happens when a player asks to join. An error turns the
// player away: see [Refuse]. Then it gets none of the packets that the hook sent,
// its entities are despawned, and the leave hook does not run.
func (w *World) OnJoin(join func(*Player) error) {
	w.core().SetHook("OnJoin", func(h *sim.Hooks) bool {
		taken := h.Join != nil
		h.Join = func(p *sim.Player) error { return join((*Player)(p)) }
		return taken
	})
}

// Refuse returns an error whose reason is shown to the player. Any other error
// from a hook is logged, and the player is told only that something went wrong.
func Refuse(reason string) error {
	return &session.Error{Code: session.Refused, Reason: reason}
}

// OnLeave declares what happens when a player leaves, once for every accepted
// join. Afterwards the entities that the player still owns are despawned.
func (w *World) OnLeave(leave func(*Player)) {
	w.core().SetHook("OnLeave", func(h *sim.Hooks) bool {
		taken := h.Leave != nil
		h.Leave = func(p *sim.Player) { leave((*Player)(p)) }
		return taken
	})
}

// OnForcedStop declares what happens in place of an orderly end when the world is
// stuck at shutdown. The hook runs on another goroutine, beside the stuck call, so
// it must not touch the world or the game's state.
func (w *World) OnForcedStop(stop func()) {
	w.core().SetHook("OnForcedStop", func(h *sim.Hooks) bool {
		taken := h.ForcedStop != nil
		h.ForcedStop = stop
		return taken
	})
}
