package server_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/admin"
	"github.com/tactus-go/tactus/internal/blueprint"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// adminPort returns the port's routes without its socket, for tests on virtual time.
func adminPort(s *tactus.Server) http.Handler { return admin.Handler(blueprint.Of(s).Admin) }

// askAdmin makes a request of the admin port, while time passes, and checks the answer's status.
func (s *stage) askAdmin(method, target string, status int) string {
	s.t.Helper()
	answer := httptest.NewRecorder()
	must(s.t, s.Await(func(ctx context.Context) error {
		adminPort(s.Server.Server).ServeHTTP(answer, httptest.NewRequestWithContext(ctx, method, "http://localhost"+target, nil))
		return nil
	}))
	if answer.Code != status {
		s.t.Fatalf("%s %s: status %d, want %d: %s", method, target, answer.Code, status, answer.Body)
	}
	return answer.Body.String()
}

type inspected struct {
	admin.Status
	Contents *struct {
		admin.Contents
		Page   []inspectedEntity
		Entity *inspectedEntity
	}
}

type inspectedEntity struct {
	ID    uint32
	Owner string
	State map[string]any
}

func (s *stage) inspect(query string) (w inspected) {
	s.t.Helper()
	// The outer Page and Entity must take the place of those that hold messages.
	body := strings.NewReplacer(`"page":`, `"Page":`, `"entity":`, `"Entity":`).Replace(s.askAdmin("GET", "/api/world?world=arena/1"+query, http.StatusOK))
	must(s.t, json.Unmarshal([]byte(body), &w))
	return w
}

func (s *stage) metric(series string) float64 {
	s.t.Helper()
	found := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(series) + ` (\S+)$`).FindStringSubmatch(s.askAdmin("GET", "/metrics", http.StatusOK))
	if found == nil {
		s.t.Fatalf("no metric %s", series)
	}
	value, err := strconv.ParseFloat(found[1], 64)
	must(s.t, err)
	return value
}

func TestTheAdminPortIsUpBeforeTheServerIsReadyAndClosesWithIt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := tactus.New(tactus.Config{Addr: "127.0.0.1:0", Admin: tactus.AdminConfig{Addr: " LocalHost:0 "}, Log: slog.New(slog.DiscardHandler)})
	s.AddWorld("arena", script{}.constructor(new(record)), oneStanding)
	s.OnInit(func(context.Context) error {
		answer := httptest.NewRecorder()
		adminPort(s).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "http://localhost/readyz", nil))
		expect(t, "readiness during an initializer", answer.Code, http.StatusServiceUnavailable)
		return nil
	})
	var address string
	s.OnReady(func(at tactus.Listening) {
		defer cancel()
		address = at.Admin
		answer, err := http.Get(address + "/readyz")
		must(t, err)
		defer answer.Body.Close()
		body, err := io.ReadAll(answer.Body)
		must(t, err)
		expect(t, "readiness", string(body), "ready\n")
	})
	must(t, s.Serve(ctx))
	expectText(t, address, "http://127.0.0.1:")
	if _, err := http.Get(address + "/readyz"); err == nil {
		t.Error("the admin port outlived its server")
	}
}

func TestAServerIsNotReadyOnceItShutsDown(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		s.askAdmin("GET", "/readyz", http.StatusOK)
		must(t, s.Shutdown())
		s.askAdmin("GET", "/readyz", http.StatusServiceUnavailable)
	})
}

