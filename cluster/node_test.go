//go:build unix

package cluster_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/tactus-go/tactus/internal/admin"
	"github.com/tactus-go/tactus/internal/transport"
)

// mortal gives a node the default lease. The others' is so long that a busy machine cannot cost them it.
const mortal = "-lease=6s"

// node is a process that runs serveNode.
type node struct {
	*testbed
	args                  []string
	addr, nodeAddr, admin string
	logFile               string
	process               *exec.Cmd
	exited                chan struct{}
}

var readyLine = regexp.MustCompile(`(?m)^ready \S+ (\S+)\n`)

// lastPort counts from below the ports that the system or localdb hand out, so that a stopped node's stay free.
var lastPort, firstPort = new(atomic.Int32), rand.Int32N(4000)

func (b *testbed) freeAddr() string {
	for {
		addr := fmt.Sprint("127.0.0.1:", 6000+(firstPort+lastPort.Add(1))%4000)
		if udp, tcp, err := transport.Bind(addr); err == nil {
			_, _ = udp.Close(), tcp.Close()
			return addr
		}
	}
}

// prepare returns a node that has yet to be launched. Its arguments override the usual ones.
func (b *testbed) prepare(args ...string) *node {
	n := &node{testbed: b, addr: b.freeAddr(), nodeAddr: b.freeAddr()}
	n.args = append([]string{
		"-addr", n.addr, "-node-addr", n.nodeAddr, "-admin", "127.0.0.1:0", "-lease", "60s",
		"-etcd", b.etcd, "-cluster-name", b.name, "-store", b.store,
	}, args...)
	return n
}

func (b *testbed) start(args ...string) *node {
	b.t.Helper()
	return b.prepare(args...).start()
}

// refused runs a node that must fail, with some texts in its output, which it returns.
func (b *testbed) refused(args []string, want ...string) string {
	b.t.Helper()
	n := b.prepare(args...)
	n.launch()
	until(b.t, "the node fails or is ready", func() bool { return n.ended() || readyLine.MatchString(n.log()) })
	if !n.ended() || n.process.ProcessState.ExitCode() != 1 || slices.ContainsFunc(want, func(text string) bool { return !n.logged(text) }) {
		b.t.Errorf("want the node to fail with %q", want)
	}
	return n.log()
}

func (n *node) launch() {
	log, err := os.Create(filepath.Join(n.t.TempDir(), "log"))
	must(n.t, err)
	defer log.Close()
	process, exited := exec.Command(os.Args[0], n.args...), make(chan struct{})
	process.Env = append(os.Environ(), asNode+"=1", "GORACE=atexit_sleep_ms=0")
	process.Stdout, process.Stderr = log, log
	_, err = process.StdinPipe()
	must(n.t, err)
	must(n.t, process.Start())
	n.process, n.exited, n.logFile = process, exited, log.Name()
	go func() {
		_ = process.Wait()
		close(exited)
	}()
	n.t.Cleanup(func() {
		_ = process.Process.Kill()
		<-exited
		text, _ := os.ReadFile(log.Name())
		if regexp.MustCompile(`DATA RACE|panic`).Match(text) {
			n.t.Error("a node had a data race or a panic")
		}
		if n.t.Failed() {
			n.t.Logf("the log of the node at %s:\n%s", n.addr, text)
		}
	})
}

// start runs the node, or runs it again at the same addresses, and waits until it is ready.
func (n *node) start() *node {
	n.t.Helper()
	n.launch()
	until(n.t, "the node is ready", func() bool { return n.ended() || readyLine.MatchString(n.log()) })
	found := readyLine.FindStringSubmatch(n.log())
	if found == nil {
		n.t.Fatal("the node did not start")
	}
	n.admin = strings.TrimSuffix(found[1], "/")
	return n
}

func (n *node) ended() bool {
	select {
	case <-n.exited:
		return true
	default:
		return false
	}
}

func (n *node) signal(s syscall.Signal) { must(n.t, n.process.Process.Signal(s)) }

func (n *node) stop() {
	n.t.Helper()
	n.signal(syscall.SIGTERM)
	if until(n.t, "the node has stopped", n.ended); !n.process.ProcessState.Success() {
		n.t.Fatalf("after SIGTERM: %v", n.process.ProcessState)
	}
}

func (n *node) kill() {
	n.signal(syscall.SIGKILL)
	<-n.exited
}

func (n *node) log() string {
	text, err := os.ReadFile(n.logFile)
	must(n.t, err)
	return string(text)
}

func (n *node) logged(text string) bool { return strings.Contains(n.log(), text) }

func (n *node) untilLogged(text string) {
	n.t.Helper()
	until(n.t, "a node logs "+text, func() bool { return n.logged(text) })
}

func (n *node) call(method, path string) (status int, body []byte) {
	n.t.Helper()
	request, err := http.NewRequestWithContext(n.t.Context(), method, n.admin+path, nil)
	must(n.t, err)
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	must(n.t, err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	must(n.t, err)
	return response.StatusCode, body
}

func (n *node) get(path string, answer any) {
	n.t.Helper()
	_, body := n.call(http.MethodGet, path)
	must(n.t, json.Unmarshal(body, answer))
}

// members returns the cluster as the node sees it.
func (n *node) members() (members []admin.Node) {
	n.get("/api/nodes", &members)
	return members
}

// id returns "" while the node is not a member.
func (n *node) id() string {
	for _, m := range n.members() {
		if m.Self {
			return m.ID
		}
	}
	return ""
}

// rooms returns the names of the rooms that run on the node.
func (n *node) rooms() (names []string) {
	var server struct{ Worlds []admin.Status }
	n.get("/api/server", &server)
	for _, w := range server.Worlds {
		names = append(names, n.roomNames[w.Key])
	}
	return names
}

func (n *node) metric(name string) float64 {
	n.t.Helper()
	_, body := n.call(http.MethodGet, "/metrics")
	_, rest, _ := strings.Cut(string(body), "\n"+name+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		n.t.Fatalf("the node has no metric %s", name)
	}
	return value
}

func addrsOf(nodes ...*node) (addrs []string) {
	for _, n := range nodes {
		addrs = append(addrs, n.addr)
	}
	return addrs
}

// untilRunning waits until the nodes between them run just these rooms, once each.
func (b *testbed) untilRunning(names []string, nodes ...*node) {
	b.t.Helper()
	until(b.t, fmt.Sprint("each of the rooms ", names, " runs once"), func() bool {
		var running []string
		for _, n := range nodes {
			running = append(running, n.rooms()...)
		}
		return slices.Equal(slices.Sorted(slices.Values(running)), names)
	})
}
