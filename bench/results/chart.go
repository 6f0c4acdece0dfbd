package results

import (
	"fmt"
	"html"
	"strings"
)

// The chart's layout, in pixels.
const (
	margin     = 16
	labelWidth = 56
	panelWidth = 250
	longestBar = 190
	barPitch   = 17
	groupGap   = 14
	headGap    = 59
)

var (
	ourColors   = []string{"#0b62c4", "#6fb1f2", "#1f9e89", "#8a63d2"}
	theirColors = []string{"#e07b1a", "#9aa0a6", "#5f6368"}
)

// Chart returns an SVG image with a panel for each main figure: a bar for each
// median, and a line for its range. The comparisons must be of the same servers.
func Chart(all []Comparison) string {
	panels, servers := []figure{cpu, memory, tickGap}, all[0].Series
	group := len(servers)*barPitch + groupGap
	headHeight := headGap + (len(servers)+len(panels)-1)/len(panels)*barPitch
	width, height := 2*margin+labelWidth+len(panels)*panelWidth, headHeight+len(all)*group
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12">
<title>What each server costs in each scenario. Shorter bars are better.</title>
<rect width="100%%" height="100%%" fill="#fff"/>
`, width, height)
	text := func(x, y float64, weight, content string) {
		fmt.Fprintf(&b, "<text x=\"%.0f\" y=\"%.0f\" font-weight=\"%s\">%s</text>\n", x, y, weight, html.EscapeString(content))
	}
	bar := func(x, y, length float64, color string) {
		fmt.Fprintf(&b, "<rect x=\"%.0f\" y=\"%.0f\" width=\"%.1f\" height=\"14\" fill=\"%s\"/>\n", x, y, length, color)
	}

	colors := colorsOf(servers)
	for i, s := range servers {
		x, y := float64(margin+labelWidth+i%len(panels)*panelWidth), float64(margin+i/len(panels)*barPitch)
		bar(x, y, 14, colors[i])
		text(x+20, y+11, "normal", s.Name)
	}
	for row, c := range all {
		text(margin, float64(headHeight+row*group+len(servers)*barPitch/2), "bold", c.Scenario)
	}
	for column, f := range panels {
		x, scale := float64(margin+labelWidth+column*panelWidth), longestBar/highest(all, f)
		text(x, float64(headHeight-12), "bold", f.label)
		for row, c := range all {
			for i, s := range c.Series {
				values, y := s.sorted(f.key), float64(headHeight+row*group+i*barPitch)
				if len(values) == 0 {
					continue
				}
				low, high := x+values[0]*scale, x+values[len(values)-1]*scale
				bar(x, y, median(values)*scale, colors[i])
				fmt.Fprintf(&b, "<path d=\"M%.1f %.0fH%.1f\" stroke=\"#222\"/>\n", low, y+7, high)
				text(high+5, y+11, "normal", fmt.Sprintf("%.*f", f.decimals, median(values)))
			}
		}
	}
	return b.String() + "</svg>\n"
}

func colorsOf(servers []Series) (colors []string) {
	var ours, theirs int
	for _, s := range servers {
		if s.Ours {
			colors, ours = append(colors, ourColors[ours%len(ourColors)]), ours+1
		} else {
			colors, theirs = append(colors, theirColors[theirs%len(theirColors)]), theirs+1
		}
	}
	return colors
}

func highest(all []Comparison, f figure) (top float64) {
	for _, c := range all {
		for _, s := range c.Series {
			for _, run := range s.Runs {
				top = max(top, run[f.key])
			}
		}
	}
	return top
}
