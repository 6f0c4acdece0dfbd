package results

import (
	"slices"
	"strings"
	"testing"
)

func TestTheTableHasMediansSpreadAndRatios(t *testing.T) {
	series := func(name string, lines ...string) Series {
		s := Series{Name: name}
		for _, line := range lines {
			figures, err := Parse(line)
			if err != nil {
				t.Fatal(err)
			}
			s.Runs = append(s.Runs, figures)
		}
		return s
	}
	var table strings.Builder
	err := Print(&table, []Series{
		series("ours", `{"cpu":0.9,"tickHz":60,"closeReasons":{}}`, `{"cpu":0.2,"tickHz":58}`, `{"cpu":0.3,"tickHz":59}`),
		series("theirs", `{"cpu":0.7}`, `{"cpu":0.5}`),
	})
	if err != nil {
		t.Fatal(err)
	}
	var rows []string
	for line := range strings.Lines(table.String()) {
		rows = append(rows, strings.Join(strings.Fields(line), " "))
	}
	for _, want := range []string{
		"ours theirs ratio",
		"server CPU, cores 0.300 (0.200 to 0.900) 0.600 (0.500 to 0.700) 0.50",
		"ticks per second 59.0 (58.0 to 60.0) - -",
	} {
		if !slices.Contains(rows, want) {
			t.Errorf("the row %q is not in:\n%s", want, &table)
		}
	}
}
