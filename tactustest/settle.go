package tactustest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/internal/sim"
)

// settlePatience ends before a server gives away the seat of a player who is cut
// off, since that player would then have nothing to differ from.
const settlePatience = 30 * time.Second

// Settle waits until the packets and inputs sent so far have had their effect, and
// the copy of every player in a world equals its view on the server. If that takes 30 s,
// as it does for a player whose link is down, it fails the test with the entity and the field.
//
// So that a world which never rests can be compared too, the worlds' clocks are
// held for the last part, while the clients catch up.
func (s *Server) Settle() {
	s.t.Helper()
	deadline := time.Now().Add(settlePatience)
	undelivered := s.deliver(deadline)

	cores := s.cores()
	for _, w := range cores {
		w.Pause()
		defer w.Resume()
	}
	for ; ; synctest.Wait() {
		difference := cmp.Or(s.difference(cores), undelivered)
		if difference == "" {
			break
		}
		if time.Since(deadline) > time.Second { // the worlds may take that long to pause
			s.t.Fatalf("not settled after %v: %s", settlePatience, difference)
		}
		s.release()
		time.Sleep(frameTime)
	}
	for _, p := range s.players {
		_ = p.Update() // its error is Err's
	}
	synctest.Wait()
}

// deliver waits for the players' inputs and packets, and then for the packets that
// those caused. It returns what is still on its way at the deadline, or "".
func (s *Server) deliver(deadline time.Time) (undelivered string) {
	for _, p := range s.players {
		sent := p.Stats().Inputs
		for now := p.Stats(); p.Err() == nil && now.Inputs-now.PendingInputs < sent; now = p.Stats() {
			if time.Now().After(deadline) {
				return "the inputs of " + p.Identity().Name + " have not been applied"
			}
			s.Advance(frameTime)
		}
	}
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	errs := make([]error, len(s.players))
	for range 2 {
		s.await(func() {
			var flushing sync.WaitGroup
			for i, p := range s.players {
				flushing.Go(func() { errs[i] = p.Flush(ctx) })
			}
			flushing.Wait()
		})
		for i, err := range errs {
			if errors.Is(err, context.DeadlineExceeded) { // a closed session has nothing to wait for
				return "the packets of " + s.players[i].Identity().Name + " have not been handled"
			}
		}
	}
	return ""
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
