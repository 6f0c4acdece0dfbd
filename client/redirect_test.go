package client_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// oneNote is a first snapshot for notesView.
func oneNote(text byte) []byte { return []byte{byte(wire.KindChanges), 1, 0, 0, 1<<4 | 4, 1, 1, text} }

func TestAMoveIsNoDropAndTheTablesStayFull(t *testing.T) {
	for _, transport := range []client.Transport{client.QUIC, client.WebTransport, client.WebSocket} {
		inCluster(t, func(t *testing.T, k *cluster) {
			k.config.Transport, k.config.ReconnectTimeout = transport, -1
			left := make(chan time.Time, 1)
			k.node(nodeA, func(g *guest) {
				g.welcome()
				g.send(notesView(60), oneNote('a'))
				g.read() // the request, which is left to the next node
				left <- time.Now()
				g.redirect(nodeB)
			})
			k.node(nodeB, func(g *guest) { g.redirect(nodeC) })
			k.node(nodeC, func(g *guest) {
				if gap := time.Since(<-left); gap > 120*time.Millisecond {
					t.Errorf("over %s, two hops with round trips of 10 ms took %v", transport, gap)
				}
				g.welcome()
				g.send(notesView(60))
				g.send(wire.Reply(g.read().GetFlush().GetRequest(), wire.Result{}))
				time.Sleep(50 * time.Millisecond)
				g.send(oneNote('c'))
			})
			c := k.dial(nodeA)
			notes := client.NewTable[*testpb.Note](c, "notes")
			frames(c, 100*time.Millisecond, nil)
			c.OnJoin(func(client.World) { k.note("join") })
			flushed := make(chan error)
			go func() { flushed <- c.Flush(t.Context()) }()
			frames(c, time.Second, func() {
				if notes.Len() != 1 || !c.Connected() {
					t.Fatalf("over %s: %d notes, connected: %t", transport, notes.Len(), c.Connected())
				}
			})
			must(t, <-flushed)
			k.note("%s", notes.First().GetText())
			k.expect(nodeA+": login []", nodeB+": resume 1 [ticket]", nodeC+": resume 1 [ticket]", "join", "c")
		})
	}
}

func TestAMoveThatFailsIsADrop(t *testing.T) {
	for _, move := range []func(*guest){
		func(g *guest) { g.redirect(deadNode) },
		func(g *guest) { g.close(session.Moved) },
	} {
		inCluster(t, func(_ *testing.T, k *cluster) {
			k.node(nodeA, func(g *guest) {
				if g.welcome(); g.hello.GetResume() == nil {
					move(g)
				}
			})
			frames(k.dial(nodeA), 1200*time.Millisecond, nil)
			k.expect(nodeA+": login []", "drop: lost", nodeA+": resume 0 []", "back: true")
		})
	}
}

func TestAPlayerIsBackWithinTenSecondsOfAKill(t *testing.T) {
	inCluster(t, func(t *testing.T, k *cluster) {
		leaseEnd := time.Now().Add(6 * time.Second)
		kill := k.node(nodeA, func(g *guest) { g.welcome("not an address", "https://"+deadNode, "https://"+nodeB) })
		k.node(nodeB, func(g *guest) {
			switch {
			case time.Now().Before(leaseEnd):
				g.redirect(nodeA)
			case g.hello.GetResume() != nil:
				g.askForLogin()
				g.welcome()
			default:
				g.welcome()
			}
		})
		c := k.dial(nodeA)
		kill()
		resumed := true
		c.OnReconnect(func(r bool) { resumed = r })
		if frames(c, 9500*time.Millisecond, nil); resumed || !c.Connected() {
			t.Errorf("the client is not back: %q", k.diary)
		}
	})
}

func TestConnectOutlastsWhatMayPass(t *testing.T) {
	for name, first := range map[string]func(*guest){
		"a redirect to a dead node": func(g *guest) { g.redirect(deadNode) },
		"a loop of redirects":       func(g *guest) { g.redirect(nodeA) },
		"busy":                      func(g *guest) { g.close(session.Busy) },
	} {
		inCluster(t, func(t *testing.T, k *cluster) {
			mended := time.Now().Add(3 * time.Second)
			k.node(nodeA, func(g *guest) {
				if time.Now().Before(mended) {
					first(g)
				} else {
					g.welcome()
				}
			})
			if k.dial(nodeA); len(k.diary) > 50 {
				t.Errorf("%s: %d hellos in 3 s", name, len(k.diary))
			}
		})
	}
}

