// Package replay runs a recorded world again, against the game's code, with no
// network and as fast as it goes. Set [world.Config.Record] to get recordings.
//
// [Main] gives any game's program a replay command. [Open] is for debuggers and tests.
//
// A replay is exact for the build and the architecture that made the recording.
package replay

import (
	"context"
	"fmt"
	"strings"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/blueprint"
	"github.com/tactus-go/tactus/internal/journal"
	"github.com/tactus-go/tactus/internal/playback"
	"github.com/tactus-go/tactus/world"
)

// Recording is a recorded world at one of its ticks. It is for one goroutine.
type Recording struct {
	path     string
	file     *journal.Reader
	playback *playback.Playback
	// onBroadcast, if set, sees each packet that the game broadcasts.
	onBroadcast func(message []byte)
}

// Open opens a recording at its first tick. The server supplies the kinds of world,
// and its initializers are run; it does not listen, and its store is not used.
func Open(ctx context.Context, server *tactus.Server, path string) (*Recording, error) {
	plan := blueprint.Of(server)
	if err := plan.Initialize(ctx); err != nil {
		return nil, err
	}
	file, err := journal.Open(path)
	if err != nil {
		return nil, err
	}
	r := &Recording{path: path, file: file}
	r.playback, err = playback.Open(playback.Config{Blocks: file, Kinds: plan.Worlds, Log: plan.Log, OnBroadcast: r.broadcast})
	if err != nil {
		_ = file.Close() // it was only read
		return nil, r.wrap(err)
	}
	return r, nil
}

func (r *Recording) broadcast(message []byte) {
	if r.onBroadcast != nil {
		r.onBroadcast(message)
	}
}

func (r *Recording) wrap(err error) error {
	if err == nil || strings.Contains(err.Error(), r.path) {
		return err
	}
	return fmt.Errorf("%s: %w", r.path, err)
}

// Close closes the file.
func (r *Recording) Close() error { return r.file.Close() }

// Ticks returns the ticks at which the recording starts and ends.
func (r *Recording) Ticks() (first, last uint64) { return r.playback.Ticks() }

// Truncated reports whether the recording lacks its end, since its server crashed or is still writing it.
func (r *Recording) Truncated() bool { return r.file.Cut() }

// World returns the world as it is now. A seek may replace it.
func (r *Recording) World() *world.World { return (*world.World)(r.playback.World()) }

// Game returns the game as it is now. A seek may replace it.
func (r *Recording) Game() world.Game { return r.playback.World().Game() }

// Step replays one more tick. It reports false at the end.
func (r *Recording) Step() (bool, error) {
	more, err := r.playback.Step()
	return more, r.wrap(err)
}

// Seek goes to just after a tick, forward or back.
func (r *Recording) Seek(tick uint64) error { return r.wrap(r.playback.Seek(tick)) }

// Verify replays the rest of the recording. If the game does not do what it did then,
// the error names the first tick whose hash differs, and the entity and the field at
// the next checkpoint.
func (r *Recording) Verify() error {
	difference, err := r.playback.Verify()
	if difference != nil {
		err = difference
	}
	return r.wrap(err)
}
