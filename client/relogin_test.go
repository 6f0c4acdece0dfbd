package client_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

// askForLogin returns the client's second hello.
func (g *guest) askForLogin() *wirepb.Hello {
	g.send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Relogin{Relogin: new(wirepb.Relogin)}}))
	return g.read().GetHello()
}

// restarts returns the script of a node that loses its first connection, and runs after for the rest.
func restarts(after func(*guest)) func(*guest) {
	var restarted atomic.Bool
	return func(g *guest) {
		if restarted.Swap(true) {
			after(g)
			return
		}
		g.welcome()
		g.close(session.Lost)
	}
}

func TestARefusedResumeGoesOnAsALoginOnItsConnection(t *testing.T) {
	inCluster(t, func(_ *testing.T, k *cluster) {
		k.node(nodeA, restarts(func(g *guest) {
			hello := g.askForLogin()
			k.note("%s, automatic: %t", hello.GetToken(), hello.GetAutomatic())
			g.welcome()
		}))
		c := k.dial(nodeA)
		c.SetToken("renewed")
		frames(c, time.Second, nil)
		k.expect(nodeA+": login []", "drop: lost", nodeA+": resume 0 []", "renewed, automatic: true", "back: false")
	})
}

func TestAMoveWhoseResumeIsRefusedIsADrop(t *testing.T) {
	inCluster(t, func(_ *testing.T, k *cluster) {
		k.node(nodeA, k.leadTo("http://"+nodeB, 0))
		k.node(nodeB, func(g *guest) {
			g.askForLogin()
			g.welcome()
		})
		frames(k.dial(nodeA), time.Second, nil)
		k.expect(nodeA+": login []", "answered: true", nodeB+": resume 1 [ticket]", "drop: lost", "back: false")
	})
}

func TestAServerMayNotAskForALoginTwice(t *testing.T) {
	inCluster(t, func(t *testing.T, k *cluster) {
		k.node(nodeA, restarts(func(g *guest) {
			g.askForLogin()
			g.askForLogin()
		}))
		wantCause(t, k.dial(nodeA).Run(t.Context(), nil), session.ProtocolError, "no resume was waiting")
	})
}

func TestABusyServerIsWaitedForUpToFourTimesAsLong(t *testing.T) {
	inCluster(t, func(t *testing.T, k *cluster) {
		k.config.ReconnectTimeout = 10 * time.Second
		k.node(nodeA, restarts(func(g *guest) { g.close(session.Busy) }))
		began := time.Now()
		wantCause(t, k.dial(nodeA).Run(t.Context(), nil), session.Lost, "")
		if took := time.Since(began); took < 37*time.Second || took > 41*time.Second {
			t.Errorf("it gave up after %v", took)
		}
	})
}
