package actors

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
)

const (
	// sweepInterval paces the sweeps while something in the store is not running.
	sweepInterval = time.Second
	// restorePatience is how long a starting server stays closed while no world gets restored.
	restorePatience = 10 * time.Second
)

// recovery is the directory's state as regards what should be running, and is not. A sweep
// of the store finds that: at the start, and whenever the cluster's members change.
type recovery struct {
	// unsure says that there has been no sweep since the start, or since a node left.
	unsure  bool
	begun   bool
	orphans map[post.Address]bool // found by the last sweep, and still without a node
	sweeps  int                   // how many were asked for; only the latest counts
}

// Start restores what the store holds, starts the standing worlds, and lets connections in. It
// waits for those of the worlds that are this node's, or until ctx ends, and fails if a standing one does.
func (n *Node) Start(ctx context.Context) error {
	defer n.started.Store(true)
	var worlds []*worldHandle
	var sweep int
	n.inspect(func(d *directoryActor) { sweep = d.sweeps })
	var names []string
	var err error
	if n.custody != nil {
		err = n.custody.Persist(ctx, func(ctx context.Context) (err error) {
			names, err = n.activeRecords(ctx)
			return err
		})
	}
	n.inspect(func(d *directoryActor) {
		if d.closed = err != nil; d.closed {
			return
		}
		d.begun = true
		if d.sweeps == sweep {
			d.recover(names)
		} else {
			d.sweepSoon(0)
		}
		worlds = d.localWorlds()
	})
	awaitRestores(ctx, worlds, names)
	close(n.open)
	for _, w := range worlds {
		if w.standing && wait(ctx, w.started) {
			err = errors.Join(err, w.startErr)
		}
	}
	return err
}

// awaitRestores lets a restored world offer its seats before their players can log in. A world
// that the store keeps waiting holds up the others' players no longer than restorePatience.
func awaitRestores(ctx context.Context, worlds []*worldHandle, stored []string) {
	worlds = slices.DeleteFunc(slices.Clone(worlds), func(w *worldHandle) bool {
		_, found := slices.BinarySearch(stored, post.RecordName(post.WorldRecord, w.address))
		return !found
	})
	for before := 0; len(worlds) > 0 && len(worlds) != before; {
		before = len(worlds)
		patience, cancel := context.WithTimeout(ctx, restorePatience)
		worlds = slices.DeleteFunc(worlds, func(w *worldHandle) bool { return wait(patience, w.started) })
		cancel()
	}
}

func (n *Node) activeRecords(ctx context.Context) ([]string, error) {
	if n.config.Store == nil {
		return nil, nil
	}
	names, err := n.config.Store.Active(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the store: %w", err)
	}
	return names, nil
}

func (a *directoryActor) sweepSoon(delay time.Duration) {
	a.sweeps++
	if !a.begun {
		return
	}
	sweep, n := a.sweeps, a.node
	go func() {
		if !pause(n.serving, delay) {
			return
		}
		ctx, cancel := context.WithTimeout(n.serving, storeTimeout)
		defer cancel()
		names, err := n.activeRecords(ctx)
		n.later(func(a *directoryActor) {
			switch {
			case a.sweeps != sweep || a.closed:
			case err != nil:
				n.report(slog.LevelError, "cannot look for worlds to restore, and will try again", "", err)
				a.sweepSoon(sweepInterval)
			default:
				a.recover(names)
			}
		})
	}()
}

// recover starts the standing worlds, and the owners of the store's active records, that have no node.
func (a *directoryActor) recover(records []string) {
	a.unsure, a.orphans = false, map[post.Address]bool{}
	for _, kind := range a.node.config.Worlds {
		for _, address := range kind.StandingWorlds() {
			a.restoreWorld(kind, address)
		}
	}
	for _, name := range records {
		owner, address := post.ParseRecordName(name)
		switch kind := a.index.Kind(address.Kind); {
		case a.services[address] != nil: // it may have been started by a message, without reading its record
			a.deliver(address, nil)
		case a.hasNode(address):
		case owner == post.ServiceRecord && a.node.serviceKind(address.Kind) != nil:
			if a.restores(address.Kind) {
				a.deliver(address, nil)
			}
			a.orphans[address] = !a.runs(address)
		case owner == post.WorldRecord && kind != nil && kind.Name == address.Kind && kind.Saved:
			a.restoreWorld(kind, address)
		case !a.dormant[address]:
			a.dormant[address] = true
			a.node.log.Warn("the store has a record of a kind that this server does not save, and it is left as it is", "record", name)
		}
	}
	if maps.DeleteFunc(a.orphans, func(_ post.Address, orphan bool) bool { return !orphan }); len(a.orphans) > 0 && !a.alone() {
		a.sweepSoon(sweepInterval)
	}
}

// restores reports whether it is for this node to find nodes for a kind's orphans.
func (a *directoryActor) restores(kind string) bool {
	return a.matchmaker(kind) == a.Self && !a.node.leaving.Load()
}

func (a *directoryActor) hasNode(address post.Address) bool {
	return a.runs(address) || a.Owner(address).Node != ""
}

// restoreWorld picks among the nodes with the newest version of the game, since an older one may not read the checkpoint.
func (a *directoryActor) restoreWorld(kind *sim.Kind, address post.Address) {
	if a.hasNode(address) {
		return
	}
	if a.orphans[address] = true; !a.restores(address.Kind) || a.holds[address] != nil {
		return
	}
	a.start(kind, newest(a.hosts(address.Kind), address.Kind), &meshpb.Start{World: address.Proto()})
}

// newest keeps those of some nodes that have the newest version of a kind.
func newest(members []*meshpb.Member, kind string) []*meshpb.Member {
	var version uint32
	for _, m := range members {
		version = max(version, m.GetKinds()[kind])
	}
	return fromVersion(members, kind, version)
}

// fromVersion keeps the nodes that have at least some version of a kind.
func fromVersion(members []*meshpb.Member, kind string, version uint32) []*meshpb.Member {
	return slices.DeleteFunc(members, func(m *meshpb.Member) bool { return m.GetKinds()[kind] < version })
}

// awaitsRestore reports whether an address without a node may soon have one.
func (a *directoryActor) awaitsRestore(address post.Address) bool {
	return a.unsure || a.orphans[address]
}

// mayBeStored reports whether the store may have an address that is not running.
func (a *directoryActor) mayBeStored(address post.Address) bool {
	return a.awaitsRestore(address) || a.dormant[address]
}
