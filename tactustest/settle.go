package tactustest

import (
	"context"
	"fmt"
	"sync"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/internal/sim"
)

// Settle waits until the packets and inputs sent so far have had their effect, and
// every connected player's copy equals its view on the server. If that does not
// happen, it fails the test with the player, the entity and the field.
//
// So that a world which never rests can be compared too, the worlds' clocks are
// held for the last part, while the clients catch up.
func (s *Server) Settle() {
	s.t.Helper()
	s.deliver()

	cores := s.cores()
	for _, w := range cores {
		w.Pause()
		defer w.Resume()
	}
	for deadline := time.Now().Add(patience); ; synctest.Wait() {
		difference := s.difference(cores)
		if difference == "" {
			break
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("not settled after %v: %s", patience, difference)
		}
		s.release()
		time.Sleep(frameTime)
	}
	for _, p := range s.players {
		_ = p.Update() // its error is Err's
	}
	synctest.Wait()
}

// deliver waits for the players' inputs and packets, and then for the packets that those caused.
func (s *Server) deliver() {
	s.t.Helper()
	for _, p := range s.players {
		sent := p.Stats().Inputs
		s.Until("the inputs of "+p.Identity().Name+" are applied", func() bool {
			now := p.Stats()
			return p.Err() != nil || now.Inputs-now.PendingInputs >= sent
		})
	}
	for range 2 {
		_ = s.Await(func(ctx context.Context) error {
			var flushing sync.WaitGroup
			for _, p := range s.players {
				flushing.Go(func() { _ = p.Flush(ctx) }) // a closed session has nothing to wait for
			}
			flushing.Wait()
			return nil
		})
	}
}

func (s *Server) difference(cores []*sim.World) string {
	for _, p := range s.players {
		w, seated := p.seat(cores)
		if p.Err() != nil || w == nil {
			continue
		}
		if !w.Paused() {
			return fmt.Sprintf("world %s completes no snapshot tick", w.Address())
		}
		state, err := p.State()
		if err != nil {
			return err.Error()
		}
		if difference := w.Entities().Differs(seated.Viewer(), state); difference != "" {
			return fmt.Sprintf("player %s in world %s: %s", p.Identity().Name, w.Address(), difference)
		}
	}
	return ""
}
