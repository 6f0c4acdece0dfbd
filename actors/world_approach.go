package actors

import (
	"time"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

// approachPatience is how long a world that is to move plays on, while its clients connect to the next node.
const approachPatience = time.Second

// approached says that a player's client has connected to the next node, or has failed to.
type approached struct {
	own
	id string
}

// approach is a move's wait for its clients.
type approach struct {
	dialling map[string]bool // by player id
	deadline time.Time
}

func (a *worldActor) approach(url string) approach {
	dialling := map[string]bool{}
	message := wire.Control(&wirepb.Control{Message: &wirepb.Control_Approach{Approach: &wirepb.Approach{Address: url}}})
	for c, o := range a.byConnection {
		if c.dialsAhead {
			dialling[o.client.id] = true
			o.Send(message)
		}
	}
	return approach{dialling, time.Now().Add(approachPatience)}
}

func (p *approach) isOver() bool { return len(p.dialling) == 0 || !time.Now().Before(p.deadline) }
