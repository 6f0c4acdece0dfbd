package results

import (
	"fmt"
	"math"
	"strconv"
)

const (
	// keptUp is the share of each rate that a server must reach to count as holding its players.
	keptUp = 0.97
	// precision is how close the search brings the most players held and the fewest not held.
	precision = 1.12
	// step divides every number of players that is tried, so that rooms are full.
	step = 8
)

// Capacity is the most players that one server holds in one scenario.
type Capacity struct {
	Scenario, Server string
	TickHz, SendHz   int // the rates that it must keep; inputs come at the tick rate

	held, failed         int
	whenHeld, whenFailed Figures
}

// Search runs the server with different numbers of players, from a first guess up to a limit.
func (c *Capacity) Search(players, limit int, run func(players int) (Figures, error)) error {
	for players = (players + step - 1) / step * step; players > c.held && players != c.failed; {
		figures, err := run(players)
		if err != nil {
			return err
		}
		if c.holds(players, figures) {
			c.held, c.whenHeld = players, figures
		} else {
			c.failed, c.whenFailed = players, figures
		}
		if c.failed > 0 && float64(c.failed) <= precision*float64(c.held) {
			break
		}
		players = min(int(math.Round(c.guess()/step))*step, limit)
	}
	return nil
}

func (c *Capacity) guess() float64 {
	switch {
	case c.failed == 0: // aim at filling the busier core
		busiest := max(c.whenHeld["cpu"], c.whenHeld["botCpu"])
		return max(float64(c.held+step), float64(c.held)*min(max(1/busiest, precision), 3))
	case c.held == 0:
		return float64(c.failed) * 2 / 3
	default:
		return float64(c.held+c.failed) / 2
	}
}

func (c *Capacity) holds(players int, f Figures) bool {
	tickHz, ticks := f["tickHz"]
	return int(f["clients"]) == players && (!ticks || tickHz >= keptUp*float64(c.TickHz)) &&
		f["sendHz"] >= keptUp*float64(c.SendHz) && f["inputHz"] >= keptUp*float64(c.TickHz)
}

// Capacities returns the results of searches in Markdown.
func Capacities(all []Capacity) string {
	rows := [][]string{{"Scenario", "Server", "Players held", "Server CPU", "Bots' CPU", "Not held", "Busier then"}}
	for _, c := range all {
		failed, busier := "", ""
		if c.failed > 0 {
			if failed, busier = strconv.Itoa(c.failed), "the server"; c.whenFailed["botCpu"] > c.whenFailed["cpu"] {
				busier = "the bots"
			}
		}
		rows = append(rows, []string{"`" + c.Scenario + "`", c.Server, strconv.Itoa(c.held),
			fmt.Sprintf("%.2f", c.whenHeld["cpu"]), fmt.Sprintf("%.2f", c.whenHeld["botCpu"]), failed, busier})
	}
	return markdown(rows)
}
