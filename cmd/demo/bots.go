package main

import (
	"context"
	"encoding/json"
	"errors"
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
	addr := flags.String("addr", defaultAddr, "the server's `host:port` or URL; of several with commas, each is tried if those before it fail")
	count := flags.Int("n", 10, "how many bots")
	name := flags.String("name", "Bot", "what their names start with; a second crowd needs another")
	transport := flags.String("transport", "quic", "quic, webtransport or websocket")
	seconds := flags.Float64("seconds", 0, "how long to play once all are in (default: until Ctrl+C)")
	ramp := flags.Float64("ramp", 0, "the `seconds` over which they come in (default: at once)")
	asJSON := flags.Bool("json", false, "print the report as JSON, and the status on standard error")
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
	playTime, playErr := duration("-seconds", *seconds)
	rampTime, rampErr := duration("-ramp", *ramp)
	if err := errors.Join(playErr, rampErr); err != nil {
		return err
	}
	config := bots.Config{
		Addr: *addr, Name: *name, Count: *count, Client: client.Config{Transport: via},
		Ramp: rampTime, PlayTime: playTime, Status: os.Stdout, StatusInterval: statusInterval,
	}
	if *asJSON {
		config.Status = os.Stderr
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	report, err := bots.Run(ctx, config)
	if *asJSON {
		return errors.Join(err, json.NewEncoder(os.Stdout).Encode(report))
	}
	fmt.Print(report)
	return err
}

func duration(flag string, seconds float64) (time.Duration, error) {
	if !(seconds >= 0 && seconds <= maxSeconds) {
		return 0, fmt.Errorf("%s is %v, and must be from 0 to %d", flag, seconds, maxSeconds)
	}
	return time.Duration(seconds * float64(time.Second)), nil
}
