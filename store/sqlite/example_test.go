package sqlite_test

import (
	"context"
	"log"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/store/sqlite"
)

// Open creates the file if need be.
func ExampleOpen() {
	db, err := sqlite.Open("game.db")
	if err != nil {
		log.Fatal(err)
	}
	server := tactus.New(tactus.Config{Store: db}) // it closes the store when it stops
	if err := server.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
}
