package clustersim

import (
	"context"
	"errors"
	"time"

	"github.com/tactus-go/tactus/internal/stored"
	"github.com/tactus-go/tactus/store"
)

var errStoreAway = errors.New("the store has not answered")

// disk is a node's way to the store, which is the one in memory. A call may be slow, fail before
// or after its effect, or have that effect after it has failed, though not after the record's next change.
type disk struct {
	store.Store
	node *node
}

// call takes the name of the record that it changes, if any.
func (d disk) call(name string, effect func() error) error {
	n, s := d.node, d.node.s
	if !n.sleep(s.upTo(s.weather.store)) {
		return errStoreAway
	}
	if !s.weather.storeAway && !s.chance(s.weather.storeFailure) {
		s.landLateChange(name)
		err := effect()
		n.sleep(s.upTo(s.weather.store))
		return err
	}
	if !s.weather.storeAway && name != "" && s.chance(0.5) {
		s.landLateChange(name)
		s.lateChanges[name] = effect
		s.after(s.upTo(pick(s, []time.Duration{0, 2 * time.Second})), func() { s.landLateChange(name) })
	}
	n.sleep(s.upTo(pick(s, []time.Duration{0, 0, 3 * time.Second})))
	return errStoreAway
}

func (s *simulation) landLateChange(name string) {
	if effect := s.lateChanges[name]; effect != nil {
		delete(s.lateChanges, name)
		_ = effect() // its caller has gone on
	}
}

func (d disk) Claim(_ context.Context, name string) (uint64, []byte, error) {
	var epoch uint64
	var data []byte
	err := d.call(name, func() (err error) {
		epoch, data, err = d.Store.Claim(context.Background(), name)
		d.node.s.observeClaim(d.node, name, epoch)
		return err
	})
	return epoch, data, err
}

func (d disk) Save(_ context.Context, name string, epoch uint64, record store.Record) error {
	return d.call(name, func() error {
		err := d.Store.Save(context.Background(), name, epoch, record)
		if err != nil {
			return err
		}
		whole, _, err := stored.Whole(context.Background(), d.Store, name, record.Data)
		if err != nil {
			d.node.s.fail([]string{name}, "%s has left %s unreadable: %v", d.node.id, name, err)
		}
		d.node.s.observeSave(d.node, name, epoch, whole)
		return nil
	})
}

func (d disk) Delete(_ context.Context, name string, epoch uint64) error {
	return d.call(name, func() error {
		err := d.Store.Delete(context.Background(), name, epoch)
		if err == nil {
			d.node.s.observeSave(d.node, name, epoch, nil)
		}
		return err
	})
}

func (d disk) Read(_ context.Context, name string) (uint64, []byte, error) {
	var epoch uint64
	var data []byte
	err := d.call("", func() (err error) {
		epoch, data, err = d.Store.Read(context.Background(), name)
		return err
	})
	return epoch, data, err
}

func (d disk) Active(context.Context) ([]string, error) {
	var names []string
	err := d.call("", func() (err error) {
		names, err = d.Store.Active(context.Background())
		return err
	})
	return names, err
}

func (d disk) List(_ context.Context, r store.Range) ([]string, error) {
	var names []string
	err := d.call("", func() (err error) {
		names, err = d.Store.List(context.Background(), r)
		return err
	})
	return names, err
}
