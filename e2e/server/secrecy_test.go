package server_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// expectHeard checks which of the secrets were ever in a puppet's bytes.
func expectHeard(t *testing.T, p *puppet, secrets []string, want ...string) {
	t.Helper()
	var heard []string
	for _, secret := range secrets {
		if p.hasHeard(secret) {
			heard = append(heard, secret)
		}
	}
	expectEvents(t, heard, want...)
}

func TestHiddenFieldsAreNeverInAnotherClientsBytesAsOwnersChange(t *testing.T) {
	playOnEachTransport(t, script{update: stampAll}, func(t *testing.T, s *stage) {
		ann, bob, cy := s.seat("Ann"), s.seat("Bob"), s.seat("Cy")
		g, chest := s.game(), new(testpb.Body)
		id := g.bodies.Spawn(chest)
		var secrets []string
		deal := func(owner, hand string) {
			chest.Hand, chest.Plan = hand, "the plan behind "+hand
			g.bodies.SetOwner(id, g.player(owner))
			secrets = append(secrets, chest.Hand, chest.Plan)
			for _, p := range []*puppet{ann, bob, cy} {
				p.run(2 * period)
			}
		}
		deal("Ann", "Ann's first")
		deal("Ann", "Ann's second")
		deal("Bob", "Bob's first")
		expect(t, "what Ann holds of it now", ann.body(id).Hand, "")
		deal("", "nobody's")
		deal("Ann", "Ann's third")

		expectHeard(t, ann, secrets, "Ann's first", "Ann's second", "Ann's third")
		expectHeard(t, bob, secrets, "Bob's first")
		expectHeard(t, cy, secrets)
		expectHeard(t, s.seat("Late"), secrets)
	})
}

func TestAnEntityThatCannotBeEncodedTakesNoOldSecretToItsNewOwner(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		ann, bob := s.seat("Ann"), s.seat("Bob")
		g, chest := s.game(), &testpb.Body{Hand: "Ann's hand"}
		id := g.bodies.SpawnFor(g.player("Ann"), chest)
		ann.run(2 * period)

		chest.Hand, chest.Cargo = "", make([]byte, 1<<20)
		g.bodies.SetOwner(id, g.player("Bob"))
		bob.run(2 * period)
		expectHeard(t, bob, []string{"Ann's hand"})
	})
}

func TestHiddenTablesAreNeverInAnotherClientsBytes(t *testing.T) {
	play(t, script{declare: func(g *game) {
		hands := world.NewPerPlayer[*testpb.Note](g.World, "hands", world.OwnerOnly)
		deck := world.NewSingle[*testpb.Note](g.World, "the deck", world.ServerOnly)
		g.script.update = func(g *game) {
			deck.Get().Text = "top card"
			for p := range g.Players() {
				hands.Of(p).Text = p.Name() + "'s hand"
			}
		}
	}}, func(t *testing.T, s *stage) {
		ann, bob := s.seat("Ann"), s.seat("Bob")
		ann.run(period)
		secrets := []string{"Ann's hand", "Bob's hand", "the deck", "top card"}
		expectHeard(t, ann, secrets, "Ann's hand")
		expectHeard(t, bob, secrets, "Bob's hand")
	})
}

func TestAPacketWithAHiddenFieldIsNotSent(t *testing.T) {
	play(t, script{kit: allowPanics}, func(t *testing.T, s *stage) {
		ann := s.seat("Ann")
		s.inTick(func(g *game) { g.Broadcast(&testpb.Body{Plan: "ambush"}) })
		ann.run(2 * period)
		expectHeard(t, ann, []string{"ambush"})
		s.expectLogged("hidden field", "tactus.test.v1.Body.hand", "send a message without it")
	})
}

func TestADelayedWriteToOneClientTakesNoBytesMeantForAnother(t *testing.T) {
	playOnEachTransport(t, script{}, func(t *testing.T, s *stage) {
		ann, bob, g := s.seat("Ann"), s.seat("Bob"), s.game()
		g.script.update = func(g *game) {
			for p := range g.Players() {
				g.bodies.Of(p).Hand = fmt.Sprint("hand of ", p.Name(), g.Tick())
				p.Send(&testpb.Note{Text: "note for " + p.Name()})
			}
		}
		for range 2 { // more than the transport takes for a client that does not read
			g.player("Ann").Send(&testpb.Note{Text: strings.Repeat(kilobyte, 200)})
		}
		bob.run(500 * time.Millisecond)
		ann.run(500 * time.Millisecond)

		secrets := []string{"hand of Ann", "note for Ann", "hand of Bob", "note for Bob"}
		expectHeard(t, ann, secrets, secrets[:2]...)
		expectHeard(t, bob, secrets, secrets[2:]...)
	})
}

