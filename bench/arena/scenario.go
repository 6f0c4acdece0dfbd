// Package arena is the benchmark's game: players and NPCs that walk about a square field.
package arena

import (
	"fmt"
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
)

// Scenario is one form of the workload.
type Scenario struct {
	// Name is also the kind of its worlds.
	Name string
	// Worlds is how many worlds the bots fill. Players and NPCs are per world.
	Worlds, Players, NPCs int
	// Radius is how far a player sees. Zero means the whole world.
	Radius float32
}

// Scenarios returns every scenario.
func Scenarios() []Scenario {
	return []Scenario{
		{Name: "crowd", Worlds: 1, Players: 100},
		{Name: "field", Worlds: 1, Players: 200, NPCs: 2000, Radius: 250},
		{Name: "rooms", Worlds: 25, Players: 8},
	}
}

// Find returns the scenario of a name, in any letter case.
func Find(name string) (Scenario, error) {
	var names []string
	for _, s := range Scenarios() {
		if strings.EqualFold(s.Name, strings.TrimSpace(name)) {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return Scenario{}, fmt.Errorf("there is no scenario %q: choose from %s", name, strings.Join(names, ", "))
}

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
