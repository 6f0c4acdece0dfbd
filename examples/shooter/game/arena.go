package game

import (
	"embed"

	"github.com/tactus-go/tactus/examples/shooter/pb"
	"github.com/tactus-go/tactus/walls"
	"github.com/tactus-go/tactus/walls/tiled"
	"github.com/tactus-go/tactus/world"
)

// Files holds the map, which the page loads too.
//
//go:embed arena.tmj
var Files embed.FS

// Arena is the map. All worlds share it.
var Arena = func() *tiled.Level {
	level, err := tiled.Load(Files, "arena.tmj", tiled.Config{})
	if err != nil {
		panic(err)
	}
	return level
}()

// Places returns where the map has objects of a class.
func Places(class string) (places []walls.Vec) {
	for _, object := range Arena.Objects {
		if object.Class == class {
			places = append(places, object.At)
		}
	}
	return places
}

// At returns a position for arithmetic.
func At(v *pb.Vec) walls.Vec { return walls.At(v.GetX(), v.GetY()) }

// Facing returns the direction of an angle in radians.
func Facing(angle float32) walls.Vec { return walls.Direction(float64(angle) * 57.29577951308232) }

func stored(v walls.Vec) *pb.Vec { return &pb.Vec{X: float32(v.X), Y: float32(v.Y)} }

func point(v walls.Vec) world.Point { return world.Point{X: float32(v.X), Y: float32(v.Y)} }

func position[T interface{ GetAt() *pb.Vec }](entity T) (x, y float32) {
	return At(entity.GetAt()).Floats()
}
