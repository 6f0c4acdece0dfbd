package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/tactus-go/tactus/cmd/demo/localdb"
)

const (
	nodeCount = 3
	// rollPause lets a person see each step of a rolling restart.
	rollPause   = time.Second
	clusterHelp = `Type a command, and Enter:
  roll      restart each node in turn, as a deploy does
  stop N    shut node N down: its worlds move to the others
  kill N    crash it: its worlds are restored when its lease has run out
  start N   start it again
  nodes     show what runs where
  quit      end it all, as Ctrl+C does`
)

// localCluster is the demo's nodes on this machine.
type localCluster []*localNode

func runCluster(args []string) error {
	flags := newFlags("cluster")
	port := flags.Int("port", 4433, "the first of six ports, for each node's page and inspector; 0 picks any")
	if err := parse(flags, args); err != nil {
		return err
	}
	if highest := 1<<16 - 2*nodeCount; *port < 0 || *port > highest {
		return fmt.Errorf("-port is %d, and must be from 0 to %d", *port, highest)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once, and the rest follow it
	if err := hostCluster(ctx, *port); ctx.Err() == nil {
		return err
	}
	return nil
}

func hostCluster(ctx context.Context, port int) (err error) {
	fmt.Println("Starting PostgreSQL and etcd. The first time, building etcd takes a minute or two.")
	postgres, err := localdb.Postgres(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, postgres.Close()) }()
	etcd, err := localdb.Etcd(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, etcd.Close()) }()

	var nodes localCluster
	defer func() { nodes.stop() }()
	for i := range nodeCount {
		nodes = append(nodes, newLocalNode(i, port, etcd.URL, postgres.URL))
		if err := nodes[i].start(ctx); err != nil {
			return err
		}
	}
	fmt.Printf("\nOpen any node's page. For company: go run ./cmd/demo bots -addr %s\n%s\n", nodes[0].addr, clusterHelp)
	nodes.obey(ctx, os.Stdin)
	return nil
}

// obey runs commands until one is quit, or ctx ends. The end of the input ends nothing.
func (c localCluster) obey(ctx context.Context, input io.Reader) {
	lines := make(chan string)
	go func() {
		for scanner := bufio.NewScanner(input); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	for {
		c.show(ctx)
		select {
		case <-ctx.Done():
			return
		case line := <-lines:
			command, number, _ := strings.Cut(strings.ToLower(strings.TrimSpace(line)), " ")
			if command == "quit" {
				return
			}
			if err := c.do(ctx, command, strings.TrimSpace(number)); ctx.Err() != nil {
				return
			} else if err != nil {
				fmt.Println(err)
			}
		}
	}
}

func (c localCluster) do(ctx context.Context, command, number string) error {
	i, _ := strconv.Atoi(number)
	switch {
	case command == "" || command == "nodes":
		return nil
	case command == "roll":
		return c.roll(ctx)
	case command != "stop" && command != "kill" && command != "start":
		return fmt.Errorf("there is no command %q\n%s", command, clusterHelp)
	case i < 1 || i > len(c):
		return fmt.Errorf("%s needs a node's number, from 1 to %d", command, len(c))
	case command == "start":
		return c[i-1].start(ctx)
	case !c[i-1].running():
		return fmt.Errorf("%s is not running", c[i-1].name)
	case command == "stop":
		c[i-1].stop()
	default:
		c[i-1].kill()
	}
	return nil
}

func (c localCluster) roll(ctx context.Context) error {
	for _, n := range c {
		n.stop()
		if err := n.start(ctx); err != nil {
			return err
		}
		select {
		case <-time.After(rollPause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// show prints a line for each node.
func (c localCluster) show(ctx context.Context) {
	var table strings.Builder
	for _, n := range c {
		fmt.Fprintf(&table, "%s   page http://%s   inspector http://%s   %s\n", n.name, n.addr, n.admin, n.load(ctx))
	}
	fmt.Printf("\n%s\n", &table)
}

func (c localCluster) stop() {
	var all sync.WaitGroup
	for _, n := range c {
		all.Go(n.stop)
	}
	all.Wait()
}
