//go:build race

package tactustest

const raceDetector = true
