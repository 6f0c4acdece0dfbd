package service_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// The tests' messages, by their parts here.
type (
	note    = testpb.Note
	command = testpb.Command
	alarm   = testpb.Alarm
	score   = testpb.Score
	item    = testpb.Item
)

var (
	room1 = world.Address{Kind: "room", Key: "1"}
	room2 = world.Address{Kind: "room", Key: "2"}
	desk  = world.Address{Kind: "desk", Key: "main"}
)

// rig is a server with a kind of service, "desk", and a kind of world, "room", of which two stand.
type rig struct {
	desk        func(*service.Service)
	deskConfig  service.Config
	room        func(*world.World)
	more        func(*tactus.Server)
	server      tactus.Config
	login       session.Authenticator
	allowPanics bool

	*tactustest.Server
	t     *testing.T
	store *faultyStore // nil unless the rig is saved
	mu    sync.Mutex
	trace []string
	jobs  []func(*world.World)
}

func (r *rig) saved() *rig {
	r.store = newFaultyStore()
	r.server.Store = r.store
	return r
}

func (r *rig) run(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	config := tactustest.Config{Setup: r.setup, Server: r.server, AllowPanics: r.allowPanics}
	tactustest.Run(t, config, func(t *testing.T, s *tactustest.Server) {
		r.Server, r.t = s, t
		test(t)
	})
}

func (r *rig) setup(s *tactus.Server) {
	s.OnLogin(r.login)
	if r.desk != nil {
		s.AddService("desk", r.desk, r.deskConfig)
	}
	s.AddWorld("room", func(w *world.World) world.Game {
		world.Receive(w, func(job *testpb.Move) error {
			r.mu.Lock()
			do := r.jobs[int(job.GetDx())]
			r.mu.Unlock()
			do(w)
			return nil
		})
		if r.room != nil {
			r.room(w)
		}
		return room{r, w}
	}, world.Config{Standing: 2, TickRate: 10, CheckpointInterval: time.Minute, EmptyTimeout: time.Hour})
	if r.more != nil {
		r.more(s)
	}
}

// room is a game that notes its end, if it is saved.
type room struct {
	rig *rig
	w   *world.World
}

func (room) Start() error         { return nil }
func (room) Update(time.Duration) {}

func (g room) Stop(final bool) {
	if final && g.rig.store != nil {
		g.rig.note("%s ended", g.w.Address().Kind)
	}
}

// in runs a function in a room's receiver.
func (r *rig) in(at world.Address, do func(*world.World)) {
	r.mu.Lock()
	r.jobs = append(r.jobs, do)
	job := &testpb.Move{Dx: float32(len(r.jobs) - 1)}
	r.mu.Unlock()
	r.send(at, job)
}

func (r *rig) send(to world.Address, m proto.Message) {
	r.Send(to, m)
	r.Advance(time.Millisecond)
}

func (r *rig) note(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.trace = append(r.trace, fmt.Sprintf(format, args...))
}

// expect checks what has been noted since the last call.
func (r *rig) expect(want ...string) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(r.trace, want) {
		r.t.Errorf("what happened: %q\nwant:          %q", r.trace, want)
	}
	r.trace = nil
}

func (r *rig) expectLog(parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(r.Log(), part) {
			r.t.Errorf("the log lacks %q", part)
		}
	}
}

func (r *rig) expectServices(want int) {
	r.t.Helper()
	if got := r.Stats().Services; got != want {
		r.t.Errorf("%d services are running, want %d", got, want)
	}
}

// expectNoRecords checks that the store holds only the standing worlds.
func (r *rig) expectNoRecords() {
	r.t.Helper()
	got := slices.DeleteFunc(r.store.names(), func(name string) bool { return name == "world/room/1" || name == "world/room/2" })
	if len(got) > 0 {
		r.t.Errorf("the store still holds %q", got)
	}
}

func (r *rig) connect(name string) *tactustest.Player {
	r.t.Helper()
	p, err := r.Connect(client.Config{Name: name})
	must(r.t, err)
	return p
}

func (r *rig) open(target session.Target) (at world.Address) {
	r.t.Helper()
	must(r.t, r.Await(func(ctx context.Context) (err error) {
		at, err = r.OpenWorld(ctx, target)
		return err
	}))
	return at
}

func (r *rig) restart() {
	r.t.Helper()
	must(r.t, r.Shutdown())
	r.Start()
}

func ask[Answer proto.Message](s *tactustest.Server, to world.Address, question proto.Message) (answer Answer, err error) {
	err = s.Await(func(ctx context.Context) error {
		answer, err = tactus.Ask[Answer](ctx, s.Server, to, question)
		return err
	})
	return answer, err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectRefusal(t *testing.T, err error, code session.Code, reason string) {
	t.Helper()
	if got, _ := errors.AsType[*session.Error](err); got == nil || got.Code != code || !strings.Contains(got.Reason, reason) {
		t.Errorf("got %#v, want the code %s and a reason with %q", err, code, reason)
	}
}

// byName is a Config.Key that takes the key from a command.
func byName(_ session.Identity, packet proto.Message) (string, error) {
	return packet.(*command).GetName(), nil
}
