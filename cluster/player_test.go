//go:build unix

package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
)

// player walks about a room, sends a numbered note in every frame, and keeps a tally of what comes back.
type player struct {
	t      testing.TB
	client *client.Client
	key    string // its room's

	mu     sync.Mutex // held during a frame
	bodies *client.Table[*testpb.Everything]
	still  bool
	tally  tally
}

type tally struct {
	sent, echoed, beat uint32
	tick, rewound      uint64
	// breaks lists what only a crash may cause.
	breaks []string
}

func (t *tally) broke(format string, args ...any) {
	t.breaks = append(t.breaks, fmt.Sprintf(format, args...))
}

// play seats a new player in the room with a name, which it opens if need be. It plays until the test ends.
func (b *testbed) play(room string, transport client.Transport, nodes ...*node) *player {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.t.Context(), patience)
	defer cancel()
	var c *client.Client
	until(b.t, "a player has logged in", func() bool { // on a starved machine, a handshake can time out
		var err error
		c, err = client.Connect(ctx, strings.Join(addrsOf(nodes...), ","), client.Config{Name: fmt.Sprint("player", serial.Add(1)), Transport: transport})
		if err != nil {
			b.t.Log(err)
		}
		return err == nil
	})
	p := &player{t: b.t, client: c, bodies: client.NewTable[*testpb.Everything](c, "bodies")}
	p.listen()
	must(b.t, c.Join(ctx, session.Target{Kind: roomKind, Labels: map[string]string{"name": room}}))
	until(b.t, "the player sees its room", func() bool {
		must(b.t, c.Update())
		w, in := c.World()
		p.key = w.Key
		return in
	})
	b.roomNames[p.key] = room

	var playing sync.WaitGroup
	playing.Go(func() {
		for frames := time.Tick(time.Second / tickRate); b.t.Context().Err() == nil && p.frame(); {
			<-frames
		}
	})
	b.t.Cleanup(func() {
		playing.Wait()
		c.Close()
	})
	return p
}

func (p *player) listen() {
	t := &p.tally
	client.Handle(p.client, func(echo *testpb.Note) {
		if echo.GetNumber() != t.echoed+1 || echo.GetText() != strconv.Itoa(int(echo.GetNumber())) {
			t.broke("after the echo of note %d came that of %d, which the room counts as %s", t.echoed, echo.GetNumber(), echo.GetText())
		}
		t.echoed = echo.GetNumber()
	})
	client.Handle(p.client, func(beat *testpb.Score) {
		if t.beat != 0 && beat.GetPoints() != t.beat+1 {
			t.broke("beat %d came after %d", beat.GetPoints(), t.beat)
		}
		t.beat = beat.GetPoints()
	})
	p.client.OnReconnect(func(resumed bool) {
		if !resumed {
			t.broke("its session was lost")
		}
	})
	p.client.OnLeave(func(cause *session.Error) { t.broke("it left its room: %v", cause) })
}

func (p *player) frame() (playing bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	t := &p.tally
	if !p.still && p.client.Send(&testpb.Note{Number: t.sent + 1}) == nil {
		t.sent++
		_ = p.client.SendInput(&testpb.Move{Dx: 1}) // it may be between two nodes
	}
	if err := p.client.Update(); err != nil {
		if cause, _ := errors.AsType[*session.Error](err); cause == nil || cause.Code != session.Closed {
			p.t.Errorf("a player was lost: %v", err)
		}
		return false
	}
	if tick := p.client.Stats().Tick; tick > 0 {
		t.tick, t.rewound = tick, max(t.rewound, t.tick-min(t.tick, tick))
	}
	return true
}

func (p *player) seen() tally {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.tally
}

// command returns the room's books and the places of its bodies. It must not be called while the room's node is dead.
func (p *player) command(text string) (books, places map[string]int64) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), patience)
	defer cancel()
	answer, err := client.Request[*structpb.Struct](ctx, p.client, &testpb.Command{Name: text})
	must(p.t, err)
	numbers := func(field string) map[string]int64 {
		found := map[string]int64{}
		for name, value := range answer.GetFields()[field].GetStructValue().GetFields() {
			found[name] = int64(value.GetNumberValue())
		}
		return found
	}
	return numbers("books"), numbers("places")
}

func (p *player) books() map[string]int64 {
	p.t.Helper()
	books, _ := p.command("")
	return books
}

// playOn waits until each player's room has run for a time more, and has answered a note sent from now on.
func playOn(d time.Duration, players ...*player) {
	before := map[*player]tally{}
	for _, p := range players {
		before[p] = p.seen()
	}
	for p, was := range before {
		until(p.t, "a player has played on", func() bool {
			now := p.seen()
			return now.tick >= was.tick+uint64(d.Seconds()*tickRate) && now.echoed > was.sent
		})
	}
}

// expectInStep has the players stand still, until each one's copy is the same as its room.
func expectInStep(players ...*player) {
	for _, p := range players {
		p.mu.Lock()
		p.still = true
		p.mu.Unlock()
	}
	for _, p := range players {
		until(p.t, "a player's copy matches its room", func() bool {
			_, places := p.command("")
			p.mu.Lock()
			defer p.mu.Unlock()
			copied := map[string]int64{}
			for _, body := range p.bodies.All() {
				copied[body.GetText()] = int64(body.GetSigned())
			}
			return maps.Equal(copied, places) && copied[p.client.Identity().Name] > 0 && p.tally.echoed == p.tally.sent
		})
	}
}

// expectUndisturbed checks that no tick went back, no packet was lost or repeated, and the games saw nobody leave or join again.
func expectUndisturbed(players ...*player) {
	players[0].t.Helper()
	expectInStep(players...)
	for _, p := range players {
		books, places := p.command("")
		if seen := p.seen(); seen.rewound > 0 || len(seen.breaks) > 0 || books["leaves"] > 0 || int(books["joins"]) != len(places) {
			p.t.Errorf("a player went back %d ticks, with %q; its room of %d has %v", seen.rewound, seen.breaks[:min(3, len(seen.breaks))], len(places), books)
		}
	}
}
