package replay

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/journal"
)

const usage = `Usage: replay [flags] PATH

Replays a recording, or every one in a folder, and fails unless all match.
With -tick or -watch, a folder stands for its newest recording that has the tick.

`

// Main is a replay command for a game's program. Give it a server that has the game's
// worlds, and the arguments that follow the command's name. With "-h" it explains them.
func Main(ctx context.Context, server *tactus.Server, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("replay", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	var tick *uint64
	flags.Func("tick", "print the state after this `tick` as JSON, or with -watch, start there", func(text string) error {
		n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 64)
		if tick = &n; err != nil {
			return errors.New("it must be a whole number, zero or more")
		}
		return nil
	})
	watch := flags.Bool("watch", false, "serve the recording to the game's own page, with pause and seek")
	addr := flags.String("addr", "127.0.0.1:4433", "the `host:port` to serve it on")
	path, err := parse(flags, args)
	if errors.Is(err, flag.ErrHelp) {
		flags.SetOutput(out)
		fmt.Fprint(out, usage)
		flags.PrintDefaults()
		return nil
	}
	if err != nil {
		return err
	}
	paths, err := find(path)
	if err != nil {
		return err
	}
	if tick == nil && !*watch {
		return verifyAll(ctx, server, paths, out)
	}

	r, err := openNewest(ctx, server, paths, tick)
	if err != nil {
		return err
	}
	defer r.Close()
	if *watch {
		return serve(ctx, server, r, *addr, out)
	}
	return r.WriteJSON(out)
}

// parse takes flags before and after the path.
func parse(flags *flag.FlagSet, args []string) (path string, err error) {
	if err := flags.Parse(args); err != nil {
		return "", err
	}
	if path = flags.Arg(0); path == "" {
		return "", errors.New("name a recording, or a folder of them")
	}
	if err = flags.Parse(flags.Args()[1:]); err == nil && flags.NArg() > 0 {
		err = fmt.Errorf("name one recording or folder, and not %q too", flags.Arg(0))
	}
	return path, err
}

// find returns the path itself if it is a file, or else the recordings under it, oldest first.
func find(root string) (paths []string, err error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []string{root}, err
	}
	written := map[string]time.Time{}
	// The separator makes the walk enter a folder that is named by a symbolic link.
	err = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.EqualFold(filepath.Ext(path), journal.Extension) {
			return err
		}
		info, err := os.Stat(path)
		if err == nil {
			paths, written[path] = append(paths, path), info.ModTime()
		}
		return err
	})
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("%s holds no recording (*%s)", root, journal.Extension)
	}
	slices.SortStableFunc(paths, func(a, b string) int { return written[a].Compare(written[b]) })
	return paths, err
}

func verifyAll(ctx context.Context, server *tactus.Server, paths []string, out io.Writer) error {
	failed := 0
	for _, path := range paths {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := verify(ctx, server, path, out); err != nil {
			fmt.Fprintln(out, err)
			failed++
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d recordings failed", failed, len(paths))
	}
	return nil
}

func verify(ctx context.Context, server *tactus.Server, path string, out io.Writer) error {
	started := time.Now()
	r, err := Open(ctx, server, path)
	if err != nil {
		return err
	}
	defer r.Close()
	from := r.World().Now()
	if err := r.Verify(); err != nil {
		return err
	}
	first, last := r.Ticks()
	fmt.Fprintf(out, "%s: ticks %d to %d match (%v of play in %v)", path, first, last,
		(r.World().Now() - from).Round(time.Millisecond), time.Since(started).Round(time.Millisecond))
	if r.Truncated() {
		fmt.Fprint(out, "; it is cut short there, by a crash or because it is still being written")
	}
	fmt.Fprintln(out)
	return nil
}

// openNewest opens the last of the paths that has a tick, at that tick. A nil tick is any.
func openNewest(ctx context.Context, server *tactus.Server, paths []string, tick *uint64) (*Recording, error) {
	var firstErr error
	for _, path := range slices.Backward(paths) {
		r, err := Open(ctx, server, path)
		if err == nil && tick != nil {
			if err = r.Seek(*tick); err != nil {
				_ = r.Close() // it was only read
			}
		}
		if err == nil {
			return r, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, firstErr
}
