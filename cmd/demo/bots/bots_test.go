package bots_test

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/cmd/demo/arena"
	"github.com/tactus-go/tactus/cmd/demo/bots"
	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func withArena(t *testing.T, test func(*testing.T, *tactustest.Server)) {
	t.Helper()
	setup := func(s *tactus.Server) { s.AddWorld(arena.Kind, arena.New, world.Config{Standing: 1}) }
	tactustest.Run(t, tactustest.Config{Setup: setup}, test)
}

// start runs four bots, and returns a function that waits for their end.
func start(ctx context.Context, s *tactustest.Server, link tactustest.Link, playTime time.Duration) (wait func() (string, error)) {
	config := bots.Config{
		Addr: tactustest.Addr, Count: 4, Client: client.Config{Network: s.Network(link)},
		PlayTime: playTime, StatusInterval: time.Second,
	}
	var out strings.Builder
	done := make(chan error, 1)
	go func() { done <- bots.Run(ctx, config, &out) }()
	return func() (string, error) {
		err := s.Await(func(context.Context) error { return <-done })
		return out.String(), err
	}
}

func TestBotsFightUntilInterrupted(t *testing.T) {
	withArena(t, func(t *testing.T, s *tactustest.Server) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		wait := start(ctx, s, tactustest.Link{}, 0)
		ann := s.Join(arena.Kind, "Ann")
		bodies := client.NewTable[*pb.Body](ann.Client, "bodies")
		s.Until("a bot has fired", func() bool {
			for _, body := range bodies.All() {
				if strings.HasPrefix(body.Name, "Bot ") && body.Shots > 0 {
					return true
				}
			}
			return false
		})
		interrupt()
		if out, err := wait(); err != nil || !strings.Contains(out, "4 of 4 ended") {
			t.Errorf("got %v after:\n%s", err, out)
		}
	})
}

func TestBotsReportTheirStatusAndLeaveOnTime(t *testing.T) {
	withArena(t, func(t *testing.T, s *tactustest.Server) {
		out, err := start(t.Context(), s, tactustest.Link{Latency: 20 * time.Millisecond}, 3*time.Second)()
		status := regexp.MustCompile(`bots 4, each: ping 4\d\.\d ms, 60 snapshots/s`)
		if err != nil || !status.MatchString(out) || !strings.Contains(out, "4 of 4 ended") {
			t.Errorf("got %v after:\n%s", err, out)
		}
		s.Until("the seats are free", func() bool { return s.Stats().Players == 0 })
	})
}

func TestBotsEndCleanlyWhenTheServerShutsDown(t *testing.T) {
	withArena(t, func(t *testing.T, s *tactustest.Server) {
		wait := start(t.Context(), s, tactustest.Link{}, 0)
		s.Advance(time.Second)
		if err := s.Shutdown(); err != nil {
			t.Fatal(err)
		}
		if out, err := wait(); err != nil || !strings.HasSuffix(out, "4 of 4 ended: Server shutting down\n") {
			t.Errorf("got %v after:\n%s", err, out)
		}
	})
}

func TestBotsThatCannotConnectFail(t *testing.T) {
	withArena(t, func(t *testing.T, s *tactustest.Server) {
		if out, err := start(t.Context(), s, tactustest.Link{Down: true}, 0)(); err == nil || !strings.Contains(out, tactustest.Addr) {
			t.Errorf("got %v after:\n%s", err, out)
		}
	})
}
