package upgrade

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/shape"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/stored"
	"github.com/tactus-go/tactus/store"
)

// Undo puts back what migrations have replaced.
type Undo struct {
	Selection
	Version uint32 // the newest that a record may be left with
	Force   bool
}

// Run takes each record of a newer version back, or says why it does not. It
// reports how many durable messages the record has sent or taken in between.
func (u Undo) Run(ctx context.Context, s store.Store, report func(address post.Address, dealings uint64, refusal error)) error {
	all := u.Key == ""
	kind, err := u.each(ctx, s, func(name string) error {
		dealings, newer, err := u.undo(ctx, s, name)
		if _, refused := errors.AsType[refusal](err); err != nil && !refused && !errors.Is(err, store.ErrDamaged) {
			return err
		}
		if newer || err != nil {
			_, address := post.ParseRecordName(name)
			report(address, dealings, err)
		}
		all = all && err == nil
		return nil
	})
	if err != nil || !all {
		return err
	}
	// The mended build may give the same version another shape.
	return editCatalog(ctx, s, func(catalog *storagepb.Catalog) {
		catalog.Entries = slices.DeleteFunc(catalog.Entries, func(e *entry) bool { return e.GetKind() == kind && e.GetSample().GetVersion() > u.Version })
	})
}

// refusal concerns one record, which is left as it is.
type refusal struct{ error }

func (u Undo) undo(ctx context.Context, s store.Store, name string) (dealings uint64, newer bool, err error) {
	data, err := stored.Read(ctx, s, name)
	if err != nil || len(data) == 0 {
		return 0, false, err
	}
	current, err := decodeRecord(name, data)
	if err != nil || current.version() <= u.Version {
		return 0, false, err
	}
	kept, err := s.Rows(ctx, name, store.Prefix(shape.ReplacedRows))
	if err != nil {
		return 0, true, err
	}
	later := sort.Search(len(kept), func(i int) bool { return kept[i].Key > shape.ReplacedRow(u.Version) })
	if later == 0 {
		return 0, true, refusal{fmt.Errorf("it keeps nothing from version %d or before: it was made later, or that has been forgotten", u.Version)}
	}
	old, err := decodeRecord(name, kept[later-1].Value)
	if err != nil {
		return 0, true, err
	}
	dealings = current.GetDealings() - old.GetDealings()
	ledger, err := carryOver(current.GetLedger(), old.GetLedger())
	if err == nil && dealings > 0 && !u.Force {
		err = refusal{fmt.Errorf("it has sent or taken durable messages since its migration (%d), and their other ends would not be undone: "+
			"force it, and settle those yourself", dealings)}
	}
	if err != nil {
		return dealings, true, err
	}
	old.takeRows(current)
	old.adopt(ledger, current.GetDealings())
	return dealings, true, replace(ctx, s, name, data, old, kept[later-1:])
}

// carryOver returns the current ledger, so that no message is sent or taken again, with its messages as they were before the migration.
func carryOver(current, old *storagepb.Ledger) (*storagepb.Ledger, error) {
	before := map[string]*post.Letter{}
	for _, l := range old.GetOutbox() {
		before[l.GetId()] = l
	}
	ledger := proto.CloneOf(current)
	for _, l := range ledger.GetOutbox() {
		was := before[l.GetId()]
		if was == nil { // the next migration would take it for an old one, and convert it
			return nil, refusal{errors.New("a durable message that it has sent since its migration is still on its way: " +
				"run the newer build until that has arrived or is parked")}
		}
		l.Body = was.GetBody()
		if l.GetTarget() != nil {
			l.Target.Params = was.GetTarget().GetParams()
		}
	}
	return ledger, nil
}

// Forget drops what migrations have replaced, and returns how many records had any.
func Forget(ctx context.Context, s store.Store, selection Selection) (count int, err error) {
	_, err = selection.each(ctx, s, func(name string) error {
		kept, err := s.Rows(ctx, name, store.Prefix(shape.ReplacedRows))
		if err != nil || len(kept) == 0 {
			return err
		}
		data, err := stored.Read(ctx, s, name)
		if err != nil {
			return err
		}
		r, err := decodeRecord(name, data)
		if err != nil {
			return err
		}
		r.forget()
		count++
		return replace(ctx, s, name, data, r, kept)
	})
	return count, err
}

// replace saves a record in place of the one that was read.
func replace(ctx context.Context, s store.Store, name string, read []byte, r record, drop []store.Row) error {
	var keys []string
	for _, row := range drop {
		keys = append(keys, row.Key)
	}
	data, err := seal.Encode(r.message())
	if err != nil {
		return err
	}
	epoch, head, err := s.Claim(ctx, name)
	if err != nil {
		return err
	}
	whole, parts, err := stored.Whole(ctx, s, name, head)
	switch {
	case err != nil:
		return err
	case !slices.Equal(whole, read):
		return errors.New("a server has saved it meanwhile: stop them all first")
	case r.isEmpty():
		return s.Delete(ctx, name, epoch)
	default:
		return s.Save(ctx, name, epoch, store.Record{Data: data, Active: r.isActive(), Due: r.due(), Drop: append(keys, parts...)})
	}
}
