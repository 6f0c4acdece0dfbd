// Package arena is the benchmark's game: players and NPCs that walk about a square field.
package arena

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/world"
)

// The constants of the workload.
const (
	TickRate = 60
	Size     = 2000 // of the field, each way
	Speed    = 200  // units a second
	// Table is the name of the table of entities.
	Table = "entities"
	// MaxClients is the most players that a scenario can be resized for.
	MaxClients = 10_000
)

// Scenario is one form of the workload.
type Scenario struct {
	// Name is also the kind of its worlds.
	Name string
	// Worlds is how many worlds the bots fill. Players and NPCs are per world.
	Worlds, Players, NPCs int
	// Radius is how far a player sees. Zero means the whole world.
	Radius float32
	// Stopwatch, if set, times the ticks.
	Stopwatch *Stopwatch
}

// Scenarios returns every scenario.
func Scenarios() []Scenario {
	return []Scenario{
		{Name: "crowd", Worlds: 1, Players: 100},
		{Name: "field", Worlds: 1, Players: 200, NPCs: 2000, Radius: 250},
		{Name: "rooms", Worlds: 25, Players: 8},
	}
}

// Find returns the scenario of a name, in any letter case. "crowd:300" is crowd resized for 300 players.
func Find(text string) (Scenario, error) {
	name, size, resized := strings.Cut(text, ":")
	var names []string
	for _, s := range Scenarios() {
		if !strings.EqualFold(s.Name, strings.TrimSpace(name)) {
			names = append(names, s.Name)
			continue
		}
		if !resized {
			return s, nil
		}
		clients, err := strconv.Atoi(strings.TrimSpace(size))
		if err != nil || clients < 1 || clients > MaxClients {
			return Scenario{}, fmt.Errorf("the players in %q must be a whole number from 1 to %d", text, MaxClients)
		}
		return s.Resize(clients), nil
	}
	return Scenario{}, fmt.Errorf("there is no scenario %q: choose from %s", name, strings.Join(names, ", "))
}

// Resize returns the scenario for so many players: in its one world, or else in as many as they need.
func (s Scenario) Resize(clients int) Scenario {
	if s.Worlds == 1 {
		s.Players = clients
	} else {
		s.Worlds = (clients + s.Players - 1) / s.Players
	}
	return s
}

// String returns the text that [Find] takes.
func (s Scenario) String() string { return s.Name + ":" + strconv.Itoa(s.Clients()) }

// Clients returns how many bots fill the scenario's worlds.
func (s Scenario) Clients() int { return s.Worlds * s.Players }

// Add adds a scenario to a server, with sendHz snapshots a second. It is saved
// every second if the server has a store, and recorded unless recordDir is empty.
func Add(server *tactus.Server, s Scenario, sendHz int, recordDir string) {
	server.AddWorld(s.Name, s.newGame, world.Config{
		TickRate: TickRate, SnapshotRate: sendHz, Capacity: s.Players,
		CheckpointInterval: time.Second, Record: world.RecordConfig{Dir: recordDir},
	})
}
