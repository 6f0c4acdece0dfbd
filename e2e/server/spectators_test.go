package server_test

import (
	"testing"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// gallery lets spectators send notes, but not commands. Its runner puts off every packet.
func gallery(g *game) {
	letWatch(g)
	world.AllowSpectators[*testpb.Note](g.World)
	world.HandleRequest(g.World, func(p *world.Player, _ *testpb.Command) (*testpb.Item, error) {
		g.add("command from %s", p.Name())
		return new(testpb.Item), nil
	})
	g.RunHandlersWith(func(p *world.Player, _ protoreflect.MessageType, _ func() error) error {
		g.add("run for %s", p.Name())
		return world.ErrPutOff
	})
}

func TestASpectatorsPacketsReachOnlyTheHandlersThatTakeSpectators(t *testing.T) {
	playOnEachTransport(t, script{declare: gallery, kit: tactustest.Config{CheckDeterminism: true}}, func(t *testing.T, s *stage) {
		ann, sam := s.Join("arena", "Ann"), s.connect("Sam")
		must(t, sam.Spectate(anyArena))
		var refusals []string
		sam.OnRefusal(func(err *session.Error) { refusals = append(refusals, err.Reason) })

		must(t, sam.Send(&testpb.Note{Number: 1}))
		must(t, sam.Send(new(testpb.Command)))
		must(t, sam.Send(&testpb.Note{Number: 2}))
		must(t, sam.SendUnreliable(new(testpb.Command)))
		must(t, sam.Send(new(testpb.Score))) // which has no handler
		expectCause(t, command(sam, "win"), session.Refused, "Spectators cannot do that")
		must(t, sam.SendUnreliable(&testpb.Note{Number: 3}))
		s.Advance(time.Second)
		must(t, command(ann, "win"))

		expectEvents(t, s.seen("note", "command"), "note 1", "note 2", "note 3", "command from Ann")
		expect(t, "the runner's calls for Sam", len(s.seen("run for Sam")), 3)
		expectEvents(t, refusals, "Spectators cannot do that", "Spectators cannot do that")
		expect(t, "refused packets", s.Stats().Dropped["unknown_packet"], 4)
		s.expectLogged("tactus.test.v1.Command", "world.AllowSpectators")
	})
}

func TestAllowingSpectatorsATypeWithoutAHandlerStopsTheStart(t *testing.T) {
	sc := script{declare: func(g *game) { world.AllowSpectators[*testpb.Score](g.World) }}
	err := startUp(t, tactus.Config{}, func(s *tactus.Server) { s.AddWorld("arena", sc.constructor(new(record)), world.Config{}) })
	expectError(t, err, "AllowSpectators for tactus.test.v1.Score", "declare one with world.Handle")
}
