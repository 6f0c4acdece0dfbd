package loadtest_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"math/rand/v2"
	"os"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	pb "github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/loadtest"
	"github.com/tactus-go/tactus/session"
)

func Example() {
	addr, stopServer := startServer()
	defer stopServer()
	ctx := context.Background()

	walker := func(ctx context.Context, bot *loadtest.Bot) error {
		c, err := bot.Connect(ctx, addr, client.Config{Name: fmt.Sprint("Bot ", bot.Number())})
		if err != nil {
			return err
		}
		c.SampleInputs(func() proto.Message { return &pb.Move{Dx: 2*rand.Float32() - 1} })
		if err := bot.Join(ctx, session.Target{Kind: "yard"}); err != nil {
			return err
		}
		began := time.Now()
		if _, err := client.Request[*pb.Note](ctx, c, &pb.Note{}); err != nil {
			return err
		}
		bot.Record("note", time.Since(began))
		return bot.Play(ctx, nil)
	}

	test, err := loadtest.Start(ctx, loadtest.Config{Bots: 5, Ramp: time.Second / 4, Progress: os.Stderr}, walker)
	if err != nil {
		log.Panic(err)
	}
	test.Wait(ctx, time.Second/2) // the ramp and a warm-up
	test.Measure(ctx, time.Second/2)
	report := test.Stop()
	fmt.Fprint(os.Stderr, report)
	fmt.Println(report.Bots, "bots,", len(report.Errors), "errors")
	// Output: 5 bots, 0 errors
}

// startServer serves the game on a free port of loopback.
func startServer() (addr string, stop func()) {
	server := tactus.New(tactus.Config{Addr: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)})
	addYard(server)
	ready, stopped := make(chan string), make(chan struct{})
	server.OnReady(func(at tactus.Listening) { ready <- at.Addr })
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer close(stopped)
		if err := server.Serve(ctx); err != nil {
			log.Panic(err)
		}
	}()
	return <-ready, func() {
		cancel()
		<-stopped
	}
}
