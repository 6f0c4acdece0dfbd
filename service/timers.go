package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/cron"
	core "github.com/tactus-go/tactus/internal/service"
)

// SetTimer sets a saved timer, in place of the one with that name. At that time or, after downtime, as soon as
// can be, the service is started if need be, and a copy of the message, of up to 64 KiB, comes to its [Receive].
//
// A timer is set and cancelled with the handler's transaction, as a row of a [Table] is, and ends with its receiver's.
// So it takes effect exactly once. After any error from the receiver it is tried again, with pauses
// that grow to 5 minutes. SetTimer panics if the server has no store, or the message no receiver.
func (s *Service) SetTimer(ctx context.Context, name string, at time.Time, message proto.Message) error {
	return s.core().SetTimer(ctx, name, at, message)
}

// SetTimerAfter is [Service.SetTimer] for a delay from now.
func (s *Service) SetTimerAfter(ctx context.Context, name string, delay time.Duration, message proto.Message) error {
	return s.SetTimer(ctx, name, time.Now().Add(delay), message)
}

// CancelTimer removes a saved timer, which need not exist.
func (s *Service) CancelTimer(ctx context.Context, name string) error {
	return s.core().CancelTimer(ctx, name)
}

// Timer returns the time that a saved timer is set for, or the zero time if there is none.
func (s *Service) Timer(ctx context.Context, name string) (time.Time, error) {
	return s.core().Timer(ctx, name)
}

// OnSchedule declares what happens on a schedule, which is given as to [ParseSchedule]. The store knows it by its name.
// Each firing is a transaction, which takes effect exactly once, as a saved timer does. At is the time that it was due.
// All the firings that downtime has missed come as one, with the time of the first.
//
// It runs for each service that is in [Config.Standing], or has any state, row or saved timer. For a service
// that rests, a schedule that is new or changed begins when that next starts.
func (s *Service) OnSchedule(name, schedule, zone string, run func(ctx context.Context, at time.Time) error) {
	s.core().Declare(fmt.Sprintf("OnSchedule %q", name), func(d *core.Declarations) error {
		rule, err := cron.Parse(schedule, zone)
		switch {
		case err != nil:
			return err
		case run == nil:
			return errNilFunction
		case slices.ContainsFunc(d.Schedules, func(other core.Schedule) bool { return other.Name == name }):
			return errors.New("its name is taken: give each schedule its own")
		}
		inZone := func(ctx context.Context, at time.Time) error { return run(ctx, at.In(rule.Zone())) }
		d.Schedules = append(d.Schedules, core.Schedule{Name: name, Rule: rule, Run: inZone})
		return nil
	})
}

// Schedule is a parsed schedule. Any goroutine may use it.
type Schedule struct{ rule *cron.Schedule }

// ParseSchedule takes cron's five fields, such as "30 4 * * mon", or one of "@hourly", "@daily", "@weekly", "@monthly"
// and "@yearly". The zone is an IANA name, such as "Europe/Berlin", or "" for UTC. The program carries its own zone database.
func ParseSchedule(schedule, zone string) (Schedule, error) {
	rule, err := cron.Parse(schedule, zone)
	return Schedule{rule}, err
}

// Next returns the first firing after a time, in the schedule's zone. A time that the clocks jump over fires at
// the end of the jump, and one that they show twice fires the first time. A schedule for every hour follows real time.
func (s Schedule) Next(after time.Time) time.Time { return s.rule.Next(after) }
