package cluster

import "testing"

func TestANodeMayBeAliveIfItIsHeardOrHasYetToAnswer(t *testing.T) {
	const own, other = "127.0.0.1:1", "127.0.0.1:2"
	refused := new(line)
	refused.failure.Store(new("connection refused"))
	for name, c := range map[string]struct {
		peer peer
		want bool
	}{
		"heard":                      {peer{address: other, line: new(line), taken: 1, missed: lifeReports}, true},
		"heard, but out of reach":    {peer{address: other, line: refused, taken: 1}, true},
		"fallen silent":              {peer{address: other, line: new(line), taken: 1, missed: lifeReports + 1}, false},
		"just greeted":               {peer{address: other, line: new(line)}, true},
		"greeted in vain":            {peer{address: other, line: new(line), missed: lifeReports + 1}, false},
		"at a port that is closed":   {peer{address: other, line: refused}, false},
		"at this node's own address": {peer{address: own, line: new(line)}, false},
	} {
		ps := &peers{port: &port{address: own}, byID: map[string]*peer{"id": &c.peer}}
		if got := ps.mayBeAlive("id"); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
