package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/cmd/demo/bots"
)

const (
	maxBots    = 10_000
	maxSeconds = 1_000_000
)

func runBots(args []string) error {
	flags := newFlags("bots")
	addr := flags.String("addr", defaultAddr, "the server's `host:port` or URL")
	count := flags.Int("n", 10, "how many bots")
	name := flags.String("name", "Bot", "what their names start with; a second crowd needs another")
	transport := flags.String("transport", "quic", "quic, webtransport or websocket")
	seconds := flags.Float64("seconds", 0, "how long to play (default: until Ctrl+C)")
	if err := parse(flags, args); err != nil {
		return err
	}
	if *count < 1 || *count > maxBots {
		return fmt.Errorf("-n is %d, and must be from 1 to %d", *count, maxBots)
	}
	via := client.Transport(strings.ToLower(strings.TrimSpace(*transport)))
	if via != client.QUIC && via != client.WebTransport && via != client.WebSocket {
		return fmt.Errorf("-transport is %q, and must be quic, webtransport or websocket", *transport)
	}
	if !(*seconds >= 0 && *seconds <= maxSeconds) {
		return fmt.Errorf("-seconds is %v, and must be from 0 to %d", *seconds, maxSeconds)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return bots.Run(ctx, bots.Config{
		Addr:           *addr,
		Name:           *name,
		Count:          *count,
		Client:         client.Config{Transport: via},
		PlayTime:       time.Duration(*seconds * float64(time.Second)),
		StatusInterval: statusInterval,
	}, os.Stdout)
}
