// Command auth knows players by the tokens that an account service signs. Guests get only as far as the lobby.
//
//	JWT_SECRET=$(openssl rand -hex 32) go run ./examples/auth
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/auth/jwt"
	"github.com/tactus-go/tactus/world"
)

func setUp(server *tactus.Server, secret string) error {
	authenticate, err := jwt.New(jwt.Config{
		Secret:      []byte(strings.TrimSpace(secret)),
		Audience:    "clubhouse",
		Attributes:  []string{"role"},
		AllowGuests: true,
	})
	if err != nil {
		return fmt.Errorf("JWT_SECRET: %w", err)
	}
	server.OnLogin(authenticate)
	server.AddWorld("lobby", newRoom(""), world.Config{})
	server.AddWorld("lounge", newRoom("member"), world.Config{})
	return nil
}

// newRoom returns a game that greets those who have a role, or with "", everyone.
func newRoom(role string) func(*world.World) world.Game {
	return func(w *world.World) world.Game {
		w.OnJoin(func(p *world.Player) error {
			if role != "" && p.Attribute("role") != role {
				return world.Refuse("Members only")
			}
			p.Send(wrapperspb.String("Welcome, " + p.Name()))
			return nil
		})
		return world.UpdateFunc(func(time.Duration) {})
	}
}

func main() {
	server := tactus.New(tactus.Config{Addr: os.Getenv("ADDR")})
	if err := setUp(server, os.Getenv("JWT_SECRET")); err != nil {
		log.Fatal(err)
	}
	server.OnReady(func(at tactus.Listening) { log.Println("Listening on", at.Addr) })
	if err := server.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
}
