package admin_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/internal/admin"
	"github.com/tactus-go/tactus/internal/stats"
)

const token = "0123456789abcdef"

// fake is a node, with a record of what was done to it.
type fake struct {
	admin.Config
	worlds []admin.World
	meters *admin.Meters
	done   []string
}

func newFake(token string) *fake {
	f := &fake{meters: admin.NewMeters()}
	f.Config = admin.Config{
		Token: token, Log: slog.New(slog.DiscardHandler), Counters: new(stats.Counters),
		Ready: func() bool { return true }, Source: func() admin.Source { return f },
	}
	f.add(admin.Status{Kind: "town", Key: "secret"})
	return f
}

func (f *fake) add(s admin.Status)       { f.worlds = append(f.worlds, &fakeWorld{f, s}) }
func (f *fake) Worlds() []admin.World    { return f.worlds }
func (f *fake) Meters() *admin.Meters    { return f.meters }
func (f *fake) Backlogs() map[string]int { return nil }

type fakeWorld struct {
	node   *fake
	status admin.Status
}

func (w *fakeWorld) Status(int) admin.Status    { return w.status }
func (w *fakeWorld) Save(context.Context) error { return admin.ErrUnsaved }

func (w *fakeWorld) Look(context.Context, admin.Query) (*admin.Contents, error) {
	return new(admin.Contents), nil
}

func (w *fakeWorld) Kick(_ context.Context, player, reason string) error {
	w.node.done = append(w.node.done, "kick "+player+": "+reason)
	return nil
}

// expect makes a request, with headers as pairs, and checks the status of its answer.
func (f *fake) expect(t *testing.T, status int, request string, headers ...string) *httptest.ResponseRecorder {
	t.Helper()
	method, target, _ := strings.Cut(request, " ")
	r := httptest.NewRequest(method, target, nil)
	r.Host = "127.0.0.1:4434"
	for pair := range slices.Chunk(headers, 2) {
		if r.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			r.Host = pair[1]
		}
	}
	answer := httptest.NewRecorder()
	if admin.Handler(f.Config).ServeHTTP(answer, r); answer.Code != status {
		t.Errorf("%s with %q: status %d, want %d: %.200s", request, headers, answer.Code, status, answer.Body)
	}
	return answer
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%.300q lacks %q", text, part)
		}
	}
}

const kick = "POST /api/kick?world=town/secret&player=ann"

var private = []string{
	"GET /metrics", "GET /debug/pprof/", "GET /debug/pprof/heap", "GET /api/server", "GET /api/nodes",
	"GET /api/world?world=town/secret", kick, "POST /api/save?world=town/secret", "POST /api/drain?node=a",
	"GET /api/parked", "GET /api/parked/message?id=A",
	"POST /api/parked/resend?id=A", "POST /api/parked/return?id=A", "POST /api/parked/discard?id=A",
}

func TestListenRefusesUnsafeAndMistakenSettings(t *testing.T) {
	for _, c := range []struct{ addr, token, want string }{
		{":0", "", "set Config.Admin.Token"},
		{"0.0.0.0:0", "", "set Config.Admin.Token"},
		{"[::]:0", "short", "at least 16"},
		{"localhost:0", " \n", "Token is blank"},
		{"localhost:0", "pass\nword", "printable ASCII"},
		{"localhost", "", "Config.Admin.Addr: invalid address"},
	} {
		port, err := admin.Listen(c.addr, newFake(c.token).Config)
		if err == nil {
			port.Close()
			t.Fatalf("%q was accepted with the token %q", c.addr, c.token)
		}
		expectText(t, err.Error(), c.want)
	}
}

func TestATokenGuardsAllButHealthReadinessAndThePage(t *testing.T) {
	f := newFake(token)
	for _, request := range private {
		f.expect(t, http.StatusUnauthorized, request)
		f.expect(t, http.StatusUnauthorized, request, "Authorization", "Bearer "+token[1:])
	}
	for _, request := range []string{"GET /healthz", "GET /readyz", "GET /", "GET /app.js", "GET /style.css", "GET /icon.svg"} {
		f.expect(t, http.StatusOK, request, "Host", "game.example")
	}
	if len(f.done) > 0 {
		t.Errorf("done without the token: %q", f.done)
	}
}

