package tactus_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/mesh/meshtest"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/world"
)

// The cluster's other tests are in internal/mesh.
func TestTheAdminPortDrainsAnyNodeWhichIsThenNotReady(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network, registry := netsim.New(1), meshtest.New(1, meshtest.Faults{Delay: time.Millisecond})
		ctx, stop := context.WithCancel(t.Context())
		defer func() {
			stop()
			time.Sleep(time.Minute) // the servers stop, and their last timers fire
			registry.Close()
			network.Close()
		}()
		start := func() (*tactus.Server, string) {
			udp, tcp, err := network.Listen("127.0.0.1:0")
			must(t, err)
			node := registry.NewNode()
			s := tactus.New(tactus.Config{UDP: udp, TCP: tcp, Cluster: node, Log: slog.New(slog.NewTextHandler(t.Output(), nil))})
			s.AddWorld("arena", script{}.constructor(new(record)), world.Config{Standing: 1, TickRate: 10})
			go func() { expect(t, "the server's error", s.Serve(ctx), nil) }()
			time.Sleep(time.Second)
			return s, node.ID()
		}
		call := func(s *tactus.Server, method, path string) *httptest.ResponseRecorder {
			answer := httptest.NewRecorder()
			tactus.AdminHandler(s).ServeHTTP(answer, httptest.NewRequestWithContext(ctx, method, "http://127.0.0.1"+path, nil))
			return answer
		}
		ready := func(s *tactus.Server) bool { return call(s, http.MethodGet, "/readyz").Code == http.StatusOK }

		a, aID := start()
		expectText(t, call(a, http.MethodPost, "/api/drain?node="+aID).Body.String(), "no other node")
		expect(t, "whether a node that could not be drained is ready", ready(a), true)

		b, _ := start()
		expect(t, "the status of a drain", call(b, http.MethodPost, "/api/drain?node="+aID).Code, http.StatusOK)
		expect(t, "the nodes' worlds", [2]int{len(a.Worlds()), len(b.Worlds())}, [2]int{0, 1})
		expect(t, "whether they are ready", [2]bool{ready(a), ready(b)}, [2]bool{false, true})
		expectText(t, call(a, http.MethodGet, "/api/nodes").Body.String(), `"draining":true,"worlds":0`, `"draining":false,"worlds":1`)
	})
}