func TestConnectGivesUpWithTheCause(t *testing.T) {
	inCluster(t, func(t *testing.T, k *cluster) {
		k.node(nodeA, func(g *guest) { g.redirect(deadNode) })
		k.node(nodeB, func(g *guest) { g.close(session.Busy) })
		k.node(nodeC, func(g *guest) { g.close(session.Shutdown) })
		for addr, want := range map[string]string{nodeA: deadNode, nodeB: "It is busy", nodeC: "It is shutdown", nodeC + ", x": `" x": it has no port`} {
			began := time.Now()
			if _, err := client.Connect(t.Context(), addr, k.config); !strings.Contains(fmt.Sprint(err), want) || time.Since(began) > 18*time.Second {
				t.Errorf("%s: got %v after %v, want %q", addr, err, time.Since(began), want)
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		if _, err := client.Connect(ctx, nodeB, k.config); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		_, err := client.Connect(t.Context(), deadNode, k.config)
		if cause, _ := errors.AsType[*session.Error](err); cause == nil || cause.Code != session.Unreachable || cause.Reason != err.Error() {
			t.Errorf("got %#v, want the code unreachable", err)
		}
	})
}

func TestABadTicketIsLeftOutAndNamedIfNothingElseWorks(t *testing.T) {
	inCluster(t, func(t *testing.T, k *cluster) {
		k.config.ReconnectTimeout = 2 * time.Second
		var broken atomic.Bool
		k.node(nodeA, func(g *guest) { g.redirect(nodeB) })
		k.node(nodeB, func(g *guest) {
			switch {
			case g.hello.GetTicket() != nil:
				g.close(session.BadTicket)
			case broken.Swap(true):
				g.redirect(nodeA)
			default:
				g.welcome()
				g.read()
				g.close(session.Lost)
			}
		})
		c := k.dial(nodeA)
		k.expect(nodeA+": login []", nodeB+": login [ticket]", nodeB+": login []")
		wantCause(t, c.Flush(t.Context()), session.BadTicket, "It is bad_ticket")
	})
}

func TestLaterAddressesAreTriedOnlyIfTheFirstDoesNotServe(t *testing.T) {
	inCluster(t, func(t *testing.T, k *cluster) {
		k.node(nodeA, welcomes)
		k.node(nodeB, welcomes)
		k.node(nodeC, func(g *guest) { g.close(session.Shutdown) })
		began := time.Now()
		k.dial(nodeA + "," + nodeB)
		k.dial(deadNode + " , " + nodeC + ", " + nodeB + ",")
		k.expect(nodeA+": login []", nodeC+": login []", nodeB+": login []")
		if took := time.Since(began); took > 1200*time.Millisecond {
			t.Errorf("it took %v", took)
		}
	})
}

func TestShutdownEndsASessionThoughOtherNodesAreKnown(t *testing.T) {
	inCluster(t, func(t *testing.T, k *cluster) {
		k.node(nodeA, func(g *guest) {
			g.welcome(nodeB)
			g.close(session.Shutdown)
		})
		k.node(nodeB, welcomes)
		wantCause(t, k.dial(nodeA).Run(t.Context(), nil), session.Shutdown, "")
	})
}

func TestAnAddressWorksHoweverItIsTyped(t *testing.T) {
	inCluster(t, func(_ *testing.T, k *cluster) {
		k.node(nodeA, welcomes)
		k.node("[::1]:4002", welcomes)
		for _, k.config.Transport = range []client.Transport{client.QUIC, client.WebSocket} {
			for _, addr := range []string{"localhost:4001", ":4001", "4001", "[::1]:4002", "\ufeff HTTP://LocalHost:4001/play?a=b\r\n", "wss://[::1]:4002/"} {
				k.dial(addr)
			}
		}
	})
}
