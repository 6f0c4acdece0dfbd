package main

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/examples/skirmish/pb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

// ranking is the one service that all worlds and players share.
var ranking = world.Address{Kind: "ranking", Key: "all"}

var rankingConfig = service.Config{
	Key: func(session.Identity, proto.Message) (string, error) { return ranking.Key, nil },
}

func newRanking(s *service.Service) {
	state := service.NewState[*pb.Ranking](s)
	service.Receive(s, func(_ context.Context, capture *pb.Capture) error {
		i := slices.IndexFunc(state.Ranks, func(r *pb.Rank) bool { return r.Player == capture.Player })
		if i < 0 {
			i, state.Ranks = len(state.Ranks), append(state.Ranks, &pb.Rank{Player: capture.Player})
		}
		state.Ranks[i].Name = capture.Name
		state.Ranks[i].Captures++
		slices.SortStableFunc(state.Ranks, func(a, b *pb.Rank) int { return cmp.Compare(b.Captures, a.Captures) })
		state.Ranks = state.Ranks[:min(len(state.Ranks), 1000)] // stays within Config.MaxState
		return nil
	})
	service.HandleRequest(s, func(context.Context, session.Identity, *pb.GetRanking) (*pb.Ranking, error) {
		return &pb.Ranking{Ranks: state.Ranks[:min(len(state.Ranks), 10)]}, nil
	})
}
