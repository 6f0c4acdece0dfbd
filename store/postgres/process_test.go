package postgres

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
)

const (
	childURLVariable = "TACTUS_TEST_DATABASE"
	childJobVariable = "TACTUS_TEST_JOB"
)

func TestMain(m *testing.M) {
	url := os.Getenv(childURLVariable)
	if url == "" {
		os.Exit(m.Run())
	}
	fmt.Fprintln(os.Stderr, runChild(url, os.Getenv(childJobVariable)))
	os.Exit(1)
}

// runChild is the child process. It holds the store or claims a record, prints a line, and waits to be killed.
func runChild(url, job string) error {
	ctx := context.Background()
	s, err := Open(ctx, url)
	if err != nil {
		return err
	}
	if job == "hold" {
		_, err = s.Hold(ctx, "child")
	} else {
		_, _, err = s.Claim(ctx, "resting")
	}
	if err != nil {
		return err
	}
	fmt.Println("done")
	_, err = io.Copy(io.Discard, os.Stdin) // ends if the parent has gone
	return err
}

type child struct {
	*exec.Cmd
	output io.Reader
}

func startChild(t *testing.T, url, job string) child {
	t.Helper()
	program, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), program)
	cmd.Env = append(os.Environ(), childURLVariable+"="+url, childJobVariable+"="+job)
	cmd.Stderr = os.Stderr
	output, err := cmd.StdoutPipe()
	must(t, err)
	_, err = cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	return child{cmd, output}
}

// await waits until the child has done its job.
func (c child) await(t *testing.T) child {
	t.Helper()
	_, err := bufio.NewReader(c.output).ReadString('\n')
	must(t, err)
	return c
}

func (c child) kill(t *testing.T) {
	t.Helper()
	must(t, c.Process.Kill())
	_ = c.Wait() // it reports the signal
}
