package actors

import (
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tactus-go/tactus/internal/host"
	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/stats"
)

func TestAPanicInTheFrameworkFailsATestThatReadsNoLog(t *testing.T) {
	const planted = "TACTUS_TEST_PLANTED_PANIC"
	if os.Getenv(planted) != "" {
		synctest.Test(t, func(*testing.T) {
			log := slog.New(slog.DiscardHandler)
			n, err := Join(t.Context(), Config{System: NewSystem(log), Log: log, Counters: new(stats.Counters), Cluster: mesh.Alone{}}, "")
			if err != nil {
				t.Fatal(err)
			}
			n.send(n.Datagrams, &datagram{Datagram: host.Datagram{Conn: (*connection)(nil)}})
			synctest.Wait()
			_ = n.Close(0)
		})
		return
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), planted+"=1")
	output, err := child.CombinedOutput()
	if err == nil || !strings.Contains(string(output), "nil pointer dereference") || !strings.Contains(string(output), "datagram.go") {
		t.Errorf("the test ended with %v, and printed:\n%s", err, output)
	}
}
