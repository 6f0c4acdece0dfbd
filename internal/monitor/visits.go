package monitor

import (
	"context"
	"fmt"
	"time"

	"github.com/tactus-go/tactus/internal/admin"
	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// lookPatience is how long after the last look a world still counts bytes by field.
const lookPatience = 10 * time.Second

// visitors is a world's state as regards operators. They wait outside its mailbox, and one is let in
// after each tick. So they cannot crowd out its work, and what one has given up on is never done later.
type visitors struct {
	visits chan func()

	// These belong to the world.
	firstLook, lastLook time.Time // zero while nobody looks
	awaitingSave        []chan error
}

func (w *World) admitVisitor(now time.Time) {
	if !w.lastLook.IsZero() && now.Sub(w.lastLook) > lookPatience {
		w.firstLook, w.lastLook = time.Time{}, time.Time{}
		w.core.Entities().CountUsage(false)
	}
	select {
	case visit := <-w.visits:
		visit()
	default:
	}
}

// visit runs do in the world. If it fails, do may still be running.
func (w *World) visit(ctx context.Context, do func() error) error {
	if w.dog.finding() != nil {
		return admin.ErrStuck
	}
	done := make(chan error, 1)
	select {
	case w.visits <- func() { done <- fault.Try(do) }:
		return outcome(ctx, done)
	case <-w.host.Stopping():
	case <-ctx.Done():
	}
	return admin.ErrNoTick
}

func outcome(ctx context.Context, done <-chan error) error {
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return fmt.Errorf("the world has begun it, but has not finished: %w", ctx.Err())
	}
}

// Look is part of [admin.World].
func (w *World) Look(ctx context.Context, query admin.Query) (*admin.Contents, error) {
	var contents *admin.Contents
	err := w.visit(ctx, func() error {
		if w.lastLook = time.Now(); w.firstLook.IsZero() {
			w.firstLook = w.lastLook
			w.core.Entities().CountUsage(true)
		}
		contents = w.contents(query)
		contents.Seconds = w.lastLook.Sub(w.firstLook).Seconds()
		return nil
	})
	if err != nil {
		return nil, err
	}
	return contents, nil
}

// Kick is part of [admin.World].
func (w *World) Kick(ctx context.Context, player, reason string) error {
	return w.visit(ctx, func() error {
		p := w.core.Find(player)
		if p == nil {
			return admin.ErrNoPlayer
		}
		w.core.Expel(p, &session.Error{Code: session.Kicked, Reason: wire.Text(reason)})
		return nil
	})
}

// Save is part of [admin.World].
func (w *World) Save(ctx context.Context) error {
	if !w.core.Kind().Saved {
		return admin.ErrUnsaved
	}
	written := make(chan error, 1)
	err := w.visit(ctx, func() error {
		w.host.SaveSoon()
		w.awaitingSave = append(w.awaitingSave, written)
		return nil
	})
	if err != nil {
		return err
	}
	return outcome(ctx, written)
}

// Saved tells those who wait how a write ended, unless it is stale: of a checkpoint from before they asked.
func (w *World) Saved(err error, stale bool) {
	if len(w.awaitingSave) == 0 || err == nil && stale {
		return
	}
	if err != nil {
		err = fmt.Errorf("the checkpoint was not saved: %w", err)
	}
	for _, written := range w.awaitingSave {
		written <- err
	}
	w.awaitingSave = nil
}
