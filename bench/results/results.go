// Package results sums up the runs of a comparison.
package results

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Figures holds the numbers of one run, by their keys in the JSON that every rival prints.
type Figures map[string]float64

// Parse returns the numbers in a JSON object.
func Parse(line string) (Figures, error) {
	var values map[string]any
	if err := json.Unmarshal([]byte(line), &values); err != nil {
		return nil, fmt.Errorf("read the figures in %q: %w", line, err)
	}
	figures := Figures{}
	for key, value := range values {
		if number, ok := value.(float64); ok {
			figures[key] = number
		}
	}
	return figures, nil
}

// Series is the runs of one server.
type Series struct {
	Name string
	Ours bool // whether it is Tactus
	Runs []Figures
}

// sorted returns the values of a figure, which are none if this server does not report it.
func (s Series) sorted(key string) (values []float64) {
	for _, run := range s.Runs {
		if value, ok := run[key]; ok {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values
}

func median(sorted []float64) float64 {
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// Comparison is the runs of every server in one scenario.
type Comparison struct {
	Scenario string
	Series   []Series
}
