package mission

import (
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/tactustest"
)

func TestWhatAShotHits(t *testing.T) {
	for name, c := range map[string]struct {
		annX, bobX, bobY float64
		shielded, hit    bool
	}{
		"in line":         {annX: 900, bobX: 1100, bobY: 1000, hit: true},
		"grazed":          {annX: 900, bobX: 1100, bobY: 1000 + bodyRadius - 1, hit: true},
		"point blank":     {annX: 900, bobX: 901, bobY: 1000, hit: true},
		"beside":          {annX: 900, bobX: 1100, bobY: 1000 + bodyRadius + 1},
		"behind":          {annX: 900, bobX: 800, bobY: 1000},
		"out of range":    {annX: 800, bobX: 800 + Range + bodyRadius + 1, bobY: 1000},
		"behind a pillar": {annX: 1400, bobX: 1600, bobY: 1000},
		"shielded":        {annX: 900, bobX: 1100, bobY: 1000, shielded: true},
	} {
		t.Run(name, func(t *testing.T) {
			duel(t, func(t *testing.T, m match, ann, bob *player) {
				m.put(ann.id, c.annX, 1000)
				m.put(bob.id, c.bobX, c.bobY)
				bob.body.Shielded = c.shielded
				m.Settle()
				_ = ann.SendInput(&pb.Controls{Fire: true})
				m.Settle()

				hurt, told := bob.body.Health == fullHealth-playerDamage, len(tactustest.Received[*pb.Hit](ann.Player)) == 1
				if ann.body.Shots != 1 || hurt != c.hit || told != c.hit {
					t.Errorf("after %d shots Bob has %d health, and Ann was told of a hit: %v", ann.body.Shots, bob.body.Health, told)
				}
			})
		})
	}
}

func TestTheNearerBodyTakesTheShot(t *testing.T) {
	duel(t, func(t *testing.T, m match, ann, bob *player) {
		cy := m.join("Cy")
		m.put(cy.id, 1200, 1000)
		m.Advance(shieldTime)
		m.fire(ann, cy.id)
		if bob.body.Health == fullHealth || cy.body.Health != fullHealth {
			t.Errorf("Bob has %d health and Cy, behind him, %d", bob.body.Health, cy.body.Health)
		}
	})
}

func TestAShotIsJudgedAsItsPlayerSawItWithinLimits(t *testing.T) {
	for latency, hits := range map[time.Duration]bool{100 * time.Millisecond: true, maxRewind: false} {
		t.Run(latency.String(), func(t *testing.T) {
			duel(t, func(t *testing.T, m match, ann, bob *player) {
				ann.SetLink(tactustest.Link{Latency: latency})
				ann.OnFrame(func() { ann.bodies.Smooth(bob.id) })
				m.put(bob.id, 1100, 550)
				m.Advance(5 * time.Second)
				bob.controls = &pb.Controls{Dy: 1}
				m.Advance(1500 * time.Millisecond)

				if behind := bob.body.Y - ann.bodies.Smooth(bob.id).Y; behind < bodyRadius {
					t.Fatalf("Ann draws Bob only %v behind, so this proves nothing", behind)
				}
				m.fire(ann, bob.id)
				if hit := bob.body.Health < fullHealth; hit != hits {
					t.Errorf("hit: %v, want %v", hit, hits)
				}
			})
		})
	}
}

func TestAKillScoresAndItsVictimRespawnsWithoutSliding(t *testing.T) {
	duel(t, func(t *testing.T, m match, ann, bob *player) {
		ann.controls = &pb.Controls{Fire: true}
		m.Until("Bob is dead", func() bool { return bob.body.Health == 0 })
		ann.controls, bob.controls = nil, &pb.Controls{Dx: 1, Fire: true}
		m.Advance(respawnDelay / 2)
		bob.controls = nil

		if bob.body.X != 1100 || bob.body.Shots != 0 {
			t.Errorf("dead Bob acted: %v", bob.body)
		}
		want := &pb.Kill{Killer: ann.id, KillerName: "Ann", Victim: bob.id, VictimName: "Bob"}
		if kills := tactustest.Received[*pb.Kill](bob.Player); len(kills) != 1 || !proto.Equal(kills[0], want) {
			t.Errorf("Bob was told %v", kills)
		}
		if leaders := bob.board.First().Leaders; leaders[0].Kills != 1 || leaders[1].Deaths != 1 {
			t.Errorf("the board has %v", leaders)
		}

		drawnAt := map[float64]bool{}
		ann.SetFrameRate(240)
		ann.OnFrame(func() { drawnAt[ann.bodies.Smooth(bob.id).X] = true })
		m.Advance(respawnDelay)
		if len(drawnAt) != 2 || bob.body.Health != fullHealth || !bob.body.Shielded {
			t.Errorf("Ann drew Bob at %v, and he is %v", drawnAt, bob.body)
		}
	})
}

func TestAPlayerMayLeaveWhileDeadOrShielded(t *testing.T) {
	duel(t, func(t *testing.T, m match, ann, bob *player) {
		bob.body.Health = 1
		m.fire(ann, bob.id)
		bob.Close()
		m.join("Cy").Close()
		m.Advance(respawnDelay + shieldTime)
		if ann.body.Kills != 1 || ann.bodies.Len() != 1 || m.Stats().FailedHandlers != 0 {
			t.Errorf("Ann is %v and sees %d bodies; the log has:\n%s", ann.body, ann.bodies.Len(), m.Log())
		}
	})
}

func TestADroneRoamsInPeaceUntilItIsShot(t *testing.T) {
	duel(t, func(t *testing.T, m match, ann, bob *player) {
		drone := &pb.Body{Drone: true, X: 900, Y: 900, Health: fullHealth, Energy: 1}
		id := m.game.bodies.Spawn(drone)
		m.Advance(5 * time.Second)
		if length(drone.X-900, drone.Y-900) < 50 || drone.Shots != 0 {
			t.Fatalf("left alone, the drone is %v", drone)
		}
		m.put(id, 900, 900)
		m.put(bob.id, 50, 50)
		m.Advance(time.Second / 4) // until Ann draws it there
		m.fire(ann, id)
		m.Until("the drone hits back", func() bool { return ann.body.Health == fullHealth-droneDamage })
	})
}
