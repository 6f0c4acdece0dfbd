package localdb

import (
	"errors"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Windows has no gentler signal.
const stopSignal, killSignal = syscall.SIGKILL, syscall.SIGKILL

// command runs a program in a process group of its own, so that after
// Ctrl-C it still serves those who are shutting down.
func command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	return cmd
}

func unprivileged(...string) (func(string, ...string) *exec.Cmd, error) { return command, nil }

// guard is a job object. However this process ends, its handle closes, and that ends the job's processes.
type guard struct {
	job windows.Handle
}

func newGuard(string) (*guard, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return nil, errors.Join(err, windows.CloseHandle(job))
	}
	return &guard{job}, nil
}

// watch adds processes to the job.
func (g *guard) watch(pids ...int) error {
	for _, pid := range pids {
		process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
		if err != nil {
			return err
		}
		if err := errors.Join(windows.AssignProcessToJobObject(g.job, process), windows.CloseHandle(process)); err != nil {
			return err
		}
	}
	return nil
}

func (g *guard) dismiss() {
	_ = windows.CloseHandle(g.job)
	g.job = 0
}

func freeze(int) ([]int, error) { return nil, errors.ErrUnsupported }

func thaw([]int) {}
