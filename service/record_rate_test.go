package service_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// counting has desks that count commands and alarms, each in the record that a command names.
func counting(limits session.Limits) *rig {
	r := (&rig{deskConfig: service.Config{Key: byName}}).saved()
	r.server.Limits = limits
	r.desk = func(s *service.Service) {
		count := service.NewState[*score](s)
		service.HandleRequest(s, func(context.Context, session.Identity, *command) (*score, error) {
			count.Points++
			return count, nil
		})
		service.ReceiveQuestion(s, func(context.Context, *alarm) (*score, error) {
			count.Points++
			return count, nil
		})
	}
	return r
}

func countAt(p *tactustest.Player, key any) (uint32, error) {
	count, err := tactustest.Request[*score](p, &command{Name: fmt.Sprint(key)})
	return count.GetPoints(), err
}

func TestAPlayerFillsEmptyRecordsOnlyAtItsRate(t *testing.T) {
	r := counting(session.Limits{RecordRate: 1})
	r.run(t, func(t *testing.T) {
		ann := r.connect("Ann")
		for key := range 10 {
			_, err := countAt(ann, key)
			must(t, err)
		}
		_, err := countAt(ann, "late")
		expectRefusal(t, err, session.Busy, "Too many new things")
		if refused := r.Stats().Dropped["record_rate"]; refused != 1 {
			t.Errorf("%d refusals were counted", refused)
		}

		_, err = countAt(ann, 0)
		must(t, err)
		_, err = countAt(r.connect("Bob"), "Bob's")
		must(t, err)
		_, err = ask[*score](r.Server, world.Address{Kind: "desk", Key: "the server's"}, new(alarm))
		must(t, err)
		r.Advance(time.Minute)
		if count, err := countAt(ann, "late"); count != 1 {
			t.Errorf("a minute later the count is %d: %v", count, err)
		}
	})
}

func TestNewGuestsShareTheRateOfTheirAddressEvenIfOnStartFillsTheRecord(t *testing.T) {
	r := counting(session.Limits{RecordRatePerAddress: 1})
	r.desk = func(s *service.Service) {
		gold := service.NewState[*score](s)
		s.OnStart(func(context.Context) error {
			gold.Points = 100
			return nil
		})
		service.HandleRequest(s, func(context.Context, session.Identity, *command) (*score, error) { return gold, nil })
	}
	r.run(t, func(t *testing.T) {
		home := r.Network(tactustest.Link{})
		for key := range 15 {
			err := r.Await(func(ctx context.Context) error {
				guest, err := client.Connect(ctx, tactustest.Addr, client.Config{Network: home})
				if err != nil {
					return err
				}
				defer guest.Close()
				_, err = client.Request[*score](ctx, guest, &command{Name: fmt.Sprint(key)})
				return err
			})
			if key < 10 {
				must(t, err)
			} else {
				expectRefusal(t, err, session.Busy, "Too many new things")
			}
		}
		if records := len(r.store.names()) - 2; records != 10 { // besides the rooms'
			t.Errorf("the store has %d records", records)
		}
		_, err := countAt(r.connect("Neighbour"), "another address's")
		must(t, err)
	})
}
