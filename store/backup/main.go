package backup

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const usage = `Usage: backup -from STORE -to STORE

Each store is a SQLite file or a postgres:// URL. Nothing is changed or overwritten.

  backup -from game.db -to monday.db          back up, while the server runs
  backup -from postgres://... -to monday.db   likewise
  backup -from monday.db -to postgres://...   restore, or move a stopped store, to an empty database

`

// Main is the backup command, for a game's program to offer. It takes the arguments after the command's name:
//
//	backup.Main(ctx, os.Args[2:], os.Stdout)
func Main(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("backup", flag.ContinueOnError)
	flags.SetOutput(out)
	flags.Usage = func() {
		fmt.Fprint(out, usage)
		flags.PrintDefaults()
	}
	from := flags.String("from", "", "the `store` to copy [$TACTUS_STORE]")
	to := flags.String("to", "", "the `store` to make: a new file, or an empty database")
	err := flags.Parse(args)
	source := cmp.Or(*from, os.Getenv("TACTUS_STORE"))
	switch {
	case errors.Is(err, flag.ErrHelp):
		return nil
	case err != nil:
		return err
	case flags.NArg() > 0 || source == "" || *to == "": // an argument may hold a password
		return errors.New("give -from and -to, and nothing else: -help says more")
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM) // so that no part of a copy is left
	defer stop()
	shown := time.Now()
	done, err := Copy(ctx, source, *to, func(p Progress) {
		if time.Since(shown) >= time.Second {
			shown = time.Now()
			fmt.Fprintf(out, "%3d%%  %d of %d records and rows\n", 100*p.Done/p.Total, p.Done, p.Total)
		}
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Copied %d records and rows.\n", done.Done)
	if len(done.Damaged) > 0 {
		return fmt.Errorf("the copy is whole, but these records are damaged in it as in its source: %q", done.Damaged)
	}
	return nil
}