// smuggle returns a parcel with a secret in each place that its type does not show.
func smuggle(t *testing.T, label string) *testpb.Parcel {
	t.Helper()
	parcel := &testpb.Parcel{Content: new(anypb.Any), Inner: []*testpb.Parcel{{}}}
	must(t, parcel.Content.MarshalFrom(&testpb.Body{Name: label, Hand: "the hand", Plan: "the plan"}))
	proto.SetExtension(parcel.Inner[0], testpb.E_Contraband, "the extension")
	proto.SetExtension(parcel.Inner[0], testpb.E_Lining, &testpb.Lining{SewnIn: new("the lining")})
	parcel.Inner[0].ProtoReflect().SetUnknown(protowire.AppendString(protowire.AppendTag(nil, 50, protowire.BytesType), "the unknown field"))
	return parcel
}

var smuggled = []string{"the hand", "the lining", "the plan", "the extension", "the unknown field"}

func TestWhatAnEntityHidesInAnAnyOrAnExtensionIsSavedAndNotSent(t *testing.T) {
	var parcels *world.Table[*testpb.Parcel]
	declare := func(g *game) { parcels = world.NewTable(g.World, "parcels", world.TableConfig[*testpb.Parcel]{}) }
	playSaved(t, script{declare: declare}, func(t *testing.T, s *stage, _ *shelf) {
		ann, bob := s.seat("Ann"), s.seat("Bob")
		id := parcels.SpawnFor(s.game().player("Ann"), smuggle(t, "the label"))
		ann.run(time.Second)
		bob.run(time.Second)
		expectHeard(t, ann, append(smuggled, "the label"), "the hand", "the lining", "the label")
		expectHeard(t, bob, append(smuggled, "the label"), "the label")

		s.Crash()
		s.Start()
		expect(t, "the restored parcel is whole", proto.Equal(parcels.Get(id), smuggle(t, "the label")), true)
	})
}

func TestWhatAMessageHidesInAnAnyOrAnExtensionReachesNoClient(t *testing.T) {
	topic := world.Topic("news")
	desk := func(desk *service.Service) {
		service.HandleRequest(desk, func(_ context.Context, from session.Identity, _ *testpb.Score) (*testpb.Parcel, error) {
			desk.Subscribe(topic.Key, world.Client(from.ID))
			desk.Send(world.Client(from.ID), smuggle(t, "service letter"))
			desk.Send(topic, smuggle(t, "service topic"))
			return smuggle(t, "service reply"), nil
		})
	}
	declare := func(g *game) {
		world.HandleRequest(g.World, func(p *world.Player, _ *testpb.Command) (*testpb.Parcel, error) {
			p.Send(smuggle(t, "packet"))
			p.SendUnreliable(smuggle(t, "datagram"))
			g.Broadcast(smuggle(t, "broadcast"))
			g.Send(world.Client(p.ID()), smuggle(t, "world letter"))
			g.Send(topic, smuggle(t, "world topic"))
			return smuggle(t, "world reply"), nil
		})
	}
	kit := tactustest.Config{Setup: func(s *tactus.Server) { s.AddService("desk", desk, service.Config{}) }}
	play(t, script{kit: kit, declare: declare}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		var got []*testpb.Parcel
		for _, request := range []proto.Message{new(testpb.Score), new(testpb.Command)} {
			reply, err := tactustest.Request[*testpb.Parcel](ann, request)
			must(t, err)
			got = append(got, reply)
		}
		s.Send(topic, smuggle(t, "server topic"))
		s.Settle()

		got = append(got, tactustest.Received[*testpb.Parcel](ann)...)
		expect(t, "parcels", len(got), 10)
		for _, parcel := range got {
			body := new(testpb.Body)
			must(t, parcel.Content.UnmarshalTo(body))
			encoded, err := proto.Marshal(parcel)
			must(t, err)
			if body.Name == "" || slices.ContainsFunc(smuggled, func(secret string) bool { return bytes.Contains(encoded, []byte(secret)) }) {
				t.Errorf("the client got %q", encoded)
			}
		}
	})
}
