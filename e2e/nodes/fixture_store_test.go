package nodes_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/store"
)

const storeLatency = 2 * time.Millisecond

var errStoreAway = errors.New("the store is away")

// vault is the store that all nodes share. It fails the test if a world's saved tick
// goes back, as it would with two owners that can both save.
type vault struct {
	store.Store
	t    *testing.T
	away atomic.Bool
	// before, if set, runs ahead of each "claim", "save" and "delete", and may block or fail it.
	before atomic.Pointer[func(n *node, call, name string) error]

	mu    sync.Mutex
	ticks map[string]uint64
}

func (v *vault) intercept(hook func(n *node, call, name string) error) { v.before.Store(&hook) }

// lentStore is one node's way to the vault.
type lentStore struct {
	*vault
	node *node
}

func (s lentStore) reach(call, name string) error {
	time.Sleep(storeLatency)
	if hook := s.before.Load(); hook != nil {
		if err := (*hook)(s.node, call, name); err != nil {
			return err
		}
	}
	switch {
	case s.node.dead.Load():
		return store.ErrFenced
	case s.away.Load():
		return errStoreAway
	default:
		return nil
	}
}

func (s lentStore) Claim(ctx context.Context, name string) (uint64, []byte, error) {
	if err := s.reach("claim", name); err != nil {
		return 0, nil, err
	}
	return s.Store.Claim(ctx, name)
}

func (s lentStore) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	if err := s.reach("save", name); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.Store.Save(ctx, name, epoch, record)
	checkpoint := new(storagepb.Checkpoint)
	if owner, _ := post.ParseRecordName(name); err == nil && owner == post.WorldRecord && seal.Decode(record.Data, checkpoint) == nil {
		if checkpoint.GetTick() < s.ticks[name] {
			s.t.Errorf("%s saved %s at tick %d, after tick %d", s.node.name, name, checkpoint.GetTick(), s.ticks[name])
		}
		s.ticks[name] = checkpoint.GetTick()
	}
	return err
}

func (s lentStore) Delete(ctx context.Context, name string, epoch uint64) error {
	if err := s.reach("delete", name); err != nil {
		return err
	}
	return s.Store.Delete(ctx, name, epoch)
}

func (s lentStore) Read(ctx context.Context, name string) (uint64, []byte, error) {
	if s.away.Load() {
		return 0, nil, errStoreAway
	}
	return s.Store.Read(ctx, name)
}

func (s lentStore) Active(ctx context.Context) ([]string, error) {
	if err := s.reach("list", ""); err != nil {
		return nil, err
	}
	return s.Store.Active(ctx)
}

func (lentStore) Close() error { return nil }
