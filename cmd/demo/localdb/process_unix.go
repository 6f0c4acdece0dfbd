//go:build unix

package localdb

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

const (
	stopSignal = syscall.SIGINT
	// Both servers exit on this without saving anything. After SIGKILL,
	// PostgreSQL's shared memory would stay, and for a while its children too.
	killSignal = syscall.SIGQUIT
)

// command runs a program in a process group of its own, so that after
// Ctrl-C it still serves those who are shutting down.
func command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// unprivileged returns a [command] that does not run as root, and gives the files to its user.
func unprivileged(files ...string) (func(string, ...string) *exec.Cmd, error) {
	if os.Geteuid() != 0 {
		return command, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return nil, err
	}
	for _, file := range files {
		if err := os.Chown(file, uid, gid); err != nil {
			return nil, err
		}
	}
	return func(program string, args ...string) *exec.Cmd {
		cmd := command(program, args...)
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		return cmd
	}, nil
}

// guard is a shell that reads lists of processes from a pipe. However this process
// ends, the pipe closes; the guard then ends the last list, and deletes the folder.
type guard struct {
	cmd  *exec.Cmd
	pipe io.Writer
}

const guardScript = `
while read -r line; do pids=$line; done
kill -QUIT $pids; kill -CONT $pids
sleep 1; rm -rf -- "$1"`

func newGuard(dir string) (*guard, error) {
	cmd := command("/bin/sh", "-c", guardScript, "localdb-guard", dir)
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &guard{cmd, pipe}, cmd.Start()
}

// watch replaces the list of processes.
func (g *guard) watch(pids ...int) error {
	_, err := fmt.Fprintln(g.pipe, strings.Trim(fmt.Sprint(pids), "[]"))
	return err
}

func (g *guard) dismiss() {
	_ = g.cmd.Process.Kill()
	_ = g.cmd.Wait()
}

// freeze stops a process and its children, and returns them all.
// A signal to the group would not do: each child of PostgreSQL leaves it.
func freeze(pid int) ([]int, error) {
	if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
		return nil, err
	}
	pids, err := children(pid)
	for _, child := range pids {
		_ = syscall.Kill(child, syscall.SIGSTOP) // it may have ended
	}
	return append(pids, pid), err
}

func thaw(pids []int) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, syscall.SIGCONT) // it may have ended
	}
}

func children(parent int) ([]int, error) {
	table, err := processTable()
	var pids []int
	for line := range strings.Lines(table) {
		var pid, itsParent int
		if _, err := fmt.Sscan(line, &pid, &itsParent); err == nil && itsParent == parent {
			pids = append(pids, pid)
		}
	}
	return pids, err
}

// processTable returns a line for each process, with its id and its parent's.
func processTable() (string, error) {
	if runtime.GOOS != "linux" { // where small images have no ps
		table, err := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=").Output()
		return string(table), err
	}
	var table strings.Builder
	files, err := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range files {
		stat, _ := os.ReadFile(file) // "pid (name) state parent ...", or nothing if it has ended
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 {
			fmt.Fprintf(&table, "%s %s\n", filepath.Base(filepath.Dir(file)), fields[1])
		}
	}
	return table.String(), err
}
