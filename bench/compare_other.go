//go:build !linux

package main

import (
	"context"
	"errors"
	"flag"
)

func compare(context.Context, *flag.FlagSet, []string) error {
	return errors.New("compare needs Linux, to pin each process to a core")
}

func overload(context.Context, *flag.FlagSet, []string) error {
	return errors.New("overload needs Linux, to pin the server to a core")
}
