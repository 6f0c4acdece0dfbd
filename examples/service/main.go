// Command service shows a wallet for each player: a service with state, which a
// world pays into by a durable send, and which its player asks for the balance.
//
//	go run ./examples/service
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/world"
)

// A game would have a schema of its own. Each of these must be a different type.
type (
	dig          = wrapperspb.BoolValue
	gold         = wrapperspb.UInt64Value
	checkBalance = emptypb.Empty
)

func newWallet(s *service.Service) {
	balance := service.NewState[*gold](s)
	service.Receive(s, func(_ context.Context, paid *gold) error { // no client can reach this
		balance.Value += paid.GetValue()
		return nil
	})
	service.HandleRequest(s, func(context.Context, session.Identity, *checkBalance) (*gold, error) {
		return balance, nil
	})
}

func newMine(w *world.World) world.Game {
	mined := world.NewSingle[*gold](w, "mined", world.Public)
	world.Handle(w, func(p *world.Player, _ *dig) error {
		w.SendDurable(world.Address{Kind: "wallet", Key: p.ID()}, &gold{Value: 10})
		mined.Get().Value += 10 // a crash keeps both of these, or neither
		return nil
	})
	return world.UpdateFunc(func(time.Duration) {})
}

func setup(server *tactus.Server) {
	server.AddService("wallet", newWallet, service.Config{}) // a player's packets go to the wallet with its id
	server.AddWorld("mine", newMine, world.Config{Standing: 1})
}

// play digs once, and waits for the gold.
func play(ctx context.Context, addr string, out io.Writer) error {
	c, err := client.Connect(ctx, addr, client.Config{Name: "Ann"})
	if err != nil {
		return err
	}
	defer c.Close()
	if err := errors.Join(c.Join(ctx, session.Target{Kind: "mine"}), c.Send(new(dig))); err != nil {
		return err
	}
	var balance *gold
	for balance.GetValue() == 0 {
		if balance, err = client.Request[*gold](ctx, c, new(checkBalance)); err != nil {
			return err
		}
	}
	fmt.Fprintf(out, "Ann has %d gold.\n", balance.GetValue())
	return nil
}

// run serves until the player is done.
func run(ctx context.Context, out io.Writer) error {
	ctx, done := context.WithCancelCause(ctx)
	defer done(nil)
	server := tactus.New(tactus.Config{Addr: "127.0.0.1:0", Store: store.NewMemory()}) // store/sqlite outlasts the process
	setup(server)
	server.OnReady(func(at tactus.Listening) {
		go func() { done(play(ctx, at.Addr, out)) }()
	})
	if err := server.Run(ctx); err != nil || errors.Is(context.Cause(ctx), context.Canceled) {
		return err
	}
	return context.Cause(ctx)
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}
