package cluster_test

import (
	"context"
	"flag"
	"log"
	"os"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/cluster"
	"github.com/tactus-go/tactus/store/anystore"
)

// The same program is a server by itself, or with -etcd and a shared -store one node of many.
func Example() {
	var config tactus.Config
	location := flag.String("store", "game.db", "a SQLite `file` or a postgres:// URL")
	nodes := cluster.AddFlags(flag.CommandLine)
	err := config.ParseFlags(flag.CommandLine, os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	if config.Cluster, err = nodes(); err != nil {
		log.Fatal(err)
	}
	if config.Store, err = anystore.Open(context.Background(), *location); err != nil {
		log.Fatal(err)
	}

	server := tactus.New(config)
	// Add the game's worlds and services here, as for one server.
	if err := server.Run(context.Background()); err != nil { // on SIGTERM, its worlds move to other nodes
		log.Fatal(err)
	}
}
