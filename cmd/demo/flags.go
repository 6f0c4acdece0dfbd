package main

import (
	"flag"
	"fmt"
	"time"
)

const (
	defaultAddr    = "127.0.0.1:4433"
	defaultAdmin   = "127.0.0.1:4434"
	statusInterval = 5 * time.Second
)

// newFlags returns a command's flags, whose help lists the other commands too.
func newFlags(command string) *flag.FlagSet {
	flags := flag.NewFlagSet(command, flag.ExitOnError)
	flags.Usage = func() {
		_, _ = fmt.Fprintf(flags.Output(), "%s\nFlags of %s:\n", usage, command)
		flags.PrintDefaults()
	}
	return flags
}

func isSet(flags *flag.FlagSet, name string) (set bool) {
	flags.Visit(func(f *flag.Flag) { set = set || f.Name == name })
	return set
}

// parse refuses leftover words, after which package flag would ignore every flag.
func parse(flags *flag.FlagSet, args []string) error {
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q: the command goes first, and then its flags", flags.Arg(0))
	}
	return nil
}
