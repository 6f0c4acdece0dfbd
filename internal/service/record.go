package service

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/fault"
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
	spoiled bool
}

// Spoiled reports whether a save has failed. Nobody then knows what the store
// holds, and the service must be dropped and opened again.
func (s *Service) Spoiled() bool { return s.spoiled }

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
	if state := s.declared.State; err == nil && state != nil && saved.GetState() != nil {
		err = saved.GetState().UnmarshalTo(state)
	}
	if err != nil {
		return fmt.Errorf("its record cannot be read, and is left as it is: %w", err)
	}
	s.epoch, s.state, s.ledger = epoch, saved.GetState(), post.NewLedger(saved.GetLedger())
	s.active = !s.ledger.Empty()
	return nil
}

// transact runs a handler. If that succeeds, its changes to the state and its
// durable letters are saved together; if not, they are undone. Settle, which may
// be nil, is given the handler's error, and may change the ledger before the save.
func (s *Service) transact(handler func() error, settle func(error)) error {
	state := s.state
	err := fault.Try(func() error {
		if err := handler(); err != nil || s.declared.State == nil {
			return err
		}
		state = post.Pack(s.declared.State)
		return nil
	})
	sending := s.sending
	if s.sending = nil; err == nil {
		err = s.enqueue(sending)
	}
	if err != nil {
		state = s.state
		s.undo()
	}
	if settle != nil {
		settle(err)
	}
	if saveErr := s.save(state, false); saveErr != nil {
		return saveErr
	}
	return err
}

func (s *Service) undo() {
	if s.declared.State != nil {
		_ = proto.Unmarshal(s.state.GetValue(), s.declared.State) // it was read or written before
	}
}

func (s *Service) enqueue(letters []*post.Letter) error {
	if len(letters) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	if err := s.load(ctx); err != nil {
		return err
	}
	if len(letters) > s.ledger.Room() {
		return errors.New("too many durable messages are waiting for their receivers")
	}
	for _, l := range letters {
		s.ledger.Send(l)
	}
	return nil
}

// save writes the record if it has changed, or if forced.
func (s *Service) save(state *anypb.Any, force bool) error {
	if !force && !s.ledger.Unsaved() && bytes.Equal(state.GetValue(), s.state.GetValue()) {
		return nil
	}
	if s.config.Store != nil {
		ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
		defer cancel()
		data, err := seal.Encode(&storagepb.Service{State: state, Ledger: s.ledger.Proto()})
		if err == nil {
			err = s.config.Store.Save(ctx, s.recordName(), s.epoch, store.Record{Data: data, Active: !s.ledger.Empty()})
		}
		if err != nil {
			s.spoiled = true
			s.config.Counters.FailedSaves.Add(1)
			return fmt.Errorf("save: %w", err)
		}
	}
	s.state, s.active = state, !s.ledger.Empty()
	s.ledger.Saved(s.ledger.Version())
	return nil
}

// tidy deletes a record that holds nothing, and saves one that need no longer be started with the server.
func (s *Service) tidy() error {
	switch {
	case s.epoch == 0 || s.spoiled || !s.ledger.Empty():
		return nil
	case len(s.state.GetValue()) == 0:
		ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
		defer cancel()
		return s.config.Store.Delete(ctx, s.recordName(), s.epoch)
	default:
		return s.save(s.state, s.active)
	}
}
