package store_test

import (
	"testing"

	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/store/storetest"
)

func TestMemoryConforms(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return store.NewMemory() })
}
