package tactus_test

import (
	"context"
	"net"

	"github.com/tactus-go/tactus"
	pb "github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/world"
)

// A service keeps each player's ban, and ends its session. A check after the login keeps it out.
func ExampleServer_AfterLogin() {
	type (
		ban      = pb.Note
		isBanned = pb.Command
	)
	server := tactus.New(tactus.Config{Store: store.NewMemory()})
	server.AddService("bans", func(s *service.Service) {
		current := service.NewState[*ban](s)
		service.Receive(s, func(ctx context.Context, b *ban) error {
			current.Text = b.Text
			return s.EndSession(ctx, s.Key(), b.Text)
		})
		service.ReceiveQuestion(s, func(context.Context, *isBanned) (*ban, error) { return current, nil })
	}, service.Config{})

	server.AfterLogin(func(ctx context.Context, player session.Identity, _ net.Addr) error {
		b, err := tactus.Ask[*ban](ctx, server, world.Address{Kind: "bans", Key: player.ID}, new(isBanned))
		if err == nil && b.Text != "" {
			return world.Refuse("You are banned: " + b.Text)
		}
		return err
	})
}
