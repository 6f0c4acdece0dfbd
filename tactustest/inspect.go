package tactustest

import (
	"testing/synctest"

	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/world"
)

// Game returns the game of the oldest running world whose game is a G. It fails the test if there is none.
func Game[G world.Game](s *Server) G {
	s.t.Helper()
	return findGame[G](s, s.cores(), "no running world has a game of type %T")
}

// GameOf returns the game of a player's world. It fails the test if that is not a G.
func GameOf[G world.Game](p *Player) G {
	p.server.t.Helper()
	var cores []*sim.World
	if w, _ := p.seat(p.server.cores()); w != nil {
		cores = append(cores, w)
	}
	return findGame[G](p.server, cores, "the player is in no world with a game of type %T")
}

func findGame[G world.Game](s *Server, cores []*sim.World, failure string) (game G) {
	s.t.Helper()
	for _, w := range cores {
		if game, ok := w.Game().(G); ok {
			return game
		}
	}
	s.t.Fatalf(failure, game)
	return game
}

// cores returns the running worlds that are not stuck in a tick or a handler.
func (s *Server) cores() []*sim.World {
	var cores []*sim.World
	for _, info := range s.Worlds() {
		visited := make(chan *sim.World, 1)
		s.ActorSystem().Root.Send(info.PID, sim.Visit(func(w *sim.World) { visited <- w }))
		synctest.Wait()
		if len(visited) > 0 {
			cores = append(cores, <-visited)
		}
	}
	return cores
}

// seat returns the player as the server has it, and its world, or nils.
func (p *Player) seat(cores []*sim.World) (*sim.World, *sim.Player) {
	for _, w := range cores {
		if seated := w.Find(p.Identity().ID); seated != nil {
			return w, seated
		}
	}
	return nil, nil
}

// release hands the games back to their worlds before time passes. It tells the
// race detector what the bubble ensures anyway: the test's last access came first.
// That takes a message to every world, so without the detector it does nothing.
func (s *Server) release() {
	if !raceDetector {
		return
	}
	for _, info := range s.Worlds() {
		s.ActorSystem().Root.Send(info.PID, sim.Visit(func(*sim.World) {}))
	}
}
