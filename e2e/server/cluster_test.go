package server_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/mesh/meshtest"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/world"
)

// runNodes gives a test a function that starts a node with an arena. The cluster's other tests are in e2e/nodes.
func runNodes(t *testing.T, records store.Store, arena script, test func(t *testing.T, start func() (*tactus.Server, string))) {
	synctest.Test(t, func(t *testing.T) {
		network, registry := netsim.New(1), meshtest.New(1, meshtest.Faults{Delay: time.Millisecond})
		ctx, stop := context.WithCancel(t.Context())
		defer func() {
			stop()
			time.Sleep(time.Minute) // the servers stop, and their last timers fire
			registry.Close()
			network.Close()
		}()
		test(t, func() (*tactus.Server, string) {
			udp, tcp, err := network.Listen("127.0.0.1:0")
			must(t, err)
			node := registry.NewNode()
			s := tactus.New(tactus.Config{UDP: udp, TCP: tcp, Cluster: node, Store: records, Log: slog.New(slog.NewTextHandler(t.Output(), nil))})
			s.AddWorld("arena", arena.constructor(new(record)), world.Config{Standing: 1, TickRate: 10})
			go func() { expect(t, "the server's error", s.Serve(ctx), nil) }()
			time.Sleep(time.Second)
			return s, node.ID()
		})
	})
}

func callAdmin(s *tactus.Server, method, path string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	adminPort(s).ServeHTTP(answer, httptest.NewRequest(method, "http://127.0.0.1"+path, nil))
	return answer
}

func TestTheAdminPortDrainsAnyNodeWhichIsThenNotReady(t *testing.T) {
	runNodes(t, nil, script{}, func(t *testing.T, start func() (*tactus.Server, string)) {
		ready := func(s *tactus.Server) bool { return callAdmin(s, http.MethodGet, "/readyz").Code == http.StatusOK }

		a, aID := start()
		expectText(t, callAdmin(a, http.MethodPost, "/api/drain?node="+aID).Body.String(), "no other node")
		expect(t, "whether a node that could not be drained is ready", ready(a), true)

		b, _ := start()
		expect(t, "the status of a drain", callAdmin(b, http.MethodPost, "/api/drain?node="+aID).Code, http.StatusOK)
		expect(t, "the nodes' worlds", [2]int{len(a.Worlds()), len(b.Worlds())}, [2]int{0, 1})
		expect(t, "whether they are ready", [2]bool{ready(a), ready(b)}, [2]bool{false, true})
		expectText(t, callAdmin(a, http.MethodGet, "/api/nodes").Body.String(), `"draining":true,"worlds":0`, `"draining":false,"worlds":1`)
	})
}

func TestANodeThatDoesNotCountParkedMessagesListsAndDiscardsThem(t *testing.T) {
	astray := script{start: func(g *game) { g.SendDurable(world.Address{Kind: "arena", Key: "gone"}, lamp) }}
	runNodes(t, store.NewMemory(), astray, func(t *testing.T, start func() (*tactus.Server, string)) {
		a, _ := start()
		time.Sleep(time.Minute)
		b, _ := start()
		time.Sleep(time.Minute)
		if b.Stats().Parked > 0 {
			a, b = b, a
		}
		expect(t, "the nodes' counts", [2]int{a.Stats().Parked, b.Stats().Parked}, [2]int{1, 0})

		var page struct{ Messages []listedMessage }
		must(t, json.Unmarshal(callAdmin(b, http.MethodGet, "/api/parked").Body.Bytes(), &page))
		expect(t, "messages listed", len(page.Messages), 1)
		expect(t, "the status", callAdmin(b, http.MethodPost, "/api/parked/discard?id="+page.Messages[0].ID).Code, http.StatusOK)
		expectText(t, callAdmin(a, http.MethodGet, "/api/parked").Body.String(), `"messages":[]`)
	})
}
