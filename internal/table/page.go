package table

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/tactus-go/tactus/store"
)

const defaultPage = 100

// Range selects a page of keys. See service.Range.
type Range struct {
	Prefix, From, To string
	After            string
	Limit            int
	Reverse          bool
}

// Under returns the range among the keys with a prefix. It has an end and a limit.
func (r Range) Under(prefix string) (store.Range, error) {
	keys := store.Prefix(prefix + r.Prefix)
	keys.From, keys.Reverse, keys.Limit = max(keys.From, prefix+r.From), r.Reverse, cmp.Or(r.Limit, defaultPage)
	if r.To != "" {
		keys.To = min(keys.To, prefix+r.To)
	}
	if r.After != "" {
		decoded, err := base64.RawURLEncoding.DecodeString(r.After)
		last, ok := strings.CutPrefix(string(decoded), cursorMark)
		switch {
		case err != nil || !ok:
			return keys, refuse("That is not where a page has ended")
		case r.Reverse:
			keys.To = min(keys.To, prefix+last)
		default:
			keys.From = max(keys.From, store.Only(prefix+last).To)
		}
	}
	keys.From = min(keys.From, keys.To)
	return keys, checkCount(keys.Limit)
}

func checkCount(count int) error {
	if count < 0 || count > MaxPage {
		return refuse("A page may have up to %d rows, and not %d", MaxPage, count)
	}
	return nil
}

// cursorMark keeps the cursor of an empty key from being empty.
const cursorMark = ">"

// Cursor returns the After of the page that follows a key.
func Cursor(key string) string { return base64.RawURLEncoding.EncodeToString([]byte(cursorMark + key)) }

// page returns rows of one space, with keys that lack its prefix.
func (s *Set) page(ctx context.Context, start string, r Range) (rows []store.Row, next string, err error) {
	keys, err := r.Under(start)
	if err != nil {
		return nil, "", err
	}
	keys.Limit++
	if rows, err = s.scan(ctx, keys); err != nil {
		return nil, "", fmt.Errorf("read a table: %w", err)
	}
	for i := range rows {
		rows[i].Key = rows[i].Key[len(start):]
	}
	if len(rows) == keys.Limit {
		rows = rows[:len(rows)-1]
		next = Cursor(rows[len(rows)-1].Key)
	}
	return rows, next, nil
}
