package tactus_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/testpb"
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

		chest.Hand, chest.Name = "", "Zoë"[:3]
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
