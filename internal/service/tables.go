package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/table"
	"github.com/tactus-go/tactus/store"
)

var tableName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)

// DeclareTable adds a table.
func (s *Service) DeclareTable(name string, rows protoreflect.MessageType) (t *table.Table) {
	s.Declare(fmt.Sprintf("NewTable %q", name), func(*Declarations) (err error) {
		if t, err = s.tables.Declare(name, rows); !tableName.MatchString(name) {
			return errors.New("its name must be 1 to 64 letters, digits, dots, dashes or underscores")
		}
		return err
	})
	return t
}

// MustBeOpen panics in the constructor, and in a migration, which is no transaction and may run many times.
func (s *Service) MustBeOpen() {
	switch {
	case s.declaring:
		panic(errors.New("tactus: a service's constructor only declares: send, and use the store, from OnStart or a handler"))
	case s.inHook:
		panic(errors.New("tactus: OnMigrate only converts: send, and use tables and timers, from OnStart or a handler"))
	}
}

// catchUp saves the schedules of a service that has just been loaded. It also makes the few steps
// of upkeep that small tables need, so that their first handler finds them ready.
func (s *Service) catchUp(ctx context.Context) error {
	const steps = 8
	for began, i := time.Now(), 0; i < steps && s.tables.NeedsUpkeep() && s.upkeepPause == 0 && time.Since(began) < s.config.Kind.Timeout/4; i++ {
		s.upkeep(ctx)
	}
	if s.spoiled {
		return errSpoiled
	}
	if s.plan(s.state).equal(s.booked) {
		return nil
	}
	return s.save(s.state, false)
}

// upkeep makes one step, and after a failure pauses.
func (s *Service) upkeep(ctx context.Context) {
	report := func(err error) {
		s.reporter.Report(time.Now(), slog.LevelError, "a service's table is damaged", "", err)
	}
	err := fault.Try(func() error { return s.tables.Upkeep(ctx, table.Upkeeper{Convert: s.convertRows, Report: report}) })
	if err == nil && !s.migrated { // it may have been forgotten while its rows were copied
		table.Forget(s.tables.Head())
	}
	if err == nil {
		err = s.save(s.state, false)
	}
	if err == nil {
		s.upkeepPause = 0
		return
	}
	s.tables.Undo()
	s.upkeepPause = post.NextPause(s.upkeepPause)
	s.upkeepAt = time.Now().Add(s.upkeepPause)
	s.fail("a service could not bring its tables up to date, and will try again", "", err)
}

// nextUpkeep returns when the next step is due, or zero.
func (s *Service) nextUpkeep() time.Time {
	switch {
	case !s.tables.NeedsUpkeep():
		return time.Time{}
	case s.upkeepPause > 0:
		return s.upkeepAt
	default:
		return timeOf(atOnce)
	}
}

// Keys returns a page of the keys that have a record, of a kind of service. The store may be nil.
func Keys(ctx context.Context, records store.Store, names *post.Names, kind string, r table.Range) (keys []string, next string, err error) {
	stored, ok := names.Service(kind)
	switch {
	case !ok:
		return nil, "", fmt.Errorf("tactus: the server has no kind of service %q", kind)
	case records == nil:
		return nil, "", errors.New("tactus: a list of services needs a store: set tactus.Config.Store")
	}
	start := post.RecordName(post.ServiceRecord, post.Address{Kind: stored})
	page, err := r.Under(start)
	if err != nil {
		return nil, "", err
	}
	page.Limit++
	if keys, err = records.List(ctx, page); err != nil {
		return nil, "", fmt.Errorf("list the services of kind %q: %w", kind, err)
	}
	for i := range keys {
		keys[i] = keys[i][len(start):]
	}
	if len(keys) == page.Limit {
		keys = keys[:len(keys)-1]
		next = table.Cursor(keys[len(keys)-1])
	}
	return keys, next, nil
}

// Keys is the function of that name, on the service's own store.
func (s *Service) Keys(ctx context.Context, kind string, r table.Range) (keys []string, next string, err error) {
	s.MustBeOpen()
	return Keys(ctx, s.config.Store, s.Names(), kind, r)
}
