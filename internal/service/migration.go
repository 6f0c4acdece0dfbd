package service

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/shape"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/store"
)

// heritage is what a service passes on to the builds that will load it.
type heritage struct {
	book     shape.Book
	dealings uint64      // before it was loaded
	migrated bool        // its record keeps what a migration replaced
	replaced []store.Row // for the next save to keep
}

// Saved is a record of an older version, on its way through a migration.
type Saved struct {
	record *storagepb.Service
	reader *shape.Reader
}

// Version returns the version that saved the record.
func (s *Saved) Version() uint32 { return s.record.GetVersion() }

// Convert replaces every stored message of one type with one of another.
func (s *Saved) Convert(c shape.Conversion) error { return s.reader.Convert(slotsOf(s.record), c) }

func slotsOf(r *storagepb.Service) []shape.Slot {
	return append(shape.Outbox(r.GetLedger()), shape.State(r.GetState()))
}

// encode seals the service's record.
func (s *Service) encode(state *anypb.Any) ([]byte, error) {
	r := &storagepb.Service{
		State: state, Ledger: s.ledger.Proto(),
		Version: s.config.Kind.Version, Dealings: s.dealings + s.ledger.Dealings(), Migrated: s.migrated,
	}
	r.Shapes = s.book.Shapes(slotsOf(r))
	return seal.Encode(r)
}

// decode brings a stored record to the kind's version, and fills the state from it.
func (s *Service) decode(data []byte) (*storagepb.Service, error) {
	r, err := s.unseal(data)
	if err != nil {
		return nil, err
	}
	s.dealings, s.migrated = r.GetDealings(), r.GetMigrated()
	if version := r.GetVersion(); version != s.config.Kind.Version {
		s.migrated, s.replaced = true, []store.Row{{Key: shape.ReplacedRow(version), Value: data}}
	}
	return r, s.upgrade(r, shape.ByValue)
}

// unseal takes an empty state for none, of whatever type, and a record that holds nothing for one of this version.
func (s *Service) unseal(data []byte) (*storagepb.Service, error) {
	r := new(storagepb.Service)
	if len(data) > 0 {
		if err := seal.Decode(data, r); err != nil {
			return nil, err
		}
	}
	if len(r.GetState().GetValue()) == 0 {
		r.State = nil
	}
	if r.GetState() == nil && len(r.GetLedger().GetOutbox()) == 0 && !r.GetMigrated() {
		r.Version = s.config.Kind.Version
	}
	return r, nil
}

func (s *Service) upgrade(r *storagepb.Service, strictness shape.Strictness) error {
	reader := shape.NewReader(&s.book, r.GetShapes(), strictness)
	if version := s.config.Kind.Version; r.GetVersion() != version {
		if err := shape.Migrate(&Saved{r, reader}, version, s.declared.Migrate); err != nil {
			return err
		}
	}
	if err := reader.Check(slotsOf(r)); err != nil {
		return err
	}
	return s.fill(r.GetState())
}

func (s *Service) fill(saved *anypb.Any) error {
	state := s.declared.State
	if state == nil {
		return nil
	}
	if proto.Reset(state); saved == nil {
		return nil
	}
	err := saved.UnmarshalTo(state)
	if err != nil && !saved.MessageIs(state) {
		return fmt.Errorf("%w: raise Config.Version, and in OnMigrate call service.Renamed or service.Convert", err)
	}
	return err
}

// Describe returns the kind's entry for the store's catalog.
func (s *Service) Describe() *storagepb.Catalog_Entry {
	kind := s.config.Kind
	if s.declared.State == nil {
		return &storagepb.Catalog_Entry{Kind: kind.Name}
	}
	state := s.declared.State.ProtoReflect().Descriptor()
	return &storagepb.Catalog_Entry{Kind: kind.Name, Fingerprint: shape.Fingerprint(state), Sample: &storagepb.Service{
		Version: kind.Version, State: &anypb.Any{TypeUrl: post.TypeURL(state.FullName())}, Shapes: []*storagepb.Shape{shape.Of(state)},
	}}
}

// Vet returns why the kind could not read a stored record. The service has only been declared, and is never opened.
func (s *Service) Vet(key string, data []byte, strictness shape.Strictness) error {
	r, err := s.unseal(data)
	if err != nil {
		return err
	}
	return s.vet(key, r, strictness)
}

// VetSample is Vet for a sample in the catalog.
func (s *Service) VetSample(sample *storagepb.Service, strictness shape.Strictness) error {
	return s.vet("", proto.CloneOf(sample), strictness)
}

func (s *Service) vet(key string, r *storagepb.Service, strictness shape.Strictness) error {
	config, reader := s.config, shape.NewReader(&s.book, r.GetShapes(), strictness)
	trial, err := reader.Vet(slotsOf(r), r.GetVersion(), config.Kind.Version, s.declared.Migrate != nil)
	switch {
	case trial:
		config.Key = key
		fresh, err := New(config)
		if err != nil {
			return err
		}
		return fresh.upgrade(r, strictness)
	case err == nil && r.GetVersion() == config.Kind.Version:
		return s.fill(r.GetState())
	default:
		return err
	}
}
