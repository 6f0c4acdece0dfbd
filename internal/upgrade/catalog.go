package upgrade

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/shape"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/store"
)

const catalogRecord = "tactus/catalog"

type entry = storagepb.Catalog_Entry

// decodeCatalog takes a damaged catalog for an empty one. That delays a refusal, since each record is checked when it is loaded.
func decodeCatalog(data []byte) *storagepb.Catalog {
	catalog := new(storagepb.Catalog)
	if seal.Decode(data, catalog) != nil {
		catalog.Reset()
	}
	return catalog
}

// entries returns the build's own.
func (b Build) entries() (entries []*entry) {
	for _, world := range b.Worlds {
		entries = append(entries, world.Describe())
	}
	for _, service := range b.Services {
		entries = append(entries, service.Describe())
	}
	return entries
}

// strictnessFor lets a kind come back to a schema that it has had, although a field has been widened
// since. So a deploy can be rolled back, and an old node can restart in the middle of one.
func (b Build) strictnessFor(catalog *storagepb.Catalog) map[string]shape.Strictness {
	strictness := map[string]shape.Strictness{}
	for _, own := range b.entries() {
		isOwn := func(e *entry) bool { return e.GetKind() == own.GetKind() && e.GetFingerprint() == own.GetFingerprint() }
		if slices.ContainsFunc(catalog.GetEntries(), isOwn) {
			strictness[own.GetKind()] = shape.ByValue
		}
	}
	return strictness
}

// misreads returns the misfit, if any, in the records that an entry stands for.
func (b Build) misreads(e *entry, strictness map[string]shape.Strictness) error {
	service := b.Services[e.GetKind()]
	if service == nil || e.GetSample() == nil {
		return nil
	}
	if err := service.VetSample(e.GetSample(), strictness[e.GetKind()]); isMisfit(err) {
		return err
	}
	return nil
}

// Register adds a build that has passed its Check to the catalog. It comes before the build's first save.
func (b Build) Register(ctx context.Context, s Store) error {
	register := func(catalog *storagepb.Catalog) {
		// Check would have refused the build, had any record been in a shape that it misreads.
		strictness := b.strictnessFor(catalog)
		catalog.Entries = slices.DeleteFunc(catalog.Entries, func(e *entry) bool { return b.misreads(e, strictness) != nil })
		for _, own := range b.entries() {
			if !slices.ContainsFunc(catalog.Entries, func(e *entry) bool { return proto.Equal(e, own) }) {
				catalog.Entries = append(catalog.Entries, own)
			}
		}
	}
	if err := s.Persist(ctx, func(ctx context.Context) error { return editCatalog(ctx, s, register) }); err != nil {
		return fmt.Errorf("save the shapes of this build's messages: %w", err)
	}
	return nil
}

// editCatalog writes only a change. It starts over if another node was at the catalog too.
func editCatalog(ctx context.Context, s store.Store, edit func(*storagepb.Catalog)) error {
	edited := func(data []byte) (catalog *storagepb.Catalog, changed bool) {
		catalog = decodeCatalog(data)
		edit(catalog)
		return catalog, !proto.Equal(catalog, decodeCatalog(data))
	}
	_, data, err := s.Read(ctx, catalogRecord)
	if errors.Is(err, store.ErrDamaged) { // it can be neither claimed nor deleted
		return nil
	}
	if _, changed := edited(data); err != nil || !changed {
		return err
	}
	for {
		epoch, data, err := s.Claim(ctx, catalogRecord)
		if err != nil {
			return err
		}
		catalog, _ := edited(data)
		if data, err = seal.Encode(catalog); err == nil {
			err = s.Save(ctx, catalogRecord, epoch, store.Record{Data: data})
		}
		if !errors.Is(err, store.ErrFenced) {
			return err
		}
	}
}
