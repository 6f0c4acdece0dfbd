package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tactus-go/tactus/bench/results"
)

// process is a running program, in a process group of its own with any that it starts.
type process struct {
	cmd   *exec.Cmd
	input io.Writer
	lines *bufio.Scanner // standard output and error together
}

func start(ctx context.Context, program string, args ...string) (*process, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	cmd.Stderr = cmd.Stdout
	return &process{cmd, input, bufio.NewScanner(output)}, cmd.Start()
}

func (p *process) kill() {
	_ = p.cmd.Cancel()
	_ = p.cmd.Wait()
}

// await reads up to a line with the prefix, and returns the rest of it.
func (p *process) await(prefix string) (string, error) {
	var skipped strings.Builder
	for p.lines.Scan() {
		if rest, ok := strings.CutPrefix(p.lines.Text(), prefix); ok {
			return rest, nil
		}
		skipped.WriteString("\n" + p.lines.Text())
	}
	return "", fmt.Errorf("%s ended or timed out before it printed %q%s", p.cmd, prefix, &skipped)
}

func (p *process) awaitFigures() (results.Figures, error) {
	rest, err := p.await("{")
	if err != nil {
		return nil, err
	}
	return results.Parse("{" + rest)
}

// lap returns what the stopwatch of a server has measured since the last call.
func (p *process) lap() (results.Figures, error) {
	if _, err := fmt.Fprintln(p.input); err != nil {
		return nil, fmt.Errorf("ask %s for its ticks: %w", p.cmd, err)
	}
	return p.awaitFigures()
}

// reading is what a process has used by some moment.
type reading struct {
	at       time.Time
	cpu      time.Duration
	resident int // bytes
}

func (r reading) coresSince(before reading) float64 {
	return (r.cpu - before.cpu).Seconds() / r.at.Sub(before.at).Seconds()
}

func (p *process) usage() (reading, error) {
	pid := p.cmd.Process.Pid
	// The id that clock_getcpuclockid(3) gives. This clock counts nanoseconds, and /proc only hundredths.
	clock := int32(^pid<<3 | 2)
	var cpu unix.Timespec
	if err := unix.ClockGettime(clock, &cpu); err != nil {
		return reading{}, fmt.Errorf("read the CPU time of %s: %w", p.cmd, err)
	}
	now := time.Now()
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	if err != nil {
		return reading{}, err
	}
	var pages, residentPages int
	_, err = fmt.Sscan(string(statm), &pages, &residentPages)
	return reading{now, time.Duration(cpu.Nano()), residentPages * os.Getpagesize()}, err
}
