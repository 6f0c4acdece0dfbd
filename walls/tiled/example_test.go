package tiled_test

import (
	"fmt"
	"log"
	"os"

	"github.com/tactus-go/tactus/walls/tiled"
)

func ExampleLoad() {
	maps := os.DirFS("testdata") // or an embed.FS
	level, err := tiled.Load(maps, "csv.tmj", tiled.Config{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(level.Size, level.Skipped[1])
	// Output: {640 480} layer "Façade": object 6: a point is no wall
}