func TestMetricsMeasureTicksHandlersAndLinksByKindAndDeclaredType(t *testing.T) {
	sc := script{
		world:  oneStanding,
		kit:    tactustest.Config{Link: tactustest.Link{Latency: 20 * time.Millisecond}},
		update: func(*game) { time.Sleep(3 * time.Millisecond) },
		note: func(*game, *world.Player, *testpb.Note) error {
			time.Sleep(30 * time.Millisecond)
			return nil
		},
	}
	play(t, sc, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		sendNotes(t, ann, 2)
		must(t, ann.Send(&testpb.Body{})) // which has no handler
		s.Advance(3 * time.Second)

		const arena, note = `{kind="arena"}`, `{kind="arena",packet="tactus.test.v1.Note"}`
		mean := func(name, labels string) float64 {
			return s.metric(name+"_seconds_sum"+labels) / s.metric(name+"_seconds_count"+labels)
		}
		expect(t, "connections", s.metric("tactus_connections"), 1)
		expect(t, "unknown packets", s.metric(`tactus_dropped_messages_total{reason="unknown_packet"}`), 1)
		expect(t, "notes", s.metric("tactus_handler_duration_seconds_count"+note), 2)
		expectBetween(t, "a note's time", mean("tactus_handler_duration", note), 0.0299, 0.0301)
		expectBetween(t, "a tick's time", mean("tactus_tick_duration", arena), 0.0029, 0.0031)
		expectBetween(t, "RTT", mean("tactus_rtt", arena), 0.025, 0.05)
		expectBetween(t, "the lateness that the notes caused", s.metric("tactus_tick_lateness_seconds_sum"+arena), 0.02, 0.2)
		for _, unbounded := range []string{ann.Identity().ID, "Ann", "arena/1", "v1.Body"} {
			if strings.Contains(s.askAdmin("GET", "/metrics", http.StatusOK), unbounded) {
				t.Errorf("the metrics mention %s", unbounded)
			}
		}
	})
}

func TestTheInspectorShowsEachPlayersOwnLossAndRTT(t *testing.T) {
	restless := func(g *game) {
		for p := range g.Players() {
			g.bodies.Of(p).Hp++
		}
	}
	play(t, script{world: oneStanding, update: restless}, func(t *testing.T, s *stage) {
		s.Join("arena", "Ann")
		s.Join("arena", "Bob").SetLink(tactustest.Link{Latency: 10 * time.Millisecond, Loss: 0.2})
		must(t, s.login(client.Config{Name: "Cy", Transport: client.WebSocket, NoLane: true}).Join(session.Target{Kind: "arena"}))
		s.Advance(10 * time.Second)

		players := s.inspect("").Contents.Players
		ann, bob, cy := players[0], players[1], players[2]
		expect(t, "Ann's loss", *ann.Loss, 0)
		expectBetween(t, "Bob's loss", *bob.Loss, 0.1, 0.3)
		expectBetween(t, "Bob's RTT", bob.RTTMs-ann.RTTMs, 10, 100)
		expect(t, "loss over WebSocket", cy.Loss, nil)
		lost := s.metric(`tactus_lost_snapshot_datagrams_total{kind="arena"}`) / s.metric(`tactus_snapshot_datagrams_total{kind="arena"}`)
		expectBetween(t, "the loss of both together", lost, 0.05, 0.15)
	})
}

func TestTheInspectorCountsBytesByFieldOnlyWhileSomebodyLooks(t *testing.T) {
	play(t, script{world: oneStanding}, func(t *testing.T, s *stage) {
		s.Join("arena", "Ann")
		g := s.game()
		crate := g.bodies.Get(g.bodies.Spawn(&testpb.Body{Name: "crate"}))
		g.script.update = func(g *game) { crate.X = float32(g.Tick() % 2000) }
		s.Advance(time.Second)
		expect(t, "bytes before the first look", s.inspect("").Contents.Bytes, 0)

		s.Advance(3 * time.Second)
		w := s.inspect("")
		for _, field := range w.Contents.Tables[0].Fields {
			var want uint64
			if field.Name == "x" { // 16 bits a tick
				want = 2 * uint64(math.Round(w.Contents.Seconds*60))
			}
			expect(t, "bytes of "+field.Name, field.Bytes, want)
		}
		expectBetween(t, "bytes a second, against the history's",
			float64(w.Contents.Bytes)/w.Contents.Seconds/float64(w.History[len(w.History)-1].Bytes), 0.9, 1.1)

		s.Advance(11 * time.Second)
		expect(t, "bytes after a time without looks", s.inspect("").Contents.Bytes, 0)
	})
}

