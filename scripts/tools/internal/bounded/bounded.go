// Package bounded runs commands that may hang, flood their output or eat memory.
package bounded

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

const (
	// addressSpace is for each process, and inherited by those that it starts.
	addressSpace = 12 << 30
	// fileSize also bounds the output, which goes to a file.
	fileSize = 1 << 30
	// keptOutput is more than any test prints on purpose.
	keptOutput = 64 << 20
)

// A Runner runs commands one after another, and adds up the processor time that they take.
type Runner struct {
	// Limit is the time that each command may take.
	Limit time.Duration
	CPU   time.Duration
}

// Run returns standard output and standard error as they were interleaved.
// If the command fails, the error holds them too.
func (r *Runner) Run(folder, program string, args ...string) ([]byte, error) {
	log, err := os.CreateTemp("", "output")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	os.Remove(log.Name())

	ctx, cancel := context.WithTimeout(context.Background(), r.Limit)
	defer cancel()
	limits := []string{fmt.Sprint("--as=", addressSpace), fmt.Sprint("--fsize=", fileSize), "--core=0", program}
	command := exec.CommandContext(ctx, "prlimit", append(limits, args...)...)
	command.Dir, command.Stdout, command.Stderr = folder, log, log
	command.Env = append(command.Environ(), "GOFLAGS=", "GOWORK=off", "GOPROXY=off")
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }

	failure := command.Run()
	if state := command.ProcessState; state != nil {
		r.CPU += state.UserTime() + state.SystemTime()
	}
	if failure != nil && ctx.Err() != nil {
		failure = fmt.Errorf("still running after %v", r.Limit)
	}
	output, err := io.ReadAll(io.NewSectionReader(log, 0, keptOutput))
	if failure != nil {
		return output, fmt.Errorf("%w\n%s", failure, output)
	}
	return output, err
}

// Each calls work for every item, on at most jobs goroutines.
func Each[T any](jobs int, items []T, work func(T)) {
	var group sync.WaitGroup
	turns := make(chan struct{}, max(jobs, 1))
	for _, item := range items {
		turns <- struct{}{}
		group.Go(func() {
			work(item)
			<-turns
		})
	}
	group.Wait()
}
