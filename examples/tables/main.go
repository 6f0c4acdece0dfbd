// Tables keeps a weekly ranking in a service: a row for each player, an index
// for the ranks, a schedule for the reset, and a saved timer for the champion's title.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"time"

	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/examples/tables/pb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/world"
)

// A game would give these messages of its own.
type (
	name      = wrapperspb.StringValue
	titleEnds = emptypb.Empty
)

var weekly = world.Address{Kind: "ranking", Key: "weekly"}

func newRanking(s *service.Service) {
	scores := service.NewTable[*pb.Score](s, "scores")
	ranks := service.NewIndex(scores, "points desc", "reached_at")

	service.ReceiveQuestion(s, func(ctx context.Context, won *pb.Won) (*pb.Rank, error) {
		score, _, err := scores.Get(ctx, won.Player) // empty if there is none
		if err != nil {
			return nil, err
		}
		score.Points += won.Points
		score.ReachedAt = timestamppb.Now()
		if err := scores.Put(ctx, won.Player, score); err != nil {
			return nil, err
		}
		row, _, err := ranks.Find(ctx, won.Player)
		return &pb.Rank{Rank: int64(row.Position + 1), Of: int64(scores.Len())}, err
	})

	champion := service.NewState[*name](s)
	s.OnSchedule("reset", "0 4 * * mon", "Europe/Berlin", func(ctx context.Context, _ time.Time) error {
		top, err := ranks.At(ctx, 0, 1)
		if len(top) == 0 {
			return err
		}
		champion.Value = top[0].Key
		scores.Clear()
		return s.SetTimerAfter(ctx, "title", time.Hour, &titleEnds{})
	})
	service.Receive(s, func(context.Context, *titleEnds) error {
		champion.Value = ""
		return nil
	})
	service.ReceiveQuestion(s, func(context.Context, *pb.GetChampion) (*name, error) { return champion, nil })
}

func setup(server *tactus.Server) { server.AddService(weekly.Kind, newRanking, service.Config{}) }

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	server := tactus.New(tactus.Config{Addr: "127.0.0.1:0", Store: store.NewMemory(), Log: slog.New(slog.DiscardHandler)})
	setup(server)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server.OnReady(func(tactus.Listening) {
		defer stop()
		for _, won := range []*pb.Won{{Player: "Bo", Points: 5}, {Player: "Ann", Points: 3}, {Player: "Ann", Points: 4}} {
			rank, err := tactus.Ask[*pb.Rank](ctx, server, weekly, won)
			if err != nil {
				fmt.Fprintln(out, err)
				return
			}
			fmt.Fprintf(out, "%s is number %d of %d.\n", won.Player, rank.Rank, rank.Of)
		}
	})
	return server.Serve(ctx)
}
