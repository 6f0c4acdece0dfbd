//go:build unix

package server_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/session"
)

// serverMode makes the test binary a server, whose Stop "returns" or "hangs".
const serverMode = "TACTUS_TEST_SERVER"

func TestMain(m *testing.M) {
	mode := os.Getenv(serverMode)
	if mode == "" {
		os.Exit(m.Run())
	}
	server := tactus.New(tactus.Config{Addr: "127.0.0.1:0"})
	server.AddWorld("arena", script{stop: func(g *game) {
		if fmt.Println("stopping"); mode == "hangs" {
			waitForAMinute(g)
		}
	}}.constructor(new(record)), oneStanding)
	server.OnReady(func(at tactus.Listening) { fmt.Println(at.Addr) })
	if err := server.Run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// startProcess returns a server, and a function that waits for its next line of output.
func startProcess(t *testing.T, mode string) (server *exec.Cmd, nextLine func() string) {
	t.Helper()
	program, err := os.Executable()
	must(t, err)
	server = exec.CommandContext(t.Context(), program)
	server.Env = append(os.Environ(), serverMode+"="+mode, "GORACE=atexit_sleep_ms=0")
	server.Stderr = os.Stderr
	output, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	lines := bufio.NewScanner(output)
	return server, func() string {
		lines.Scan()
		return lines.Text()
	}
}

func TestRule8ShutdownStartsAtSIGINTOrSIGTERM(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			server, nextLine := startProcess(t, "returns")
			ann, err := client.Connect(t.Context(), nextLine(), client.Config{})
			must(t, err)
			defer ann.Close()
			must(t, ann.Join(t.Context(), session.Target{Kind: "arena"}))

			must(t, server.Process.Signal(signal))
			expect(t, "the output", nextLine(), "stopping")
			<-ann.Done()
			expectCause(t, ann.Err(), session.Shutdown, shuttingDown)
			must(t, server.Wait())
		})
	}
}

func TestASecondSignalEndsTheProcessAtOnce(t *testing.T) {
	server, nextLine := startProcess(t, "hangs")
	nextLine()
	must(t, server.Process.Signal(syscall.SIGTERM))
	expect(t, "the output", nextLine(), "stopping")

	exited := make(chan error, 1)
	go func() { exited <- server.Wait() }()
	// Nothing tells when the server has given up its handler, so the signal is repeated.
	for again := time.Tick(10 * time.Millisecond); len(exited) == 0; <-again {
		_ = server.Process.Signal(syscall.SIGTERM)
	}
	expectError(t, <-exited, "signal: terminated")
}
