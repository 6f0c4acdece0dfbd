package upgrade

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/store"
)

// pageSize is how many names are listed at once.
const pageSize = 1000

// Selection is the records of a kind of world or service, in any letter case: all of them, or the one with a key.
type Selection struct{ Kind, Key string }

// each holds the store against servers, and visits the records. It returns the kind as the store spells it.
func (sel Selection) each(ctx context.Context, s store.Store, visit func(name string) error) (kind string, err error) {
	hold, err := s.Hold(ctx, rand.Text())
	if errors.Is(err, store.ErrHeld) {
		return "", fmt.Errorf("%w: stop every server first", err)
	}
	if err != nil {
		return "", err
	}
	defer hold.Release()
	owner, kind, err := sel.findKind(ctx, s)
	if err != nil {
		return "", err
	}
	page := recordsOf(owner, kind)
	if sel.Key != "" {
		page = store.Only(page.From + sel.Key)
	}
	page.Limit = pageSize
	names, err := s.List(ctx, page)
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("the store has no %s %s/%s", owner, kind, sel.Key)
	}
	for err == nil && len(names) > 0 {
		for _, name := range names {
			if err := visit(name); err != nil {
				return "", fmt.Errorf("record %s: %w", name, err)
			}
		}
		page.From = store.Only(names[len(names)-1]).To
		names, err = s.List(ctx, page)
	}
	return kind, err
}

func (sel Selection) findKind(ctx context.Context, s store.Store) (owner, kind string, err error) {
	wanted := strings.TrimSpace(sel.Kind)
	var all []string
	for _, candidate := range []string{post.WorldRecord, post.ServiceRecord} {
		kinds, err := kindsOf(ctx, s, candidate)
		if err != nil {
			return "", "", err
		}
		for _, name := range kinds {
			if name == wanted || kind == "" && strings.EqualFold(name, wanted) {
				owner, kind = candidate, name
			}
		}
		all = append(all, kinds...)
	}
	if kind == "" {
		return "", "", fmt.Errorf("the store has no record of the kind %q: its kinds are %q", wanted, all)
	}
	return owner, kind, nil
}

// recordsOf returns the names of a kind's records.
func recordsOf(owner, kind string) store.Range {
	return store.Prefix(post.RecordName(owner, post.Address{Kind: kind}))
}

// kindsOf returns the kinds of world or of service that have a record, with one short read for each.
func kindsOf(ctx context.Context, s store.Store, owner string) (kinds []string, err error) {
	rest := store.Prefix(owner + "/")
	rest.Limit = 1
	for {
		names, err := s.List(ctx, rest)
		if err != nil || len(names) == 0 {
			return kinds, err
		}
		_, address := post.ParseRecordName(names[0])
		kinds, rest.From = append(kinds, address.Kind), recordsOf(owner, address.Kind).To
	}
}
