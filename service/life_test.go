package service_test

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
)

// lively declares hooks and a receiver that note themselves. A note's number is how many seconds it takes.
func (r *rig) lively(s *service.Service) {
	s.OnStart(func(context.Context) error { r.note("start %s", s.Key()); return nil })
	s.OnStop(func(context.Context) error { r.note("stop %s", s.Key()); return nil })
	service.ReceiveQuestion(s, func(_ context.Context, n *note) (*note, error) {
		time.Sleep(time.Duration(n.GetNumber()) * time.Second)
		r.note("%s", n.GetText())
		return n, nil
	})
}

func TestAServiceStartsOnDemandAndStopsWhenIdle(t *testing.T) {
	r := &rig{deskConfig: service.Config{IdleTimeout: 5 * time.Second}}
	r.desk = r.lively
	r.run(t, func(*testing.T) {
		r.expectServices(0)
		r.send(desk, &note{Text: "one"})
		r.Advance(4 * time.Second)
		r.send(desk, &note{Text: "two"})
		r.Advance(4 * time.Second)
		r.expect("start main", "one", "two")
		r.expectServices(1)

		r.Advance(time.Second)
		r.expect("stop main")
		r.expectServices(0)
		r.send(desk, &note{Text: "three"})
		r.expect("start main", "three")
	})
}

func TestAMessageDuringOnStopStartsTheServiceAfterIt(t *testing.T) {
	r := &rig{deskConfig: service.Config{IdleTimeout: time.Second}}
	r.desk = func(s *service.Service) {
		s.OnStart(func(context.Context) error { r.note("start"); return nil })
		s.OnStop(func(context.Context) error { time.Sleep(2 * time.Second); r.note("stop"); return nil })
		service.Receive(s, func(_ context.Context, n *note) error { r.note("%s", n.GetText()); return nil })
	}
	r.run(t, func(*testing.T) {
		r.send(desk, &note{Text: "one"})
		r.Advance(2 * time.Second)
		r.send(desk, &note{Text: "two"})
		r.Advance(10 * time.Second)
		r.expect("start", "one", "stop", "start", "two", "stop")
		r.expectServices(0)
	})
}

func TestNoMessageIsLostToAServiceThatStopsAtThatInstant(t *testing.T) {
	const count = 500
	r := (&rig{deskConfig: service.Config{IdleTimeout: time.Millisecond}}).saved()
	r.desk = func(s *service.Service) {
		next := service.NewState[*score](s)
		service.ReceiveQuestion(s, func(_ context.Context, n *note) (*score, error) {
			if n.GetNumber() == next.GetPoints() {
				next.Points++
			}
			return next, nil
		})
	}
	r.run(t, func(t *testing.T) {
		for i := range uint32(count) {
			r.Send(desk, &note{Number: i})
			time.Sleep(time.Millisecond) // wakes together with the idle timer
		}
		if next, err := ask[*score](r.Server, desk, new(note)); err != nil || next.GetPoints() != count {
			t.Errorf("%d of %d messages were handled in order: %v", next.GetPoints(), count, err)
		}
		r.Advance(time.Second)
		r.expectServices(0)
	})
}

func TestABlockedServiceHoldsUpOnlyItself(t *testing.T) {
	r := new(rig)
	r.desk = r.lively
	r.run(t, func(t *testing.T) {
		other := desk
		other.Key = "other"
		r.send(desk, &note{Text: "slow", Number: 5})
		r.send(desk, &note{Text: "behind"})
		r.send(other, &note{Text: "beside"})
		r.Advance(5 * time.Second)
		r.expect("start main", "start other", "beside", "slow", "behind")
		if ticks := r.Stats().Ticks; ticks < 2*50 {
			t.Errorf("two worlds ticked %d times in 5 s", ticks)
		}
	})
}

func TestAPanicIsContained(t *testing.T) {
	r := &rig{allowPanics: true}
	r.desk = func(s *service.Service) {
		calls := uint32(0)
		service.ReceiveQuestion(s, func(_ context.Context, n *note) (*score, error) {
			if calls++; n.GetText() != "" {
				panic(n.GetText())
			}
			return &score{Points: calls}, nil
		})
	}
	r.run(t, func(t *testing.T) {
		for range 20 {
			_, err := ask[*score](r.Server, desk, &note{Text: "boom"})
			expectRefusal(t, err, session.Internal, "Something went wrong")
		}
		if calls, err := ask[*score](r.Server, desk, new(note)); calls.GetPoints() != 21 {
			t.Errorf("the service counted %v calls: %v", calls, err)
		}
		r.expectLog("panic: boom", "life_test.go", "service=desk/main")
		if logged, counted := strings.Count(r.Log(), "panic: boom"), r.Stats().FailedHandlers; logged != 1 || counted != 20 {
			t.Errorf("20 panics were logged %d times and counted %d times", logged, counted)
		}
	})
}

