package actors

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

func (m *worldMeter) admitVisitor(now time.Time) {
	if !m.lastLook.IsZero() && now.Sub(m.lastLook) > lookPatience {
		m.firstLook, m.lastLook = time.Time{}, time.Time{}
		m.world.core.Entities().CountUsage(false)
	}
	select {
	case visit := <-m.visits:
		visit()
	default:
	}
}

// visit runs do in the world. If it fails, do may still be running.
func (m *worldMeter) visit(ctx context.Context, do func(*worldActor) error) error {
	if m.dog.finding() != nil {
		return admin.ErrStuck
	}
	done := make(chan error, 1)
	select {
	case m.visits <- func() { done <- fault.Try(func() error { return do(m.world) }) }:
		return outcome(ctx, done)
	case <-m.world.handle.ticking.Done():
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
func (m *worldMeter) Look(ctx context.Context, query admin.Query) (*admin.Contents, error) {
	var contents *admin.Contents
	err := m.visit(ctx, func(a *worldActor) error {
		if m.lastLook = time.Now(); m.firstLook.IsZero() {
			m.firstLook = m.lastLook
			a.core.Entities().CountUsage(true)
		}
		contents = a.contents(query)
		contents.Seconds = m.lastLook.Sub(m.firstLook).Seconds()
		return nil
	})
	if err != nil {
		return nil, err
	}
	return contents, nil
}

// Kick is part of [admin.World].
func (m *worldMeter) Kick(ctx context.Context, player, reason string) error {
	return m.visit(ctx, func(a *worldActor) error {
		p := a.core.Find(player)
		if p == nil {
			return admin.ErrNoPlayer
		}
		a.core.Expel(p, &session.Error{Code: session.Kicked, Reason: wire.Text(reason)})
		return nil
	})
}

// Save is part of [admin.World].
func (m *worldMeter) Save(ctx context.Context) error {
	if !m.world.config.Kind.Saved {
		return admin.ErrUnsaved
	}
	written := make(chan error, 1)
	err := m.visit(ctx, func(a *worldActor) error {
		a.keeper.lastSave = time.Time{} // which makes a checkpoint due
		m.awaitingSave = append(m.awaitingSave, written)
		return nil
	})
	if err != nil {
		return err
	}
	return outcome(ctx, written)
}

// reportSave tells those who wait how a write ended, unless it is of a checkpoint from before they asked.
func (m *worldMeter) reportSave(err error) {
	if len(m.awaitingSave) == 0 || err == nil && m.world.keeper.lastSave.IsZero() {
		return
	}
	if err != nil {
		err = fmt.Errorf("the checkpoint was not saved: %w", err)
	}
	for _, written := range m.awaitingSave {
		written <- err
	}
	m.awaitingSave = nil
}
