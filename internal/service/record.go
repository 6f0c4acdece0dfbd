package service

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/store"
)

const storeTimeout = 10 * time.Second

// record is what a service keeps in the store. Its state and its ledger are one
// record, so a durable letter's effect and its receipt are saved together.
type record struct {
	epoch   uint64     // zero until claimed
	state   *anypb.Any // as last saved
	ledger  *post.Ledger
	active  bool           // as last saved
	sending []*post.Letter // durable letters of the running handler
	unread  bool           // it may hold durable letters, and has not been loaded
	spoiled bool
}

// Spoiled reports whether a save has failed. Nobody then knows what the store
// holds, and the service must be dropped and opened again.
func (s *Service) Spoiled() bool { return s.spoiled }

// Owes reports whether a service that is being dropped must be opened again, to
// see its durable letters through or to put its record right.
func (s *Service) Owes() bool { return s.unread || s.spoiled || !s.ledger.Empty() }

// Flush sends the durable letters that are due, and reports whether any are still on their way.
func (s *Service) Flush(now time.Time) bool {
	s.ledger.Flush(now, s.config.Host.Post)
	return !s.ledger.Empty()
}

func (s *Service) recordName() string { return post.RecordName(post.ServiceRecord, s.Address()) }

// load claims and reads the record, once. Without a store, the ledger is kept in memory.
func (s *Service) load(ctx context.Context) error {
	if s.epoch != 0 || s.config.Store == nil {
		return nil
	}
	epoch, data, err := s.config.Store.Claim(ctx, s.recordName())
	saved := new(storagepb.Service)
	if err == nil && len(data) > 0 {
		err = seal.Decode(data, saved)
	}
	if state := s.declared.State; err == nil && state != nil {
		if proto.Reset(state); saved.GetState() != nil {
			err = saved.GetState().UnmarshalTo(state)
		}
	}
	if err != nil {
		return fmt.Errorf("its record cannot be read, and is left as it is: %w", err)
	}
	s.epoch, s.state, s.ledger = epoch, saved.GetState(), post.NewLedger(saved.GetLedger())
	s.active, s.unread = !s.ledger.Empty(), false
	return nil
}

// save writes the record if it has changed, or if forced.
func (s *Service) save(state *anypb.Any, force bool) error {
	if !force && !s.ledger.Unsaved() && bytes.Equal(state.GetValue(), s.state.GetValue()) {
		return nil
	}
	if s.config.Store != nil {
		err := s.write(func(ctx context.Context) error {
			data, err := seal.Encode(&storagepb.Service{State: state, Ledger: s.ledger.Proto()})
			if err != nil {
				return err
			}
			return s.config.Store.Save(ctx, s.recordName(), s.epoch, store.Record{Data: data, Active: !s.ledger.Empty()})
		})
		if err != nil {
			return err
		}
	}
	s.state, s.active = state, !s.ledger.Empty()
	s.ledger.Saved(s.ledger.Version())
	return nil
}

// tidy sends the last letters. Then it deletes a record that holds nothing, or
// saves one that need no longer be started with the server.
func (s *Service) tidy() {
	var err error
	switch {
	case s.Flush(time.Now()) || s.epoch == 0 || s.spoiled:
	case len(s.state.GetValue()) == 0:
		err = s.write(func(ctx context.Context) error { return s.config.Store.Delete(ctx, s.recordName(), s.epoch) })
	default:
		err = s.save(s.state, s.active)
	}
	if err != nil {
		s.reporter.Report(time.Now(), slog.LevelError, "a service could not tidy its record, and will try again", "", err)
	}
}

// write makes a change to the store, which goes on even if the handler's time is up.
func (s *Service) write(change func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	if err := change(ctx); err != nil {
		s.spoiled = true
		s.config.Counters.FailedSaves.Add(1)
		return fmt.Errorf("write to the store: %w", err)
	}
	return nil
}
