package postgres_test

import (
	"context"
	"log"
	"os"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/store/postgres"
)

// The nodes of a cluster all open the same database.
func ExampleOpen() {
	db, err := postgres.Open(context.Background(), os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	server := tactus.New(tactus.Config{Store: db}) // it closes the store when it stops
	if err := server.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
}
