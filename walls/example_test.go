package walls_test

import (
	"fmt"
	"log"

	"github.com/tactus-go/tactus/walls"
)

func Example() {
	level, err := walls.New(walls.Box(100, 0, 20, 200), walls.Circle(50, 300, 30))
	if err != nil {
		log.Fatal(err)
	}
	body := walls.Vec{X: 50, Y: 50}
	body = level.Slide(body, walls.Vec{X: 80, Y: 60}, 10)
	fmt.Printf("%.0f %v\n", body, level.Sees(body, walls.Vec{X: 200, Y: 100}))
	// Output: {90 110} false
}
