package actors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
)

// Start restores what the store holds, starts the standing worlds, and lets connections
// in. It waits for those worlds, or until ctx ends, and fails if a standing one does.
func (n *Node) Start(ctx context.Context) error {
	standing, err := n.restore(ctx)
	if err != nil {
		n.inspect(func(d *directoryActor) { d.closed = true })
	}
	close(n.open)
	for _, w := range standing {
		if wait(ctx, w.started) {
			err = errors.Join(err, w.startErr)
		}
	}
	return err
}

func (n *Node) restore(ctx context.Context) (standing []*worldHandle, err error) {
	var names []string
	if n.config.Store != nil {
		if names, err = n.config.Store.Active(ctx); err != nil {
			return nil, fmt.Errorf("list the store: %w", err)
		}
	}
	var stored []*worldHandle
	n.inspect(func(d *directoryActor) {
		standing = d.startStanding()
		for _, name := range names {
			if w := d.restore(name); w != nil {
				stored = append(stored, w)
			}
		}
	})

	var seats []*adopt
	for _, w := range stored {
		if wait(ctx, w.started) {
			seats = append(seats, w.restored...)
		}
	}
	// A player who moved shortly before a crash is in two checkpoints. Its session takes the first seat offered.
	slices.SortStableFunc(seats, func(a, b *adopt) int { return cmp.Compare(b.joinedAt, a.joinedAt) })
	for _, seat := range seats {
		n.send(n.directory, seat)
	}
	return standing, nil
}

func (a *directoryActor) startStanding() (standing []*worldHandle) {
	for _, s := range a.shelves {
		for i := range s.kind.Standing {
			standing = append(standing, a.start(s, sim.Config{Key: strconv.Itoa(i + 1), Standing: true}, true))
		}
	}
	return standing
}

// restore starts the owner of an active record, and returns it if it is a world.
func (a *directoryActor) restore(name string) *worldHandle {
	owner, address := post.ParseRecordName(name)
	s, serviceKind := a.shelfOf(address.Kind), a.node.serviceKind(address.Kind)
	switch {
	case owner == post.ServiceRecord && serviceKind != nil:
		_ = a.toService(serviceKind, address.Key, &serviceLetter{}) // a new mailbox has room
	case owner != post.WorldRecord || s == nil || s.kind.Name != address.Kind || !s.kind.Saved:
		a.dormant[address] = true
		a.node.log.Warn("the store has a record of a kind that this server does not save, and it is left as it is", "record", name)
	case a.worlds[address] == nil:
		return a.start(s, sim.Config{Key: address.Key}, true)
	default:
		return a.worlds[address]
	}
	return nil
}
