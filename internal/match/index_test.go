package match_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tactus-go/tactus/internal/match"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/session"
)

var arena = &sim.Kind{Name: "arena", Capacity: 3, MaxSpectators: 1, MaxWorlds: 6}

func arenaAt(key int) post.Address { return post.Address{Kind: "arena", Key: strconv.Itoa(key)} }

// model is a world, kept so that every question is a scan.
type model struct {
	*meshpb.Listing
	address  post.Address
	node     string
	promised []time.Time
}

func (m *model) taken(now time.Time) int {
	m.promised = slices.DeleteFunc(m.promised, now.After)
	return int(m.GetPlayers()) + len(m.promised)
}

func TestTheIndexAnswersAsAScanOfEveryWorldWould(t *testing.T) {
	labels := rapid.MapOfN(rapid.SampledFrom([]string{"mode", "map"}), rapid.SampledFrom([]string{"", "a", "b"}), 0, 2)
	nodes, rarely := rapid.SampledFrom([]string{"A", "B"}), rapid.SampledFrom([]bool{false, false, false, true})
	rapid.Check(t, func(t *rapid.T) {
		x, now := match.NewIndex([]*sim.Kind{arena}, 8), time.Unix(0, 0)
		var worlds []*model
		find := func(address post.Address) int {
			return slices.IndexFunc(worlds, func(m *model) bool { return m.address == address })
		}
		t.Repeat(map[string]func(*rapid.T){
			"put": func(t *rapid.T) {
				address := arenaAt(rapid.IntRange(0, 8).Draw(t, "key"))
				if find(address) < 0 {
					worlds = append(worlds, &model{address: address})
				}
				m, answered := worlds[find(address)], rapid.IntRange(0, 2).Draw(t, "answered")
				m.taken(now)
				x.Load(now, "")
				m.node, m.promised = nodes.Draw(t, "node"), m.promised[min(answered, len(m.promised)):]
				m.Listing = &meshpb.Listing{
					Players: rapid.Uint32Range(0, 3).Draw(t, "players"), Spectators: rapid.Uint32Range(0, 1).Draw(t, "spectators"),
					Labels: labels.Draw(t, "labels"), Private: rarely.Draw(t, "private"), Hidden: rarely.Draw(t, "hidden"),
					Answered: m.GetAnswered() + uint64(answered),
				}
				x.Put(address, m.node, m.Listing)
			},
			"remove": func(t *rapid.T) {
				address := arenaAt(rapid.IntRange(0, 8).Draw(t, "key"))
				worlds = slices.DeleteFunc(worlds, func(m *model) bool { return m.address == address })
				x.Remove(address)
			},
			"wait": func(t *rapid.T) { now = now.Add(time.Duration(rapid.IntRange(1, 4).Draw(t, "seconds")) * time.Second) },
			"pick": func(t *rapid.T) {
				wanted, seats, spectate := labels.Draw(t, "wanted"), rapid.IntRange(0, 3).Draw(t, "seats"), rarely.Draw(t, "spectate")
				if spectate {
					seats = 0
				}
				choice := x.Pick(now, &meshpb.Match{Target: &storagepb.Target{Kind: " Arena", Labels: wanted}, Seats: uint32(seats), Spectate: spectate})
				running := len(slices.DeleteFunc(slices.Clone(worlds), (*model).GetHidden))
				i := slices.IndexFunc(worlds, func(m *model) bool {
					room := spectate && m.GetSpectators() == 0 || !spectate && m.taken(now)+seats <= arena.Capacity
					return room && !m.GetHidden() && !m.GetPrivate() && match.HasLabels(m.GetLabels(), wanted)
				})
				switch {
				case i >= 0 && choice.Outcome == match.Matched && choice.World.Address == worlds[i].address:
					x.Promise(now, choice.World, &meshpb.Match{Seats: uint32(seats)})
					worlds[i].promised = append(worlds[i].promised, slices.Repeat([]time.Time{now.Add(5 * time.Second)}, seats)...)
				case i < 0 && choice.Outcome == match.Refused && (spectate || running >= arena.MaxWorlds):
				case i < 0 && choice.Outcome == match.NeedsWorld && !spectate && running < arena.MaxWorlds:
				default:
					t.Fatalf("the choice is %+v, and a scan finds world number %d of %d", choice, i, len(worlds))
				}
			},
			"": func(t *rapid.T) {
				load := map[string]int{}
				for _, m := range worlds {
					load[m.node] += 1 + m.taken(now)
				}
				if a, b := x.Load(now, "A"), x.Load(now, "B"); a != load["A"] || b != load["B"] {
					t.Fatalf("the loads are %d and %d, want %v", a, b, load)
				}
				if !slices.EqualFunc(slices.Collect(x.All()), worlds, func(w *match.World, m *model) bool { return w.Address == m.address }) {
					t.Fatal("the worlds are not oldest first")
				}
			},
		})
	})
}

func TestAPlayersWorldNeedsPermissionAndCountsAgainstItsQuota(t *testing.T) {
	kind := *arena
	kind.AllowCreate = func(session.Identity, session.Target) error { panic("the core runs no game code") }
	x := match.NewIndex([]*sim.Kind{&kind}, 1)
	request := &meshpb.Match{Target: &storagepb.Target{Kind: "arena", Private: true}, Seats: 1, Player: &storagepb.Identity{Id: "ann"}}
	if choice := x.Pick(time.Time{}, request); choice.Outcome != match.NeedsPermission {
		t.Errorf("at first the choice is %+v", choice)
	}
	request.Allowed = true
	if choice := x.Pick(time.Time{}, request); choice.Outcome != match.NeedsWorld || choice.Creator != "ann" {
		t.Errorf("once allowed, the choice is %+v", choice)
	}
	x.Put(arenaAt(1), "A", &meshpb.Listing{Private: true, Creator: "ann"})
	if choice := x.Pick(time.Time{}, request); choice.Refusal == nil || choice.Refusal.Code != session.OverLimit {
		t.Errorf("with a world of hers, the choice is %+v", choice)
	}
}

// BenchmarkMatch seats a player in the only world with room, which is the newest.
func BenchmarkMatch(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(count, " worlds"), func(b *testing.B) {
			x, now := match.NewIndex([]*sim.Kind{arena}, 8), time.Unix(0, 0)
			labels := map[string]string{"mode": "ranked"}
			for i := range count {
				x.Put(arenaAt(i), "A", &meshpb.Listing{Players: uint32(min(count-1-i, 1) * arena.Capacity), Labels: labels})
			}
			request := &meshpb.Match{Target: &storagepb.Target{Kind: "arena", Labels: labels}, Seats: 1}
			for b.Loop() {
				now = now.Add(time.Minute)
				x.Promise(now, x.Pick(now, request).World, request)
			}
		})
	}
}
