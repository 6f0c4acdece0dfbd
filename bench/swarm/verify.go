package swarm

import (
	"context"
	"maps"
	"math"
	"time"

	"github.com/tactus-go/tactus/bench/arena"
	"github.com/tactus-go/tactus/bench/pb"
	"github.com/tactus-go/tactus/client"
)

const (
	settleStep    = 250 * time.Millisecond
	settleTimeout = 10 * time.Second

	// The most that 16 bits may be off: half a step, and a float32's rounding on top.
	coordinateError = arena.Size/(1<<16-2.0)/2 + 1.0/(1<<14)
	headingError    = 2*math.Pi/(1<<16)/2 + 1.0/(1<<22)
)

// Verify freezes the worlds, and compares each bot's copy with the server's state
// until all agree, for 10 s at most. The report has the last comparison.
func (s *Swarm) Verify(ctx context.Context) {
	settling, cancel := context.WithTimeout(ctx, settleTimeout)
	defer cancel()
	truths := map[string]*pb.Truth{} // by the key of the world
	for settling.Err() == nil {
		// Asked for each time, since even a frozen world loses the players who leave.
		s.freeze(settling, truths)
		s.Play(ctx, settleStep)
		if s.compareAll(ctx, truths); s.mismatches == 0 {
			return
		}
	}
}

// runErrands has each bot that is in a world do something in its next frame, under the
// lock. It returns how many bots that are still open have not.
func (s *Swarm) runErrands(ctx context.Context, errand func(*bot)) (missed int) {
	s.each(func(b *bot) { b.errand = errand })
	s.playUntil(ctx, func() bool { return s.count(func(b *bot) bool { return b.seated && b.errand != nil }) == 0 })
	s.each(func(b *bot) {
		if b.live && b.errand != nil {
			missed++
		}
		b.errand = nil
	})
	return missed
}

// freeze has one bot in each world freeze it, and waits for the answers.
func (s *Swarm) freeze(ctx context.Context, truths map[string]*pb.Truth) {
	waiting := map[string]*bot{}
	s.runErrands(ctx, func(b *bot) {
		key := b.rewinds.world
		if waiting[key] != nil || b.client.Send(&pb.Freeze{}) != nil {
			return
		}
		waiting[key] = b
		client.Handle(b.client, func(truth *pb.Truth) {
			s.locked(func() {
				truths[key] = truth
				delete(waiting, key)
			})
		})
	})
	s.playUntil(ctx, func() bool {
		return s.count(func(b *bot) bool { return b.seated && waiting[b.rewinds.world] == b }) == 0
	})
}

// compareAll counts a bot that is in no world as one mismatch.
func (s *Swarm) compareAll(ctx context.Context, truths map[string]*pb.Truth) {
	s.checked, s.mismatches = 0, 0
	missed := s.runErrands(ctx, func(b *bot) {
		held := maps.Collect(b.entities.All())
		checked, mismatches := compare(held, truths[b.rewinds.world], b.client.Identity().ID, s.config.Scenario.Radius)
		s.checked += checked
		s.mismatches += mismatches
	})
	s.checked += missed
	s.mismatches += missed
}

// compare counts the entities that a player holds or should hold, and those that
// differ, are missing or are extra. It shares no code with replication.
func compare(held map[client.ID]*pb.Entity, truth *pb.Truth, player string, radius float32) (checked, mismatches int) {
	var own *pb.Truth_Body
	for _, body := range truth.GetBodies() {
		if body.Owner == player {
			own = body
		}
	}
	if own == nil { // then nothing that it holds can be right
		return max(len(held), 1), max(len(held), 1)
	}
	extra := len(held)
	for _, body := range truth.Bodies {
		dx, dy := float64(body.X)-float64(own.X), float64(body.Y)-float64(own.Y)
		if radius > 0 && dx*dx+dy*dy > float64(radius)*float64(radius) {
			continue
		}
		checked++
		e := held[body.Id]
		if e != nil {
			extra--
		}
		if e == nil || !matches(e, body, body == own) {
			mismatches++
		}
	}
	return checked + extra, mismatches + extra
}

func matches(e *pb.Entity, body *pb.Truth_Body, own bool) bool {
	if e.Name != body.Name || e.Hp != body.Hp || e.Dx != 0 || e.Dy != 0 {
		return false
	}
	if own {
		return e.X == body.X && e.Y == body.Y && e.Heading == body.Heading
	}
	return math.Abs(float64(e.X)-float64(body.X)) <= coordinateError &&
		math.Abs(float64(e.Y)-float64(body.Y)) <= coordinateError &&
		math.Abs(math.Remainder(float64(e.Heading)-float64(body.Heading), 2*math.Pi)) <= headingError
}
