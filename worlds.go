package tactus

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/world"
)

var kindName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)

// AddWorld adds a kind of world, which clients join by its name, in any letter case.
//
// NewGame is called for each world of the kind, and once more at start-up to check
// its declarations. So it should only declare, and leave the rest to Start.
func (s *Server) AddWorld(kind string, newGame func(*world.World) world.Game, config world.Config) {
	s.mustBeNew("AddWorld")
	tickRate := cmp.Or(config.TickRate, 60)
	s.kinds = append(s.kinds, &sim.Kind{
		Name:         kind,
		NewGame:      func(w *sim.World) sim.Game { return newGame((*world.World)(w)) },
		TickRate:     tickRate,
		SnapshotRate: cmp.Or(config.SnapshotRate, tickRate),
		Bandwidth:    cmp.Or(config.Bandwidth, 256<<10),
		Capacity:     cmp.Or(config.Capacity, 100),
		Standing:     config.Standing,
		MaxWorlds:    cmp.Or(config.MaxWorlds, max(1000, config.Standing)),
		EmptyTimeout: cmp.Or(config.EmptyTimeout, 10*time.Second),
		Seed:         config.Seed,
	})
}

// checkKinds checks the settings of every kind of world, and its game's declarations.
func (s *Server) checkKinds() error {
	var errs []error
	taken := map[string]bool{sim.ActorKind: true}
	for _, kind := range s.kinds {
		err := checkSettings(kind)
		switch name := strings.ToLower(kind.Name); {
		case !kindName.MatchString(name):
			err = errors.New("its name must be 1 to 64 letters, digits, dots, dashes or underscores")
		case taken[name]:
			err = errors.New("its name is taken")
		case err == nil:
			taken[name] = true
			_, err = sim.New(sim.Config{Kind: kind, Log: s.config.Log, Counters: s.counters})
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("world kind %q: %w", kind.Name, err))
		}
	}
	return errors.Join(errs...)
}

func checkSettings(kind *sim.Kind) error {
	return cmp.Or(
		within("TickRate", kind.TickRate, 1, 1000),
		within("SnapshotRate", kind.SnapshotRate, 1, kind.TickRate),
		within("Bandwidth", kind.Bandwidth, 32*kind.SnapshotRate, 64<<20),
		positive("Capacity", kind.Capacity),
		positive("MaxWorlds", kind.MaxWorlds),
		within("Standing", kind.Standing, 0, kind.MaxWorlds),
		positive("EmptyTimeout", kind.EmptyTimeout),
	)
}

// WorldInfo describes a running world.
type WorldInfo struct {
	Address world.Address
	// Players counts those who are joining too.
	Players int
	// PID is the world actor. Send it protobuf messages, which go to the game's
	// receivers, and do not change them afterwards. Do not stop it: see [world.World.End].
	PID *actor.PID
}

// Worlds returns the running worlds by kind, oldest first.
func (s *Server) Worlds() []WorldInfo {
	var worlds []WorldInfo
	s.node.Worlds(func(address sim.Address, pid *actor.PID, players int) {
		worlds = append(worlds, WorldInfo{Address: world.Address(address), Players: players, PID: pid})
	})
	return worlds
}
