package main

import (
	"errors"
	"flag"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tactus-go/tactus/bench/arena"
	"github.com/tactus-go/tactus/client"
)

func parse(flags *flag.FlagSet, args []string) error {
	if err := flags.Parse(args); err != nil {
		return usageError{err}
	}
	if flags.NArg() > 0 {
		return usagef("%q is not a flag", flags.Arg(0))
	}
	return nil
}

// define adds a flag whose text, the default included, is read by a function that may refuse it.
func define[T any](flags *flag.FlagSet, name, preset, help string, read func(string) (T, error)) *T {
	value, err := read(preset)
	if err != nil {
		panic(err)
	}
	flags.Func(name, help, func(text string) (err error) {
		value, err = read(strings.TrimSpace(text))
		return err
	})
	flags.Lookup(name).DefValue = preset
	return &value
}

func scenarioFlag(flags *flag.FlagSet) *arena.Scenario {
	return define(flags, "scenario", "crowd", "the scenario's `name`: crowd, field or rooms", arena.Find)
}

func sendHzFlag(flags *flag.FlagSet) *int {
	return define(flags, "send-hz", "60", "the `number` of snapshots a second", between(1, arena.TickRate))
}

func transportFlag(flags *flag.FlagSet) *client.Transport {
	return define(flags, "transport", "quic", "the transport's `name`: quic, webtransport or websocket", readTransport)
}

func readTransport(text string) (client.Transport, error) {
	switch t := client.Transport(strings.ToLower(text)); t {
	case client.QUIC, client.WebTransport, client.WebSocket:
		return t, nil
	default:
		return "", errors.New("it must be quic, webtransport or websocket")
	}
}

func between(low, high int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < low || n > high {
			return 0, fmt.Errorf("it must be a whole number from %d to %d", low, high)
		}
		return n, nil
	}
}

func readSeconds(text string) (time.Duration, error) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errors.New("it must be a number of seconds, zero or more")
	}
	return d, nil
}

func readAddrs(text string) (addrs []string, err error) {
	for addr := range strings.SplitSeq(text, ",") {
		if addr = strings.TrimSpace(addr); addr != "" {
			addrs = append(addrs, addr)
		}
	}
	if len(addrs) == 0 {
		return nil, errors.New("it must hold at least one host:port")
	}
	return addrs, nil
}
