package mail_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus/cmd/demo/demotest"
	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
)

// stalling takes a second over each save of a record whose name has some text.
type stalling struct {
	store.Store
	text atomic.Value
}

func (s *stalling) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	if text, _ := s.text.Load().(string); text != "" && strings.Contains(name, text) {
		time.Sleep(time.Second)
	}
	return s.Store.Save(ctx, name, epoch, record)
}

func TestAPlayerHearsOfALetterAndItsGoldOnlyOnceTheyAreSaved(t *testing.T) {
	config, records := demotest.Config(), &stalling{Store: store.NewMemory()}
	config.Server.Store = records
	demotest.RunWith(t, config, func(t *testing.T, d demotest.Demo) {
		ann, bob := d.Login("Ann"), d.Login("Bob")
		records.text.Store("/" + bob.Identity().ID)
		demotest.Must[*pb.Done](ann, letter("Bob", 5))
		for _, want := range [][2]int{{0, 0}, {1, 0}, {1, 1}} {
			d.Advance(900 * time.Millisecond)
			if got := [2]int{len(tactustest.Received[*pb.Mail](bob.Player)), len(tactustest.Received[*pb.Account](bob.Player))}; got != want {
				t.Errorf("Bob has heard of %d letters and %d balances, want %v", got[0], got[1], want)
			}
		}
	})
}
