// Bench measures what a game costs a Tactus server. README.md describes the workload and the commands.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

const usage = `Usage: bench COMMAND [FLAGS]

  serve     run a scenario's server
  bots      play on a server, and print one line of JSON
  replay    run the recordings in a folder again, and check them
  compare   measure Tactus and its rivals in turn
  overload  push a server on one core past its capacity, and let it recover

"bench COMMAND -h" lists a command's flags.
`

const defaultAddr = "127.0.0.1:4433"

// usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	err := run(os.Args[1:])
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "bench:", err)
	if errors.As(err, new(usageError)) {
		os.Exit(2)
	}
	os.Exit(1)
}

func run(args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	if len(args) == 0 {
		return usagef("a command is missing\n\n%s", usage)
	}
	flags := flag.NewFlagSet("bench "+args[0], flag.ExitOnError)
	switch args[0] {
	case "serve":
		return serve(ctx, flags, args[1:])
	case "bots":
		return bots(ctx, flags, args[1:])
	case "replay":
		return replayRecordings(ctx, args[1:])
	case "compare":
		return compare(ctx, flags, args[1:])
	case "overload":
		return overload(ctx, flags, args[1:])
	case "help", "-h", "-help", "--help":
		fmt.Print(usage)
		return nil
	default:
		return usagef("there is no command %q\n\n%s", args[0], usage)
	}
}
