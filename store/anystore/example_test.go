package anystore_test

import (
	"context"
	"log"
	"os"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/store/anystore"
)

// The setting may be the path of an SQLite file, or a PostgreSQL URL.
func ExampleOpen() {
	db, err := anystore.Open(context.Background(), os.Getenv("GAME_STORE"))
	if err != nil {
		log.Fatal(err)
	}
	server := tactus.New(tactus.Config{Store: db}) // it closes the store when it stops
	if err := server.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
}
