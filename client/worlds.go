package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

// World describes a world that the client has joined.
type World struct {
	Kind, Key string
	Spectator bool
	// Rates are per second.
	TickRate, SnapshotRate, InputRate int
}

// view is one stay in a world. The client's lock guards it.
type view struct {
	*replica.Copy
	link     *link.Link // the one that it came on
	changed  time.Time  // when it began, or last had a changes frame
	clock    clock
	reporter reporter
	seen     wire.Moment // what the player was last shown
	gaps     wire.Gaps

	afterChanges bool // the last message was changes that began a tick
}

func (v *view) world() World {
	return World{
		Kind: v.View.GetKind(), Key: v.View.GetKey(), Spectator: v.View.GetSpectator(),
		TickRate: int(v.View.GetTickRate()), SnapshotRate: int(v.View.GetSnapshotRate()), InputRate: int(v.View.GetInputRate()),
	}
}

// Join takes a seat in a world, which the server starts if need be and if it
// allows that. It then waits until the view is whole, so that the next Update
// fills the tables, or until the world has sent none of it for 2 s. It does nothing if the client has a seat of that kind, and key,
// already. A refusal is a [*session.Error]. One as [session.Busy] is returned only after
// up to 15 s of further attempts, which end early with ctx, or with another Join or a Leave.
// If ctx ends first, the join is withdrawn or undone: the client has a seat only
// if it had one before, or another join has taken one.
func (c *Client) Join(ctx context.Context, target session.Target) error {
	return c.join(ctx, target, false)
}

// Spectate is [Client.Join] for watching a world that exists.
func (c *Client) Spectate(ctx context.Context, target session.Target) error {
	return c.join(ctx, target, true)
}

func (c *Client) join(ctx context.Context, target session.Target, spectate bool) (err error) {
	join := &wirepb.Join{
		Kind: wire.Text(target.Kind), Key: wire.Text(target.Key), Labels: wire.Labels(target.Labels),
		New: target.New, Private: target.Private, Spectate: spectate,
	}
	if target.Params != nil {
		join.ParamsType = string(proto.MessageName(target.Params))
		if join.Params, err = c.encode(target.Params); err != nil {
			return err
		}
	}
	superseded, deadline := c.supersedeJoins(), time.Now().Add(busyPatience)
	for pauses := new(backoff); ; {
		err = c.tryJoin(ctx, join)
		pause := pauses.next()
		if !isBusy(err) || time.Until(deadline) < pause {
			return err
		}
		select {
		case <-time.After(pause):
		case <-superseded:
			return err
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", err, context.Cause(ctx))
		case <-c.Done():
			return c.Err()
		}
	}
}

func (c *Client) tryJoin(ctx context.Context, join *wirepb.Join) error {
	c.beginJoin()
	_, err := c.request(ctx, &join.Request, &wirepb.Control{Message: &wirepb.Control_Join{Join: join}})
	givenUp := err != nil && errors.Is(err, context.Cause(ctx)) && !errors.Is(err, ErrWithdrawn)
	c.endJoin(err == nil, givenUp)
	if err == nil {
		c.awaitView(ctx)
	}
	return err
}

// awaitView waits, within reason, until the view of the world that the client has a seat in is whole.
func (c *Client) awaitView(ctx context.Context) {
	began := time.Now()
	c.await(ctx, func(now time.Time) time.Duration {
		switch v := c.view; {
		case v == nil:
			return maxStandstill - now.Sub(began)
		case v.Whole == 0:
			return maxStandstill - min(now.Sub(began), now.Sub(v.changed))
		default:
			return 0
		}
	})
}

// Progress returns how many entities of its view the client has, and how many there are, as for a loading bar while
// [Client.Join] waits. Both are zero outside a world, and until its first snapshot.
func (c *Client) Progress() (have, want int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.view == nil {
		return 0, 0
	}
	for _, t := range c.view.Tables {
		have += len(t.Entities)
	}
	return have, have + c.view.Missing
}

// Leave gives up the client's seat, if it has one. The session goes on.
func (c *Client) Leave(ctx context.Context) error {
	c.supersedeJoins()
	c.mu.Lock()
	c.joins.wanted = false
	c.mu.Unlock()
	leave := new(wirepb.Leave)
	_, err := c.request(ctx, &leave.Request, &wirepb.Control{Message: &wirepb.Control_Leave{Leave: leave}})
	return err
}

// List returns the oldest 200 public worlds of a kind that have all the labels.
func (c *Client) List(ctx context.Context, kind string, labels map[string]string) ([]session.WorldInfo, error) {
	list := &wirepb.List{Kind: wire.Text(kind), Labels: wire.Labels(labels)}
	reply, err := c.request(ctx, &list.Request, &wirepb.Control{Message: &wirepb.Control_List{List: list}})
	if err != nil {
		return nil, err
	}
	found := new(wirepb.WorldList)
	if err := proto.Unmarshal(reply.GetPayload(), found); err != nil {
		return nil, fmt.Errorf("decode the list of worlds: %w", err)
	}
	worlds := make([]session.WorldInfo, len(found.GetWorlds()))
	for i, w := range found.GetWorlds() {
		worlds[i] = session.WorldInfo{
			Kind: w.GetKind(), Key: w.GetKey(), Labels: w.GetLabels(),
			Players: int(w.GetPlayers()), Capacity: int(w.GetCapacity()), Spectators: int(w.GetSpectators()),
		}
	}
	return worlds, nil
}

// OnJoin sets a function for Update to call when the client starts a new view of a
// world, before any of its entities: after a join, a transfer, or a reconnect.
func (c *Client) OnJoin(joined func(World)) { c.onJoin = joined }

// OnLeave sets a function for Update to call when the client is out of a world
// again, after the tables have emptied.
func (c *Client) OnLeave(left func(cause *session.Error)) { c.onLeave = left }

// World returns the world that the tables show, and whether there is one.
func (c *Client) World() (World, bool) {
	if c.shown == nil {
		return World{}, false
	}
	return c.shown.world(), true
}

// WorldTime estimates what the world's clock read on the server at the last Update.
func (c *Client) WorldTime() time.Duration {
	if c.shown == nil {
		return 0
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.shown.clock.arriving(c.frame) + c.shown.link.RTT()/2
}
