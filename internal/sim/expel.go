package sim

import "github.com/tactus-go/tactus/session"

// Expel kicks a player from outside the game. Unlike [Player.Kick] it is a delivery, so a replay repeats it.
func (w *World) Expel(p *Player, cause *session.Error) {
	p.peer.Close(cause)
	w.Leave(p, cause)
}
