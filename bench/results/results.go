// Package results sums up the runs of a comparison.
package results

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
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

// Print writes a table of each server's medians and spread, and of the first one's ratio to each other.
func Print(w io.Writer, series []Series) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	first, others := series[0], series[1:]
	fmt.Fprintf(table, "\t%s", first.Name)
	for _, other := range others {
		fmt.Fprintf(table, "\t%s\tratio", other.Name)
	}
	fmt.Fprintln(table)
	for _, row := range []struct {
		key, label string
		decimals   int
	}{
		{"cpu", "server CPU, cores", 3},
		{"rssMB", "resident memory, MiB", 0},
		{"bytesPerClientSec", "bytes per client per second", 0},
		{"tickHz", "ticks per second", 1},
		{"sendHz", "snapshots per second", 1},
		{"inputHz", "inputs per second", 1},
		{"maxGapMs", "longest gap, ms", 0},
		{"botCpu", "bots' CPU, cores", 2},
	} {
		ours := first.sorted(row.key)
		fmt.Fprintf(table, "%s\t%s", row.label, spread(ours, row.decimals))
		for _, other := range others {
			theirs := other.sorted(row.key)
			fmt.Fprintf(table, "\t%s\t%s", spread(theirs, row.decimals), ratio(ours, theirs))
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
}

func spread(sorted []float64, decimals int) string {
	if len(sorted) == 0 {
		return "-"
	}
	return fmt.Sprintf("%.*f (%.*f to %.*f)", decimals, median(sorted), decimals, sorted[0], decimals, sorted[len(sorted)-1])
}

func ratio(ours, theirs []float64) string {
	if len(ours) == 0 || len(theirs) == 0 || median(theirs) == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f", median(ours)/median(theirs))
}
