package ticker_test

import (
	"context"
	"fmt"
	"time"

	"github.com/tactus-go/tactus/ticker"
)

func ExampleRun() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	var ticks uint64
	ticker.Run(ctx, 50, func(time.Time, int) {
		if ticks++; ticks == 3 {
			stop()
		}
	})
	fmt.Println(ticks, "ticks are", ticker.Time(ticks, 50))
	// Output: 3 ticks are 60ms
}
