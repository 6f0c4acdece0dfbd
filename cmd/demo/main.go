// Demo serves an arena to browsers, and can fill it with bots.
//
//	go run ./cmd/demo
//	go run ./cmd/demo bots -n 50
package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/cmd/demo/arena"
	"github.com/tactus-go/tactus/world"
)

const usage = `Usage:
  demo [serve] [flags]   serve the arena and its page
  demo bots [flags]      play in it with bots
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
	default:
		return fmt.Errorf("unknown command %q\n%s", command, strings.TrimSpace(usage))
	}
}

// addWorlds adds the demo's games to a server.
func addWorlds(server *tactus.Server) {
	server.AddWorld(arena.Kind, arena.New, world.Config{Standing: 1})
}
