package directory

import (
	"fmt"
	"log/slog"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
)

// recovery is the directory's state as regards what should be running, and is not. A sweep
// of the store finds that: at the start, whenever the nodes change, and while there are orphans.
type recovery struct {
	unsure   bool // there has been no sweep since the start, or since a node left
	sweeping bool
	outdated bool // the sweep in flight began before the last change
}

type sweepAgain struct{}

func (sweepAgain) do(d *Directory) { d.sweep() }

func (d *Directory) sweep() {
	d.outdated = d.sweeping
	if d.stage >= Restore && !d.isClosed() && !d.sweeping {
		d.sweeping = true
		d.out.Do(Sweep{})
	}
}

func (d *Directory) swept(s Swept) {
	d.sweeping = false
	switch {
	case d.outdated || d.isClosed():
		d.sweep()
	case s.Err != nil && d.stage == Restore:
		d.failure = fmt.Errorf("list the store: %w", s.Err)
	case s.Err != nil:
		d.Report(slog.LevelError, "cannot look for worlds to restore, and will try again", "", s.Err)
		d.after(patience.Retry, sweepAgain{})
	default:
		d.recover(s.Records)
	}
}

// recover starts the standing worlds and services, and the owners of the store's active records, that have no node.
func (d *Directory) recover(records []string) {
	d.unsure = false
	for _, r := range d.all() {
		if r.stored == orphan && r.address.Kind != post.PlayerKind {
			r.stored = unknown
		}
		if r.state == absent {
			d.touch(r)
		}
	}
	for _, kind := range d.Worlds {
		for _, address := range kind.StandingWorlds() {
			d.restore(d.at(address))
		}
	}
	for _, kind := range d.Services {
		for _, key := range kind.Standing {
			d.restore(d.at(post.Address{Kind: kind.Name, Key: key}))
		}
	}
	d.pollAfresh()
	for _, name := range records {
		owner, address := post.ParseRecordName(name)
		switch r, class := d.at(address), d.classOf(address); {
		case class == serviceClass && r.runs(): // it may have been started by a message, without reading its record
			d.deliver(address, nil)
		case owner == post.ServiceRecord && class == serviceClass, owner == post.WorldRecord && class == worldClass && d.index.Kind(address.Kind).Saved:
			d.restore(r)
		case !d.hasNode(r) && r.stored != dormant:
			r.stored = dormant
			d.Log.Warn("the store has a record of a kind that this server does not save, and it is left as it is", "record", name)
		}
	}
}

func (d *Directory) hasNode(r *record) bool { return r.runs() || d.Owner(r.address).Node != "" }

// restore leaves an orphan to its kind's matchmaker. That picks among the nodes with the
// newest version of the game, since an older one may not read the checkpoint.
func (d *Directory) restore(r *record) {
	if d.hasNode(r) {
		return
	}
	r.stored = orphan
	d.after(patience.Retry, orphanCheck{r.address})
	switch kind := r.address.Kind; {
	case d.matchmaker(kind) != d.ID || d.departing || d.isCutOff() || r.state != absent:
	case d.classOf(r.address) == serviceClass:
		d.deliver(r.address, nil)
	default:
		d.start(newest(d.hosts(kind), kind), &meshpb.Start{World: r.address.Proto()})
	}
}

// revive starts here what the store may have at an address that this node owns. To release the claim
// instead would tell the other nodes that its owner has ended, and has left nothing to restore.
func (d *Directory) revive(r *record) {
	switch d.classOf(r.address) {
	case worldClass:
		starting{&meshpb.Start{World: r.address.Proto()}}.do(d)
	case serviceClass:
		d.deliver(r.address, nil)
	}
}

// orphanCheck sweeps again if an orphan has yet to get a node.
type orphanCheck struct{ address post.Address }

func (t orphanCheck) do(d *Directory) {
	if d.at(t.address).stored == orphan && !d.sweeping {
		d.sweep()
	}
}

// isEarly reports whether work should wait for what may soon change: a world's restore, a player's seat in that, or the turn to join.
func (d *Directory) isEarly(r *record) bool {
	node := d.whereIs(r)
	if r.address == joining {
		return node != "" && node != d.ID
	}
	return node == "" && !d.isClosed() && (r.stored == orphan || d.unsure && r.address.Kind != post.PlayerKind)
}
