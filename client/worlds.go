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

// firstSnapshotWait is how long Join waits for a world that has let it in but sends nothing.
const firstSnapshotWait = 2 * time.Second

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
	link     *link.Link    // the one that it came on
	filled   chan struct{} // closed at the first snapshot
	clock    clock
	reporter reporter
	seen     wire.Moment // what the player was last shown
}

func (v *view) world() World {
	return World{
		Kind: v.View.GetKind(), Key: v.View.GetKey(), Spectator: v.View.GetSpectator(),
		TickRate: int(v.View.GetTickRate()), SnapshotRate: int(v.View.GetSnapshotRate()), InputRate: int(v.View.GetInputRate()),
	}
}

// Join takes a seat in a world, which the server starts if need be and if it
// allows that. It waits up to 2 s more for the first snapshot, so that the next Update
// fills the tables. It does nothing if the client has a seat of that kind, and key,
// already. A refusal is a [*session.Error].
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
	c.beginJoin()
	_, err = c.request(ctx, &join.Request, &wirepb.Control{Message: &wirepb.Control_Join{Join: join}})
	givenUp := err != nil && errors.Is(err, context.Cause(ctx)) && !errors.Is(err, ErrWithdrawn)
	c.endJoin(err == nil, givenUp)
	if err == nil {
		c.awaitView(ctx)
	}
	return err
}

// awaitView waits, within reason, for the first snapshot of the world that the client has a seat in.
func (c *Client) awaitView(ctx context.Context) {
	for timeout := time.After(firstSnapshotWait); ; {
		var filled <-chan struct{}
		c.mu.Lock()
		if c.view != nil {
			filled = c.view.filled
		}
		c.mu.Unlock()
		select {
		case <-c.viewArrived:
			continue
		case <-filled:
		case <-timeout:
		case <-c.Done():
		case <-ctx.Done():
		}
		return
	}
}

// Leave gives up the client's seat, if it has one. The session goes on.
func (c *Client) Leave(ctx context.Context) error {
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