func TestTheInspectorPagesEntitiesAndBearsThoseThatJSONCannotHold(t *testing.T) {
	play(t, script{world: oneStanding}, func(t *testing.T, s *stage) {
		s.Join("arena", "Ann")
		g := s.game()
		odd := g.bodies.Spawn(&testpb.Body{Name: "\xff", X: float32(math.NaN())})
		for i := range 30 {
			g.bodies.Spawn(&testpb.Body{X: float32(i), Y: 7})
		}
		c := s.inspect("&table=bodies&entity=" + strconv.Itoa(int(odd))).Contents
		expect(t, "entities, points and rows", [3]int{c.Tables[0].Count, len(c.Tables[0].Points), len(c.Page)}, [3]int{32, 31, 25})
		expect(t, "the first row's owner", c.Page[0].Owner, "Ann")
		expect(t, "the odd entity", [2]any{c.Entity.State["name"], c.Entity.State["x"]}, [2]any{"\ufffd", "NaN"})

		rest := s.inspect("&table=bodies&offset=25").Contents.Page
		expect(t, "the rest", len(rest), 7)
		expect(t, "the last row's x", rest[6].State["x"], 29.0)
	})
}

func TestAnOperatorsKickReachesThePlayerAndTheRecording(t *testing.T) {
	play(t, script{world: oneStanding, kit: tactustest.Config{CheckDeterminism: true}}, func(t *testing.T, s *stage) {
		ann, bob := s.Join("arena", "Ann"), s.Join("arena", "Bob")
		kick := "/api/kick?world=Arena/1&reason=Be+nice&player=" + url.QueryEscape(ann.Identity().ID)
		s.askAdmin("POST", kick, http.StatusOK)
		s.Advance(time.Second)
		expectCause(t, ann.Err(), session.Kicked, "Be nice")
		must(t, bob.Err())
		s.expectLogged("an operator kicked", "world=arena/1", ann.Identity().ID)
		s.askAdmin("POST", kick, http.StatusNotFound)
	})
}

// fickleStore takes a second over each save, and fails them when told to.
type fickleStore struct {
	store.Store
	failing atomic.Bool
}

func (f *fickleStore) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	if time.Sleep(time.Second); f.failing.Load() {
		return errors.New("the disk is full")
	}
	return f.Store.Save(ctx, name, epoch, record)
}

func TestAnOperatorsSaveAnswersOnceTheStoreHasThePresentState(t *testing.T) {
	disk := &fickleStore{Store: store.NewMemory()}
	sc := script{world: world.Config{Standing: 1, CheckpointInterval: time.Hour}, kit: tactustest.Config{Server: tactus.Config{Store: disk}}}
	play(t, sc, func(t *testing.T, s *stage) {
		disk.failing.Store(true)
		expectText(t, s.askAdmin("POST", "/api/save?world=arena/1", http.StatusServiceUnavailable), "the disk is full")
		disk.failing.Store(false)
		s.Advance(1500 * time.Millisecond) // the second attempt is being written

		crate := s.game().bodies.Spawn(&testpb.Body{Name: "crate"})
		s.askAdmin("POST", "/api/save?world=arena/1", http.StatusOK)
		s.Crash()
		s.Start()
		expect(t, "the entity after a crash", s.game().bodies.Get(crate).GetName(), "crate")
	})
}

func TestSavingAWorldWithoutAStoreIsRefused(t *testing.T) {
	play(t, script{world: oneStanding}, func(t *testing.T, s *stage) {
		expectText(t, s.askAdmin("POST", "/api/save?world=arena/1", http.StatusConflict), "no store")
	})
}

func TestAWorldThatHasEndedLeavesTheInspector(t *testing.T) {
	play(t, script{world: oneStanding}, func(t *testing.T, s *stage) {
		expect(t, "its key", s.inspect("").Key, "1")
		s.inTick(func(g *game) { g.End("Over") })
		s.Advance(time.Second)
		s.askAdmin("GET", "/api/world?world=arena/1", http.StatusNotFound)
	})
}
