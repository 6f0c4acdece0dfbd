package actors

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/player"
)

// sessionActor serializes one player's reliable packets: each comes as an [event.Frame], waits
// in the player's line, and goes on to its world or a service. It lasts across connections and logins.
type sessionActor struct {
	*shell
	player *player.Player
}

func (n *Node) startSession(self *event.Actor) {
	a := &sessionActor{n.newShell(self, n.uniqueName("session"), 0), player.New(n.players, self)}
	a.spawn(a)
}

func (a *sessionActor) Receive(ctx actor.Context) { a.step(a.player, ctx.Message()) }
