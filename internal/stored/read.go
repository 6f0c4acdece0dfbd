package stored

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/store"
)

var errIncomplete = fmt.Errorf("%w: its head does not match its rows", store.ErrDamaged)

// head is a checkpoint or a service's record.
type head interface {
	proto.Message
	GetParts() *storagepb.Parts
	GetLedger() *storagepb.Ledger
}

// Claim claims a record, and returns its epoch and what [Whole] does. The head and the rows are of one save.
func Claim(ctx context.Context, s store.Store, name string) (uint64, []byte, []string, error) {
	for {
		epoch, data, err := s.Claim(ctx, name)
		if err != nil || decodeHead(name, data).GetParts() == nil {
			return epoch, data, nil, err
		}
		whole, keys, err := Whole(ctx, s, name, data)
		latest, _, readErr := s.Read(ctx, name)
		// After another's claim, the rows may be that one's. Whichever node has no title fails to claim again.
		if readErr != nil || latest == epoch {
			return epoch, whole, keys, cmp.Or(readErr, err)
		}
	}
}

// Whole takes the head of a record that nobody is saving. It returns the record as one sealed message
// without parts, and the keys that those have. Data that is no head comes back as it is, for its reader to refuse.
func Whole(ctx context.Context, s store.Store, name string, data []byte) (whole []byte, keys []string, err error) {
	h := decodeHead(name, data)
	if h.GetParts() == nil {
		return data, nil, nil
	}
	rows, err := s.Rows(ctx, name, store.Prefix(partRows))
	if err != nil {
		return nil, nil, err
	}
	if !counts(h, rows) {
		return nil, nil, errIncomplete
	}
	whole, err = join(h, rows)
	return whole, keysOf(rows), err
}

// Salvage is Whole for a record that is about to be replaced. If that is damaged, the keys are still those of all its parts.
func Salvage(ctx context.Context, s store.Store, name string, data []byte) (whole []byte, keys []string, err error) {
	if len(data) == 0 {
		return nil, nil, nil
	}
	rows, err := rowsDespiteDamage(ctx, s, name, store.Prefix(partRows))
	if h := decodeHead(name, data); h.GetParts() == nil {
		whole = data
	} else if counts(h, rows) {
		whole, _ = join(h, rows)
	}
	return whole, keysOf(rows), err
}

// rowsDespiteDamage returns a damaged row without its value.
func rowsDespiteDamage(ctx context.Context, s store.Store, name string, r store.Range) ([]store.Row, error) {
	rows, err := s.Rows(ctx, name, r)
	bad, found := errors.AsType[*store.DamagedRowError](err)
	if !found {
		return rows, err
	}
	before, beforeErr := rowsDespiteDamage(ctx, s, name, store.Range{From: r.From, To: bad.Key})
	after, afterErr := rowsDespiteDamage(ctx, s, name, store.Range{From: store.Only(bad.Key).To, To: r.To})
	return slices.Concat(before, []store.Row{{Key: bad.Key}}, after), errors.Join(beforeErr, afterErr)
}

func keysOf(rows []store.Row) (keys []string) {
	for _, row := range rows {
		keys = append(keys, row.Key)
	}
	return keys
}

// Read is Whole for a record that is not claimed. If its owner saves it meanwhile,
// the result is fit only to show which messages it has, and in which version.
func Read(ctx context.Context, s store.Store, name string) ([]byte, error) {
	_, data, err := s.Read(ctx, name)
	for err == nil {
		h := decodeHead(name, data)
		if h.GetParts() == nil {
			return data, nil
		}
		rows, rowsErr := s.Rows(ctx, name, store.Prefix(partRows))
		_, again, readErr := s.Read(ctx, name)
		switch err = errors.Join(rowsErr, readErr); {
		case err != nil:
		case bytes.Equal(again, data) && !counts(h, rows):
			return nil, errIncomplete
		case len(again) > 0 && versionOf(decodeHead(name, again)) == versionOf(h):
			return join(h, rows)
		}
		data = again
	}
	return nil, err
}

// decodeHead returns an empty head for data that is none.
func decodeHead(name string, data []byte) head {
	var h head = new(storagepb.Service)
	owner, _ := post.ParseRecordName(name)
	if owner == post.WorldRecord {
		h = new(storagepb.Checkpoint)
	}
	if owner != post.WorldRecord && owner != post.ServiceRecord || seal.Decode(data, h) != nil {
		proto.Reset(h)
	}
	return h
}

func versionOf(h head) uint32 {
	if c, isWorld := h.(*storagepb.Checkpoint); isWorld {
		return c.GetGameVersion()
	}
	s, _ := h.(*storagepb.Service)
	return s.GetVersion()
}

func counts(h head, rows []store.Row) bool {
	changes := int(h.GetParts().GetChanges())
	return len(rows) == changes+int(h.GetParts().GetEntries()) && (changes == 0 || rows[changes-1].Key == changesRow(changes-1))
}
