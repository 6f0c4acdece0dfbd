// Command server is what the TypeScript client's tests connect to, in Node and in a browser. It
// prints its address and its certificate's hash on one line, and shuts down when its input ends.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store/sqlite"
	"github.com/tactus-go/tactus/world"
)

// authenticate lets in guests, and anyone whose token is "user:" and a name.
func authenticate(_ context.Context, login session.Login) (session.Identity, error) {
	if name, ok := strings.CutPrefix(login.Token, "user:"); ok {
		return session.Identity{ID: name, Name: name}, nil
	}
	if login.Token != "" {
		return session.Identity{}, &session.Error{Code: session.BadToken, Reason: "Unknown token"}
	}
	return login.Guest, nil
}

// newCounter counts a player's alarms, and passes on the word that a world has been saved.
func newCounter(s *service.Service) {
	count := service.NewState[*testpb.Score](s)
	service.HandleRequest(s, func(context.Context, session.Identity, *testpb.Alarm) (*testpb.Score, error) {
		count.Points++
		return count, nil
	})
	service.Receive(s, func(_ context.Context, saved *testpb.Note) error {
		s.Send(world.Client(s.Key()), saved)
		return nil
	})
}

func main() {
	addr := flag.String("addr", "127.0.0.1:0", "where to listen")
	database := flag.String("store", "", "the SQLite file")
	page := flag.String("page", "", "a folder to serve")
	flag.Parse()

	store, err := sqlite.Open(*database)
	if err != nil {
		log.Fatal(err)
	}
	patient := session.Limits{HandshakeTimeout: time.Minute, LoginTimeout: time.Minute, ResumeTimeout: 5 * time.Minute} // for a busy machine
	config := tactus.Config{Addr: *addr, Store: store, Limits: patient}
	if *page != "" {
		config.Handler = http.FileServer(http.Dir(*page))
	}
	server := tactus.New(config)
	server.OnLogin(authenticate)
	server.AddWorld("arena", newArena, world.Config{AllowCreate: func(session.Identity, session.Target) error { return nil }})
	server.AddWorld("cave", newArena, world.Config{})
	server.AddService("counter", newCounter, service.Config{})
	server.OnReady(func(at tactus.Listening) { fmt.Println(at.Addr, at.CertificateHash) })

	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, os.Stdin)
	}()
	if err := server.Run(ctx); err != nil {
		log.Fatal(err)
	}
}
