package soak_test

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/cmd/demo/game"
	"github.com/tactus-go/tactus/cmd/demo/soak"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store/sqlite"
	"github.com/tactus-go/tactus/world"
)

const addr = "127.0.0.1:4433"

// run soaks on virtual time, and has the server call onLogin for each session.
// It does without tactustest, which keeps a server's log on the heap.
func run(t *testing.T, length time.Duration, onLogin func(context.Context)) (verdict error) {
	synctest.Test(t, func(t *testing.T) {
		network := netsim.New(1)
		defer network.Close()
		udp, tcp, listenErr := network.Listen(addr)
		store, storeErr := sqlite.Open(filepath.Join(t.TempDir(), "demo.db"))
		if err := errors.Join(listenErr, storeErr); err != nil {
			t.Fatal(err)
		}
		limits := session.Limits{ResumeTimeout: 2 * time.Second}
		server := tactus.New(tactus.Config{UDP: udp, TCP: tcp, Store: store, Log: slog.New(slog.DiscardHandler), Limits: limits})
		game.Add(server, world.RecordConfig{})
		server.AfterLogin(func(context.Context, session.Identity, net.Addr) error {
			onLogin(t.Context())
			return nil
		})
		ctx, stop := context.WithCancel(t.Context())
		served := make(chan error, 1)
		go func() { served <- server.Serve(ctx) }()
		synctest.Wait()

		verdict = soak.Run(ctx, soak.Config{
			Addr: addr, Stats: server.Stats, Network: network.NewLink(netsim.Faults{}),
			Bots: 3, Warmup: 4 * time.Second, Length: length, StatusInterval: length,
		}, t.Output())
		stop()
		if err := <-served; err != nil {
			t.Error(err)
		}
		time.Sleep(time.Minute) // virtual time, in which timers that outlive the server run out
	})
	return verdict
}

func TestAShortSoakEndsWhereItBegan(t *testing.T) {
	if err := run(t, 10*time.Second, func(context.Context) {}); err != nil {
		t.Error(err)
	}
}

func TestASoakFailsOnPlantedLeaks(t *testing.T) {
	var kept sync.Map
	err := run(t, 4*time.Second, func(ctx context.Context) {
		kept.Store(new([128 << 10]byte), nil)
		go func() { <-ctx.Done() }()
	})
	kept.Clear()
	if err == nil || !strings.Contains(err.Error(), "the heap grew") || !strings.Contains(err.Error(), "the goroutines grew") {
		t.Errorf("got %v, want both leaks named", err)
	}
}
