package results

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

type figure struct {
	key, label string
	decimals   int
}

var (
	cpu     = figure{"cpu", "Server CPU, cores", 2}
	memory  = figure{"rssMB", "Resident memory, MiB", 0}
	tickGap = figure{"tickP99Ms", "p99 gap between ticks, ms", 1}
	size    = figure{"bytesPerSnapshot", "Bytes per snapshot", 0}

	costs = []figure{cpu, memory, tickGap, size, {"inputAckP50Ms", "Input to snapshot, median ms", 1}}
	// checks show whether a server was given, and did, the whole workload.
	checks = []figure{
		{"tickHz", "Ticks a second", 1}, {"sendHz", "Snapshots a second", 1}, {"inputHz", "Inputs a second", 1},
		{"lane", "Bots on the lane", 0}, {"botCpu", "Bots' CPU, cores", 2},
	}
)

// Table returns each server's medians and spread, in Markdown.
func (c Comparison) Table() string {
	rows := [][]string{{"`" + c.Scenario + "`"}}
	for _, s := range c.Series {
		rows[0] = append(rows[0], s.Name)
	}
	for _, f := range slices.Concat(costs, checks) {
		row := []string{f.label}
		for _, s := range c.Series {
			row = append(row, spread(s.sorted(f.key), f.decimals))
		}
		rows = append(rows, row)
	}
	return markdown(rows)
}

func spread(sorted []float64, decimals int) string {
	if len(sorted) == 0 {
		return ""
	}
	low, high := fmt.Sprintf("%.*f", decimals, sorted[0]), fmt.Sprintf("%.*f", decimals, sorted[len(sorted)-1])
	if low == high {
		return low
	}
	return fmt.Sprintf("%.*f (%s–%s)", decimals, median(sorted), low, high)
}

// Ratios returns the ratios of the medians in Markdown, with a column for each
// comparison. All must be of the same servers.
func Ratios(all []Comparison) string {
	rows := [][]string{{"Figure", "Servers"}}
	for _, c := range all {
		rows[0] = append(rows[0], "`"+c.Scenario+"`")
	}
	servers := all[0].Series
	for _, f := range costs {
		name, _, _ := strings.Cut(f.label, ",")
		for _, pair := range pairs(servers) {
			row := []string{name, servers[pair[0]].Name + " ÷ " + servers[pair[1]].Name}
			for _, c := range all {
				if ours, theirs := c.Series[pair[0]].sorted(f.key), c.Series[pair[1]].sorted(f.key); len(ours) > 0 && len(theirs) > 0 {
					row = append(row, fmt.Sprintf("%.2f", median(ours)/median(theirs)))
				}
			}
			if len(row) == len(rows[0]) {
				rows = append(rows, row)
			}
		}
	}
	return markdown(rows)
}

// pairs sets each of our servers against each rival or, if there is none, against the last.
func pairs(servers []Series) (found [][2]int) {
	alone := !slices.ContainsFunc(servers, func(s Series) bool { return !s.Ours })
	for j, theirs := range servers {
		for i, ours := range servers {
			if i != j && ours.Ours && (!theirs.Ours || alone && j == len(servers)-1) {
				found = append(found, [2]int{i, j})
			}
		}
	}
	return found
}

// markdown lays out a table whose first row is its head, so that it also reads well in a terminal.
func markdown(rows [][]string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	rule := make([]string, len(widths))
	for i, width := range widths {
		rule[i] = strings.Repeat("-", width)
	}
	var b strings.Builder
	for _, row := range slices.Insert(rows, 1, rule) {
		for i, cell := range row {
			fmt.Fprintf(&b, "| %-*s ", widths[i], cell)
		}
		b.WriteString("|\n")
	}
	return b.String()
}