func TestAFullMailboxRefusesQuestionsAndDropsTheRest(t *testing.T) {
	r := &rig{deskConfig: service.Config{MaxQueued: 3}}
	r.desk = r.lively
	r.run(t, func(t *testing.T) {
		for i := range 5 {
			r.send(desk, &note{Text: strconv.Itoa(i), Number: 1})
		}
		_, err := ask[*note](r.Server, desk, new(note))
		expectRefusal(t, err, session.Busy, "busy")
		r.Advance(10 * time.Second)
		r.expect("start main", "0", "1", "2")
		if dropped := r.Stats().Dropped["mailbox_full"]; dropped != 3 {
			t.Errorf("%d messages were counted as dropped, want 3", dropped)
		}
	})
}

func TestAFailedStartFailsItsMessageAndLeavesNoRecord(t *testing.T) {
	r := new(rig).saved()
	failures := []error{errors.New("secret trouble"), service.Refuse("No such party"), nil}
	r.desk = func(s *service.Service) {
		service.NewState[*score](s)
		s.OnStart(func(context.Context) (err error) {
			err, failures = failures[0], failures[1:]
			return err
		})
		service.ReceiveQuestion(s, func(_ context.Context, n *note) (*note, error) { return n, nil })
	}
	r.run(t, func(t *testing.T) {
		_, err := ask[*note](r.Server, desk, new(note))
		expectRefusal(t, err, session.Internal, "Something went wrong")
		r.expectLog("secret trouble")
		_, err = ask[*note](r.Server, desk, new(note))
		expectRefusal(t, err, session.Refused, "No such party")
		r.expectNoRecords()
		_, err = ask[*note](r.Server, desk, new(note))
		must(t, err)
	})
}

func TestATimerKeepsItsServiceRunningAndPassesAFullMailbox(t *testing.T) {
	r := &rig{deskConfig: service.Config{IdleTimeout: time.Second, MaxQueued: 1}}
	r.desk = func(s *service.Service) {
		r.lively(s)
		service.Receive(s, func(_ context.Context, c *command) error {
			message := &alarm{Name: "ring"}
			s.After(time.Duration(c.GetTarget())*time.Second, message)
			message.Name = "changed afterwards"
			return nil
		})
		service.Receive(s, func(_ context.Context, a *alarm) error { r.note("%s", a.GetName()); return nil })
	}
	r.run(t, func(*testing.T) {
		r.send(desk, &command{Target: 10})
		r.Advance(9 * time.Second)
		r.expect("start main")
		r.send(desk, &note{Text: "slow", Number: 2})
		r.Advance(4 * time.Second)
		r.expect("slow", "ring", "stop main")
		r.expectServices(0)
	})
}

func TestTimersAreBoundedAndNeedAReceiver(t *testing.T) {
	r := &rig{deskConfig: service.Config{MaxQueued: 4}, allowPanics: true}
	r.desk = func(s *service.Service) {
		service.Receive(s, func(context.Context, *command) error { s.After(time.Second, new(item)); return nil })
		service.Receive(s, func(_ context.Context, a *alarm) error { s.After(time.Hour, a); return nil })
	}
	r.run(t, func(*testing.T) {
		for range 5 {
			r.send(desk, new(alarm))
		}
		r.send(desk, new(command))
		r.expectLog("has 4 timers set: set fewer, or raise Config.MaxQueued", "Item has no receiver: declare one with service.Receive")
	})
}

func TestAFailedSaveDoesNotDoubleTheTimersOfOnStart(t *testing.T) {
	r := new(rig).saved()
	r.desk = func(s *service.Service) {
		state := service.NewState[*score](s)
		s.OnStart(func(context.Context) error { s.After(10*time.Second, new(alarm)); return nil })
		service.Receive(s, func(context.Context, *alarm) error { r.note("ring"); return nil })
		service.Receive(s, func(context.Context, *note) error { state.Points++; return nil })
	}
	r.run(t, func(*testing.T) {
		r.store.once("save service", mishap{fails: true})
		r.send(desk, new(note))
		r.Advance(20 * time.Second)
		r.expect("ring")
	})
}
