package upgrade_test

import (
	"path/filepath"
	"testing"

	"github.com/tactus-go/tactus/cmd/demo/localdb/localdbtest"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/store/anystore"
	"github.com/tactus-go/tactus/world"
)

// copyTo returns a disk with the same heads, in a database.
func (d *disk) copyTo(t *testing.T, location string) *disk {
	t.Helper()
	database, err := anystore.Open(t.Context(), location)
	must(t, err)
	t.Cleanup(func() { must(t, database.Close()) })
	names, err := d.List(t.Context(), store.Range{})
	must(t, err)
	for _, name := range names {
		_, data, err := d.Read(t.Context(), name)
		must(t, err)
		epoch, _, err := database.Claim(t.Context(), name)
		must(t, err)
		must(t, database.Save(t.Context(), name, epoch, store.Record{Data: data}))
	}
	return &disk{Store: database}
}

func TestABuildIsRefusedOnEachEngine(t *testing.T) {
	for name, locate := range map[string]func(*testing.T) string{
		"SQLite":     func(t *testing.T) string { return filepath.Join(t.TempDir(), "game.db") },
		"PostgreSQL": func(t *testing.T) string { return localdbtest.Postgres(t).URL },
	} {
		t.Run(name, func(t *testing.T) {
			d := crowded(t)
			d.give(t, realms[*whole](standing), &whole{Points: 5}, realm)
			d.rename(t, wholeName, fractionName)
			d = d.copyTo(t, locate(t))
			d.expectRefused(t, wallets[*fraction]("wallet", service.Config{}), `the services of kind "wallet"`, misread)
			d.expectRefused(t, realms[*fraction](world.Config{}), "world realm/1", misread)
		})
	}
}
