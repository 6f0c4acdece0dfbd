package saving_test

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/stored"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/store/anystore"
	"github.com/tactus-go/tactus/world"
)

var kills = flag.Int("kills", 3, "how often to kill the server on each engine")

const (
	childVariable = "TACTUS_TEST_MARKET"
	// Each town starts with so many purses of one gold each.
	towns, purses = 3, 40
)

func TestMain(m *testing.M) {
	if location := os.Getenv(childVariable); location != "" {
		fmt.Fprintln(os.Stderr, runMarket(location))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// runMarket is the child process. At each tick its towns pay a purse to a wallet, which pays every third gold's worth back.
func runMarket(location string) error {
	records, err := anystore.Open(context.Background(), location)
	if err != nil {
		return err
	}
	s := tactus.New(tactus.Config{Addr: "127.0.0.1:0", Store: records, Log: slog.New(slog.DiscardHandler)})
	s.AddWorld("town", newTown, world.Config{Standing: towns, TickRate: 100})
	s.AddService("wallet", func(s *service.Service) {
		held := service.NewState[*gold](s)
		service.Receive(s, func(_ context.Context, g *gold) error {
			if held.Weight += g.GetWeight(); held.GetWeight() >= 3 {
				s.SendDurable(s.Sender(), held)
				held.Weight = 0
			}
			return nil
		})
	}, service.Config{})
	s.OnReady(func(tactus.Listening) { fmt.Println("ready") })
	return s.Serve(context.Background())
}

func newTown(w *world.World) world.Game {
	held := world.NewTable(w, "purses", world.TableConfig[*gold]{})
	spawn := func(n int64) {
		for range n {
			held.Spawn(&gold{Weight: 1})
		}
	}
	world.Receive(w, func(g *gold) error {
		spawn(g.GetWeight())
		return nil
	})
	return game{start: func() { spawn(purses) }, UpdateFunc: func(time.Duration) {
		for id, purse := range held.All() {
			w.SendDurable(wallet(w.Rand().Uint32N(5)), purse)
			held.Despawn(id)
			break
		}
	}}
}

func TestKill9LeavesEveryHeadWithItsRowsAndAllTheGold(t *testing.T) {
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			location, random, travelled := locate(t, engine), rand.New(rand.NewPCG(1, 2)), 0
			for kill := 0; kill < *kills || travelled == 0; kill++ {
				child := exec.CommandContext(t.Context(), os.Args[0])
				child.Env, child.Stderr = append(os.Environ(), childVariable+"="+location), os.Stderr
				output, err := child.StdoutPipe()
				must(t, err)
				must(t, child.Start())
				_, err = bufio.NewReader(output).ReadString('\n')
				must(t, err)
				time.Sleep(time.Duration(random.Int64N(int64(300 * time.Millisecond))))
				must(t, child.Process.Kill())
				_ = child.Wait() // it was killed
				travelled += audit(t, open(t, location))
			}
			t.Logf("%d payments were on their way at a kill", travelled)
		})
	}
}

// audit checks that the gold in a store adds up, and returns how many payments are on their way.
func audit(t *testing.T, s store.Store) int {
	defer s.Close()
	await(func() bool { // the database may have yet to notice the death
		hold, err := s.Hold(t.Context(), "audit")
		if err == nil {
			hold.Release()
		}
		return err == nil
	})
	names, err := s.List(t.Context(), store.Range{})
	must(t, err)
	var total, minted int64
	add := func(encoded []byte) {
		g := new(gold)
		must(t, proto.Unmarshal(encoded, g))
		total += g.GetWeight()
	}
	ledger := new(storagepb.Ledger) // of them all
	for _, name := range names {
		_, data, err := s.Claim(t.Context(), name) // which waits for a commit that is under way
		must(t, err)
		data, _, err = stored.Whole(t.Context(), s, name, data)
		must(t, err)
		town, account := new(storagepb.Checkpoint), new(storagepb.Service)
		switch owner, _ := post.ParseRecordName(name); {
		case len(data) > 0 && owner == post.WorldRecord:
			must(t, seal.Decode(data, town))
			for _, e := range town.GetTables()[0].GetEntities() {
				add(e.GetState())
			}
			minted += purses
		case len(data) > 0 && owner == post.ServiceRecord:
			must(t, seal.Decode(data, account))
			add(account.GetState().GetValue())
		}
		proto.Merge(ledger, town.GetLedger())
		proto.Merge(ledger, account.GetLedger())
	}
	taken := map[string]bool{}
	for _, receipt := range ledger.GetReceipts() {
		taken[receipt.GetId()] = receipt.GetRefusal() == nil
	}
	for _, l := range ledger.GetOutbox() {
		if !taken[l.GetId()] {
			add(l.GetBody().GetValue())
		}
	}
	if total != minted {
		t.Fatalf("the store has %d gold, and %d was minted", total, minted)
	}
	return len(ledger.GetOutbox())
}
