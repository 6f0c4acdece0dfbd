package tactus_test

import (
	"context"
	"flag"
	"log"
	"log/slog"
	"os"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/store/anystore"
	"github.com/tactus-go/tactus/store/postgres"
	"github.com/tactus-go/tactus/store/sqlite"
)

func ExampleConfig_sqlite() {
	records, err := sqlite.Open("game.db") // package store/sqlite: one file, no cgo
	if err != nil {
		log.Fatal(err)
	}
	server := tactus.New(tactus.Config{Store: records})
	log.Println(server.Run(context.Background()))
}

func ExampleConfig_postgreSQL() {
	ctx := context.Background()
	records, err := postgres.Open(ctx, "postgres://game:password@db.example/game?sslmode=verify-full") // package store/postgres
	if err != nil {
		log.Fatal(err)
	}
	log.Println(tactus.New(tactus.Config{Store: records}).Run(ctx))
}

func ExampleConfig_behindAProxy() {
	config := tactus.Config{InsecurePlainHTTP: true, TrustedProxies: []string{"10.0.0.0/8", "fd00::/8"}}
	log.Println(tactus.New(config).Run(context.Background()))
}

func ExampleConfig_ParseFlags() {
	var config tactus.Config
	location := flag.String("store", "game.db", "a SQLite `file` or a postgres:// URL")
	if err := config.ParseFlags(flag.CommandLine, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
	slog.SetDefault(config.Log)
	records, err := anystore.Open(context.Background(), *location) // package store/anystore
	if err != nil {
		log.Fatal(err)
	}
	config.Store = records
	server := tactus.New(config)
	log.Println(server.Run(context.Background()))
}