func TestWithoutATokenNothingPrivateIsServedThroughAProxy(t *testing.T) {
	f := newFake("")
	for _, request := range private {
		if answer := f.expect(t, http.StatusForbidden, request, "X-Forwarded-For", "198.51.100.1"); !strings.Contains(answer.Body.String(), "Admin.Token") {
			t.Errorf("%s gave no remedy: %s", request, answer.Body)
		}
	}
	f.expect(t, http.StatusOK, "GET /readyz", "Via", "1.1 balancer")
	newFake(token).expect(t, http.StatusOK, "GET /api/server", "Via", "1.1 proxy", "Authorization", "Bearer "+token)

	bare, answer := httptest.NewRequest(http.MethodGet, "http://127.0.0.1:4434/api/server", nil), httptest.NewRecorder()
	bare.ProtoMinor = 0
	admin.Handler(f.Config).ServeHTTP(answer, bare)
	if answer.Code != http.StatusForbidden {
		t.Errorf("a request as nginx passes it on got %d", answer.Code)
	}
}

func TestATokenWorksAsPeopleSaveAndSendIt(t *testing.T) {
	f := newFake("\ufeff" + token + "\r\n")
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.SetBasicAuth("anyone", token)
	for _, header := range []string{"Bearer " + token, "bearer  " + token + " ", r.Header.Get("Authorization")} {
		f.expect(t, http.StatusOK, "GET /api/server", "Authorization", header, "Host", "game.example")
	}
}

func TestOtherSitesCanNeitherActNorRead(t *testing.T) {
	f := newFake("")
	for _, headers := range [][]string{
		{"Sec-Fetch-Site", "cross-site"},
		{"Sec-Fetch-Site", "same-site"}, // another port of this machine
		{"Origin", "http://other.example"},
		{"Origin", "null"},
		{"Host", "rebound.example:4434", "Sec-Fetch-Site", "same-origin"},
		{"Host", "127.0.0.1.rebound.example"},
	} {
		for _, request := range private {
			f.expect(t, http.StatusForbidden, request, headers...)
		}
	}
	f.expect(t, http.StatusMethodNotAllowed, strings.Replace(kick, "POST", "GET", 1))
	if len(f.done) > 0 {
		t.Errorf("done for another site: %q", f.done)
	}

	page := f.expect(t, http.StatusOK, "GET /", "Sec-Fetch-Site", "cross-site")
	expectText(t, page.Header().Get("Content-Security-Policy"), "frame-ancestors 'none'", "script-src 'self'")
	f.expect(t, http.StatusOK, kick, "Host", "localhost:9000", "Origin", "http://localhost:9000")
	f.expect(t, http.StatusOK, kick, "Host", "[::1]:4434", "Sec-Fetch-Site", "same-origin")
	expectText(t, strings.Join(f.done, "\n"), "kick ann: Removed by an operator")
}

func TestHealthNamesAStuckWorldOnlyToThoseWithTheToken(t *testing.T) {
	f := newFake(token)
	f.add(admin.Status{Kind: "mission", Key: "hidden", Stuck: &admin.Stuck{In: "a tick", Seconds: 3}})
	if body := f.expect(t, http.StatusServiceUnavailable, "GET /healthz").Body.String(); body != "stuck worlds: 1\n" {
		t.Errorf("without the token: %q", body)
	}
	answer := f.expect(t, http.StatusServiceUnavailable, "GET /healthz", "Authorization", "Bearer "+token)
	expectText(t, answer.Body.String(), "mission/hidden: 3 s in a tick")
}

func TestHealthTellsOfAFailingStoreAndItsCauseOnlyToThoseWithTheToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake(token)
		f.Counters.StoreOutage.Store(&stats.Outage{Since: time.Now().Add(-time.Minute), Cause: "db.internal refuses"})
		if body := f.expect(t, http.StatusOK, "GET /healthz").Body.String(); body != "the store is failing, and has been for 60 s\n" {
			t.Errorf("without the token: %q", body)
		}
		expectText(t, f.expect(t, http.StatusOK, "GET /healthz", "Authorization", "Bearer "+token).Body.String(), "60 s", "db.internal refuses")

		f.add(admin.Status{Kind: "mission", Key: "1", Stuck: &admin.Stuck{In: "a tick", Seconds: 3}})
		expectText(t, f.expect(t, http.StatusServiceUnavailable, "GET /healthz").Body.String(), "stuck worlds: 1", "the store is failing")
	})
}

