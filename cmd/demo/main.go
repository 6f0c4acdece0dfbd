// Demo serves a small online RPG to browsers, and can fill it with bots.
//
//	go run ./cmd/demo
//	go run ./cmd/demo bots -n 50
//	go run ./cmd/demo cluster
package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/tactus-go/tactus/store/backup"
)

const usage = `Usage:
  demo [serve] [flags]       serve the game and its page
  demo bots [flags]          play in it with bots
  demo cluster [flags]       serve it on three nodes, with an etcd and a PostgreSQL
  demo soak [flags]          look for leaks, with a server and players of its own
  demo replay [flags] PATH   check, inspect or watch recordings
  demo backup [flags]        back up, restore or move the store
`

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	command := "serve"
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		command, args = args[0], args[1:]
	}
	switch strings.ToLower(command) {
	case "serve":
		return serve(args)
	case "bots":
		return runBots(args)
	case "cluster":
		return runCluster(args)
	case "node":
		return runNode(args)
	case "soak":
		return runSoak(args)
	case "replay":
		return runReplay(args)
	case "backup":
		return backup.Main(context.Background(), args, os.Stdout)
	default:
		return fmt.Errorf("unknown command %q\n%s", command, strings.TrimSpace(usage))
	}
}
