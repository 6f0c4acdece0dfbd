package results

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
)

func comparison(t *testing.T) Comparison {
	series := func(name string, ours bool, lines ...string) Series {
		s := Series{Name: name, Ours: ours}
		for _, line := range lines {
			figures, err := Parse(line)
			if err != nil {
				t.Fatal(err)
			}
			s.Runs = append(s.Runs, figures)
		}
		return s
	}
	return Comparison{"crowd", []Series{
		series("ours", true, `{"cpu":0.9,"rssMB":60,"closeReasons":{}}`, `{"cpu":0.2,"rssMB":60}`, `{"cpu":0.3,"rssMB":60}`),
		series("<theirs>", false, `{"cpu":0.7}`, `{"cpu":0.5}`),
	}}
}

func wantRows(t *testing.T, table string, want ...string) {
	t.Helper()
	var rows []string
	for line := range strings.Lines(table) {
		rows = append(rows, strings.Join(strings.Fields(line), " "))
	}
	for _, row := range want {
		if !slices.Contains(rows, row) {
			t.Errorf("the row %q is not in:\n%s", row, table)
		}
	}
}

func TestTheTableHasMediansAndSpread(t *testing.T) {
	wantRows(t, comparison(t).Table(),
		"| `crowd` | ours | <theirs> |",
		"| Server CPU, cores | 0.30 (0.20–0.90) | 0.60 (0.50–0.70) |",
		"| Resident memory, MiB | 60 | |")
}

func TestRatiosCoverTheFiguresThatBothServersHave(t *testing.T) {
	c := comparison(t)
	for _, c.Series[1].Ours = range []bool{false, true} {
		table := Ratios([]Comparison{c})
		if wantRows(t, table, "| Server CPU | ours ÷ <theirs> | 0.50 |"); strings.Count(table, "÷") != 1 {
			t.Errorf("want one ratio in:\n%s", table)
		}
	}
}

func TestTheChartDrawsMediansToScale(t *testing.T) {
	var svg struct {
		Text []string `xml:"text"`
		Rect []struct {
			Width string `xml:"width,attr"`
		} `xml:"rect"`
	}
	if err := xml.Unmarshal([]byte(Chart([]Comparison{comparison(t)})), &svg); err != nil {
		t.Fatal(err)
	}
	// The background and the key come first. The highest value, 0.9, takes the whole length.
	if ours, theirs := svg.Rect[3].Width, svg.Rect[4].Width; ours != "63.3" || theirs != "126.7" || !slices.Contains(svg.Text, "<theirs>") {
		t.Errorf("the bars are %s and %s long, and the texts %q", ours, theirs, svg.Text)
	}
}

func TestTheSearchClosesInOnTheMostPlayersHeld(t *testing.T) {
	for _, most := range []int{0, 30, 100, 333, 900, 5000} {
		const limit = 2000
		c, runs := Capacity{TickHz: 60, SendHz: 20}, 0
		err := c.Search(100, limit, func(players int) (Figures, error) {
			runs++
			load := float64(players) / float64(most)
			f := Figures{"clients": float64(players), "cpu": min(load/2, 1), "botCpu": min(load, 1.1), "sendHz": 20, "inputHz": 60}
			if players > most {
				f["inputHz"] = 50
			}
			return f, nil
		})
		if want := min(most, limit); err != nil || c.held > want || float64(c.held+step)*precision < float64(want) || runs > 8 {
			t.Errorf("found %d of %d in %d runs: %v", c.held, want, runs, err)
		}
		if table := Capacities([]Capacity{c}); strings.Contains(table, "the bots") != (most < limit) {
			t.Errorf("the bots give out at %d players, but the table is:\n%s", most, table)
		}
	}
}