func TestAServerWithoutActorsIsHealthyAndEmpty(t *testing.T) {
	f := newFake("")
	f.Source = func() admin.Source { return nil }
	f.expect(t, http.StatusOK, "GET /healthz")
	expectText(t, f.expect(t, http.StatusOK, "GET /api/server").Body.String(), `"worlds":[]`)
	expectText(t, f.expect(t, http.StatusOK, "GET /metrics").Body.String(), "tactus_connections 0", "go_goroutines")
}

func TestMistakenParametersAreNamed(t *testing.T) {
	f := newFake("")
	for request, want := range map[string]string{
		"GET /api/world": "world=KIND/KEY",
		"GET /api/world?world=town/secret&offset=-1":         "offset",
		"GET /api/world?world=town/secret&entity=4294967296": "entity",
		"GET /api/world?world=%zz":                           "cannot be read",
		"POST /api/kick?world=town/secret":                   "player=ID",
		"GET /api/parked?limit=1001":                         "limit",
		"GET /api/parked/message?id=+":                       "id=ID",
		"POST /api/parked/return?id=A&anyway=perhaps":        "anyway",
		"GET /debug/pprof/profile?seconds=301":               "seconds",
		"GET /debug/pprof/heap?seconds=5":                    "-base",
	} {
		expectText(t, f.expect(t, http.StatusBadRequest, request).Body.String(), want)
	}
	f.expect(t, http.StatusNotFound, "GET /api/world?world=town/2")
}

func TestOfManyWorldsTheStuckAndTheBusiestAreListedAndAnyCanBeFound(t *testing.T) {
	f := newFake("")
	f.add(admin.Status{Kind: "room", Key: "0", Stuck: new(admin.Stuck)})
	for i := 1; i <= 200; i++ {
		f.add(admin.Status{Kind: "room", Key: strconv.Itoa(i), History: []admin.Second{{Ticks: 60, MeanMs: float32(i)}}})
	}
	listed := func(search string) (keys []string) {
		var answer struct{ Worlds []admin.Status }
		if err := json.Unmarshal(f.expect(t, http.StatusOK, "GET /api/server?search="+search).Body.Bytes(), &answer); err != nil {
			t.Fatal(err)
		}
		for _, w := range answer.Worlds {
			keys = append(keys, w.Key)
		}
		return keys
	}
	if keys := listed(""); len(keys) != 50 || keys[0] != "0" || keys[1] != "152" || keys[49] != "200" {
		t.Errorf("listed %q", keys)
	}
	if keys := listed("+ROOM/77"); !slices.Equal(keys, []string{"77"}) {
		t.Errorf("found %q", keys)
	}
}

func TestAClustersNodesAreListedAndDrained(t *testing.T) {
	f := newFake("")
	expectText(t, f.expect(t, http.StatusOK, "GET /api/nodes").Body.String(), "[]")
	f.expect(t, http.StatusConflict, "POST /api/drain?node=a")

	nodes := []admin.Node{{ID: "a", Self: true}, {ID: "b", Worlds: 3}}
	f.Nodes = func() []admin.Node { return nodes }
	f.Drain = func(_ context.Context, id string) error {
		if id == "a" {
			return errors.New("it is the last node")
		}
		nodes[1].Draining = true
		return nil
	}
	f.expect(t, http.StatusNotFound, "POST /api/drain?node=c")
	expectText(t, f.expect(t, http.StatusServiceUnavailable, "POST /api/drain?node=a").Body.String(), "the last node")
	f.expect(t, http.StatusOK, "POST /api/drain?node=b")
	expectText(t, f.expect(t, http.StatusOK, "GET /api/nodes").Body.String(), `"draining":true,"worlds":3`)
}

func TestProfilesAreServedHereAndNotOnTheDefaultMux(t *testing.T) {
	f := newFake("")
	expectText(t, f.expect(t, http.StatusOK, "GET /debug/pprof/").Body.String(), "/debug/pprof/heap")
	expectText(t, f.expect(t, http.StatusOK, "GET /debug/pprof/goroutine?debug=1").Body.String(), t.Name())
	f.expect(t, http.StatusNotFound, "GET /debug/pprof/nothing")
	const gzip = "\x1f\x8b"
	expectText(t, f.expect(t, http.StatusOK, "GET /debug/pprof/profile?seconds=1").Body.String(), gzip)
	if _, pattern := http.DefaultServeMux.Handler(httptest.NewRequest(http.MethodGet, "/debug/pprof/", nil)); pattern != "" {
		t.Errorf("the default mux has %q", pattern)
	}
}
