package sim

import (
	"slices"

	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/session"
)

const (
	// maxGreeting is how many bytes of packets may wait for a session. Unreliable ones have less room.
	maxGreeting           = 8 << 20
	maxUnreliableGreeting = 64 << 10
)

var errGreetingLost = &session.Error{Code: session.Overflow, Reason: "Too much was waiting to be sent"}

// greeting holds a player's packets until its session connects, since a join may yet be refused, and the view comes first.
type greeting struct {
	packets []outgoing // none once it has overflowed
	size    int
}

func (p *Player) keep(out outgoing) {
	g := &p.greeting
	if !out.reliable && g.size > maxUnreliableGreeting {
		p.world.config.Counters.Drop(stats.SlowLink, 1)
	} else if g.size += len(out.message); g.size > maxGreeting {
		g.packets = nil
	} else {
		g.packets = append(g.packets, outgoing{slices.Clone(out.message), out.reliable})
	}
}
