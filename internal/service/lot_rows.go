package service

import (
	"context"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/store"
)

// Each parked message has two rows in the lot's record, so that a list reads no body. The message's id ends their keys.
const parkedRow, bodyRow = "parked/", "body/"

var lotRecord = post.RecordName(post.ServiceRecord, post.Lot)

// ListParked returns the parked messages whose ids follow one, up to a limit unless that is zero.
func ListParked(ctx context.Context, s store.Store, after string, limit int) ([]*post.Parked, error) {
	page := store.Prefix(parkedRow)
	page.From, page.Limit = parkedRow+after+"\x00", limit
	return readParked(ctx, s, page)
}

// FindParked returns a parked message without its body.
func FindParked(ctx context.Context, s store.Store, id string) (*post.Parked, error) {
	found, err := readParked(ctx, s, store.Only(parkedRow+id))
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, notParked(id)
	}
	return found[0], nil
}

func readParked(ctx context.Context, s store.Store, keys store.Range) ([]*post.Parked, error) {
	rows, err := s.Rows(ctx, lotRecord, keys)
	if err != nil {
		return nil, fmt.Errorf("read the parked messages: %w", err)
	}
	all := make([]*post.Parked, len(rows))
	for i, row := range rows {
		all[i] = new(post.Parked)
		if err := proto.Unmarshal(row.Value, all[i]); err != nil {
			all[i] = &post.Parked{Id: strings.TrimPrefix(row.Key, parkedRow), Cause: "its row in the store is damaged: " + err.Error()}
		}
	}
	return all, nil
}

// ParkedBody returns a parked message itself.
func ParkedBody(ctx context.Context, s store.Store, p *post.Parked) (*anypb.Any, error) {
	rows, err := s.Rows(ctx, lotRecord, store.Only(bodyRow+p.GetId()))
	if err != nil {
		return nil, fmt.Errorf("read parked message %s: %w", p.GetId(), err)
	}
	if len(rows) == 0 {
		return nil, notParked(p.GetId())
	}
	return &anypb.Any{TypeUrl: post.TypeURL(protoreflect.FullName(p.GetType())), Value: rows[0].Value}, nil
}
