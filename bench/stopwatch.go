package main

import (
	"bufio"
	"fmt"
	"os"

	"github.com/tactus-go/tactus/bench/arena"
)

// startStopwatch answers each line on standard input with the ticks' gaps since the line before.
func startStopwatch() *arena.Stopwatch {
	watch := new(arena.Stopwatch)
	go func() {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			fmt.Printf("{\"tickP99Ms\":%.3f}\n", watch.Lap().Seconds()*1000)
		}
	}()
	return watch
}
