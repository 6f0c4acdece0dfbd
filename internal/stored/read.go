package stored

import (
	"bytes"
	"context"
	"errors"
	"fmt"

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

// Whole takes the head of a record that the caller has claimed. It returns the record as one sealed message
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
	for _, row := range rows {
		keys = append(keys, row.Key)
	}
	if !counts(h, rows) {
		return nil, keys, errIncomplete
	}
	whole, err = join(h, rows)
	return whole, keys, err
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
