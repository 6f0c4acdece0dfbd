package service

import (
	"context"
	"fmt"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/table"
	"github.com/tactus-go/tactus/store"
)

// Inspector reads what the services of a whole cluster have saved, and starts none. Kinds have their names in the store.
type Inspector struct {
	Store store.Store
	Names *post.Names
}

// Keys is the function of that name.
func (i Inspector) Keys(ctx context.Context, kind string, r table.Range) (keys []string, next string, err error) {
	return Keys(ctx, i.Store, i.Names, kind, r)
}

// Record returns nil for a service that has saved nothing.
func (i Inspector) Record(ctx context.Context, address post.Address) (*storagepb.Service, error) {
	_, data, err := i.Store.Read(ctx, post.RecordName(post.ServiceRecord, address))
	if err != nil || len(data) == 0 {
		return nil, err
	}
	record := new(storagepb.Service)
	if err := seal.Decode(data, record); err != nil {
		return nil, fmt.Errorf("its record cannot be read: %w", err)
	}
	return record, nil
}

// Rows returns a page of one of a record's tables.
func (i Inspector) Rows(ctx context.Context, address post.Address, t *storagepb.RowTable, r table.Range) (rows []table.Stored, next string, err error) {
	return table.Peek(ctx, i.Store, post.RecordName(post.ServiceRecord, address), t, r)
}
