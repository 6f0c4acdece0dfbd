package server_test

import (
	"context"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/journal"
	"github.com/tactus-go/tactus/internal/stored"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// tappedNetwork notes the HTTP requests that a client writes.
type tappedNetwork struct {
	client.Network
	written *record
}

func (n tappedNetwork) DialTCP(ctx context.Context, addr string) (net.Conn, error) {
	conn, err := n.Network.DialTCP(ctx, addr)
	return tappedConn{conn, n.written}, err
}

type tappedConn struct {
	net.Conn
	written *record
}

func (c tappedConn) Write(p []byte) (int, error) {
	c.written.add("%s", p)
	return c.Conn.Write(p)
}

func journalsIn(t *testing.T, dir string) string {
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*"+journal.Extension))
	must(t, err)
	var all []byte
	for _, path := range paths {
		r, err := journal.Open(path)
		must(t, err)
		for i := range r.Len() {
			block, err := r.Read(i)
			must(t, err)
			all = append(all, block.Data...)
		}
		must(t, r.Close())
	}
	return string(all)
}

func checkpointsIn(t *testing.T, s store.Store) string {
	names, err := s.Active(t.Context())
	must(t, err)
	var all []byte
	for _, name := range names {
		data, err := stored.Read(t.Context(), s, name)
		must(t, err)
		all = append(all, data...)
	}
	return string(all)
}

func TestNoTokenOrKeyReachesALogAURLAJournalOrACheckpoint(t *testing.T) {
	dir, kit := t.TempDir(), withJWT(t)
	kit.Server.Store = store.NewMemory()
	sc := script{kit: kit, world: world.Config{Record: world.RecordConfig{Dir: dir}}, join: func(g *game, p *world.Player) error {
		g.Log().Info("joined", "player", p.ID())
		return nil
	}}
	play(t, sc, func(t *testing.T, s *stage) {
		token, written := annsToken(t, jwtSecret, time.Hour), new(record)
		must(t, s.Await(func(ctx context.Context) error {
			c, err := client.Connect(ctx, "http://"+tactustest.Addr, client.Config{
				Token: token, GuestKey: annsKey, Transport: client.WebSocket, Network: tappedNetwork{s.Network(linkUp), written},
			})
			if err != nil {
				return err
			}
			t.Cleanup(c.Close)
			return c.Join(ctx, session.Target{Kind: "arena"})
		}))
		again := s.greet(&wirepb.Hello{Token: token, GuestKey: annsKey})
		resumed := s.resume(again.welcome)
		must(t, resumed.cause)
		must(t, s.Shutdown())

		for place, text := range map[string][2]string{ // what it holds, and what shows that the right thing was read
			"the log":         {s.Log(), "account-7"},
			"the request":     {strings.Join(written.seen("GET"), ""), "/tactus/"},
			"the journals":    {journalsIn(t, dir), "account-7"},
			"the checkpoints": {checkpointsIn(t, kit.Server.Store), "account-7"},
		} {
			expectText(t, text[0], text[1])
			for _, secret := range append(strings.Split(token, "."), annsKey, again.welcome.GetResumeToken(), resumed.welcome.GetResumeToken()) {
				expect(t, place+" holds "+secret, strings.Contains(text[0], secret), false)
			}
		}
	})
}
