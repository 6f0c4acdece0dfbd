package storetest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/tactus-go/tactus/store"
)

// A store may commit changes that arrive together as one. Each must still have an outcome of its own.
func changesAtOnceFailApart(s subject) {
	const records, sorts = 60, 6
	epochs, errs := make([]uint64, records), make([]error, records)
	for i := range epochs {
		epochs[i] = s.claim(fmt.Sprint(i), "")
		s.save(fmt.Sprint(i), epochs[i], store.Record{Data: []byte("old"), Put: []store.Row{{Key: "old"}}})
	}
	var wg sync.WaitGroup
	for i, epoch := range epochs {
		wg.Go(func() {
			ctx, cancel := context.WithCancel(s.Context())
			defer cancel()
			name := fmt.Sprint(i)
			record := store.Record{Data: []byte(name), Put: []store.Row{{Key: name}}, Drop: []string{"old"}}
			switch i % sorts {
			case 1:
				epoch = epochs[i-1]
			case 2:
				record.Drop = append(record.Drop, strings.Repeat("k", store.MaxKeySize+1))
			case 3:
				errs[i] = s.store.Delete(ctx, name, epoch)
				return
			case 4:
				_, _, errs[i] = s.store.Claim(ctx, name)
				return
			case 5:
				go cancel()
			}
			errs[i] = s.store.Save(ctx, name, epoch, record)
		})
	}
	wg.Wait()
	for i, err := range errs {
		name := fmt.Sprint(i)
		_, data, claimErr := s.store.Claim(s.Context(), name) // after which nothing can land
		rows, rowsErr := s.store.Rows(s.Context(), name, store.Range{})
		if err := errors.Join(claimErr, rowsErr); err != nil {
			s.Fatal(err)
		}
		holds := func(want string) bool { return string(data) == want && len(rows) == 1 && rows[0].Key == want }
		right := [sorts]bool{
			err == nil && holds(name),
			errors.Is(err, store.ErrFenced) && holds("old"),
			err != nil && holds("old"),
			err == nil && len(data)+len(rows) == 0,
			err == nil && holds("old"),
			holds(name) || err != nil && holds("old"),
		}
		if !right[i%sorts] {
			s.Errorf("the change to record %d returned %v, and left %q with the rows %q", i, err, data, rows)
		}
	}
}
