package store_test

import (
	"context"
	"fmt"

	"github.com/tactus-go/tactus/store"
)

// Only a record's latest claimant can save it.
func Example() {
	ctx, s := context.Background(), store.NewMemory()
	first, _, _ := s.Claim(ctx, "town")
	second, _, _ := s.Claim(ctx, "town")
	fmt.Println(s.Save(ctx, "town", first, store.Record{Data: []byte("late")}))
	fmt.Println(s.Save(ctx, "town", second, store.Record{Data: []byte("current")}))
	// Output:
	// store: the record has a newer owner
	// <nil>
}
