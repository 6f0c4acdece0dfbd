// Package cron says when a schedule next fires, in a named time zone.
package cron

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for machines and images that have no zone database

	robfig "github.com/robfig/cron/v3"

	"github.com/tactus-go/tactus/internal/typed"
)

const everyHour = 1<<24 - 1

// Schedule is a parsed schedule. Any goroutine may use it.
type Schedule struct {
	rule string
	// clock is in UTC, which stands for the zone's wall clock. Left to itself, the library skips a time that
	// the clocks jump over, and fires twice at one that they show twice.
	clock *robfig.SpecSchedule
	zone  *time.Location
}

var (
	// The library does not take 7 for Sunday.
	sunday, untilSunday = regexp.MustCompile(`(^|,)7(,|$)`), regexp.MustCompile(`-(7|sun)(,|$)`)
	onlySunday          = regexp.MustCompile(`\b(7|sun)-(7|sun)\b`)
	zoneName            = regexp.MustCompile(`^[\w+-]+(/[\w+-]+)*$`)
	zones               sync.Map // a *time.Location for each name that has one
)

// Parse takes five fields or a word such as "@daily", and a zone such as "Europe/Berlin". The empty zone is UTC.
func Parse(spec, zone string) (*Schedule, error) {
	fields := strings.Fields(strings.ToLower(typed.Trim(spec)))
	clock, err := parseFields(fields)
	if err != nil {
		return nil, fmt.Errorf(`the schedule %q must be minute, hour, day, month and weekday, such as "30 4 * * mon": %w`, spec, err)
	}
	location, err := findZone(typed.Trim(zone))
	if err != nil {
		return nil, err
	}
	return &Schedule{rule: strings.Join(fields, " ") + " " + location.String(), clock: clock, zone: location}, nil
}

func parseFields(fields []string) (*robfig.SpecSchedule, error) {
	spec := strings.Join(fields, " ")
	if len(fields) == 5 {
		weekdays := sunday.ReplaceAllString(onlySunday.ReplaceAllString(fields[4], "0"), "${1}0$2")
		weekdays = untilSunday.ReplaceAllString(weekdays, "-6,0$2")
		spec = strings.Join(fields[:4], " ") + " " + weekdays
	}
	parsed, err := robfig.ParseStandard(spec)
	if err != nil {
		return nil, err
	}
	clock, ok := parsed.(*robfig.SpecSchedule)
	if !ok {
		return nil, errors.New("an interval is no schedule")
	}
	clock.Location = time.UTC
	if clock.Next(time.Unix(0, 0).UTC()).IsZero() {
		return nil, errors.New("there is no such day")
	}
	return clock, nil
}

func findZone(name string) (*time.Location, error) {
	name = cmp.Or(strings.ReplaceAll(name, " ", "_"), "UTC")
	if zoneName.MatchString(name) && !strings.HasPrefix(strings.ToLower(name), "local") { // which differs between nodes
		for _, spelling := range []string{name, capitalized(name), strings.ToUpper(name)} {
			if zone := loadZone(spelling); zone != nil {
				return zone, nil
			}
		}
	}
	return nil, fmt.Errorf(`the time zone %q is unknown: give its IANA name, such as "Europe/Berlin" or "UTC"`, name)
}

// loadZone returns nil for no zone. It keeps each only once, since players may type its name in any way.
func loadZone(name string) *time.Location {
	kept, ok := zones.Load(name)
	if !ok {
		loaded, err := time.LoadLocation(name)
		if err != nil {
			return nil
		}
		kept, _ = zones.LoadOrStore(name, loaded)
	}
	zone, _ := kept.(*time.Location)
	return zone
}

var word = regexp.MustCompile(`[a-z]+`)

func capitalized(name string) string {
	return word.ReplaceAllStringFunc(strings.ToLower(name), func(w string) string { return strings.ToUpper(w[:1]) + w[1:] })
}

// String returns the fields and the zone.
func (s *Schedule) String() string { return s.rule }

// Zone returns the zone.
func (s *Schedule) Zone() *time.Location { return s.zone }

// Next returns the first firing after a time, in the schedule's zone.
//
// A schedule for every hour follows real time. Any other fires once at a time that the clocks
// show twice, the first time, and at the end of the jump for the times that they jump over.
func (s *Schedule) Next(after time.Time) time.Time {
	fixed := s.clock.Hour&everyHour != everyHour
	for within := after.In(s.zone); ; { // each round covers a stretch with one offset
		start, end := within.ZoneBounds()
		if !end.IsZero() && !end.After(within) { // as on the last day of a leap year
			end = within.Add(24 * time.Hour)
		}
		offset := offsetAt(within)
		if fixed && !start.IsZero() {
			repeated := offsetAt(start.Add(-time.Second)) - offset
			if last := start.Add(repeated - time.Nanosecond); last.After(after) {
				after = last
			}
		}
		wall := s.clock.Next(after.UTC().Add(offset))
		switch next := wall.Add(-offset).In(s.zone); {
		case wall.IsZero(): // the library looks five years ahead, and 29 February can be eight away
			after = after.AddDate(4, 0, 0)
			within = after.In(s.zone)
		case end.IsZero() || next.Before(end):
			return next
		case fixed && wall.Before(end.Add(offsetAt(end))):
			return end
		default:
			within, after = end, end.Add(-time.Nanosecond)
		}
	}
}

func offsetAt(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}
