//go:build linux

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

//go:embed enet/worker.c
var enetSource []byte

// launcher starts workers.
type launcher struct {
	self, dir string
	enet      string
	noENet    error // why there is no ENet worker
}

// newLauncher compiles the ENet worker if it can. The caller must close it.
func newLauncher(ctx context.Context) (*launcher, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "sametick-bench")
	if err != nil {
		return nil, err
	}
	l := &launcher{self: self, dir: dir, enet: filepath.Join(dir, "enet")}
	compiler := strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CC")), "cc"))
	cmd := exec.CommandContext(ctx, compiler[0], append(compiler[1:], "-O2", "-o", l.enet, "-x", "c", "-", "-lenet")...)
	cmd.Stdin = bytes.NewReader(enetSource)
	if output, err := cmd.CombinedOutput(); err != nil {
		first, _, _ := strings.Cut(string(output), "\n")
		l.noENet = fmt.Errorf("it needs a C compiler and libenet-dev: %s", cmp.Or(first, err.Error()))
	}
	return l, nil
}

func (l *launcher) close() { _ = os.RemoveAll(l.dir) }

// present splits contenders into those that can run and those that cannot.
func (l *launcher) present(names []string) (present, missing []string) {
	missing = []string{}
	for _, name := range names {
		if name == "enet" && l.noENet != nil {
			missing = append(missing, name)
		} else {
			present = append(present, name)
		}
	}
	return present, missing
}

// process is a running worker, which ends with its context.
type process struct {
	ctx    context.Context
	cmd    *exec.Cmd
	stdin  io.Writer
	stdout *bufio.Reader
	stderr bytes.Buffer
}

func (l *launcher) start(ctx context.Context, name string, args []string, env ...string) (*process, error) {
	program := l.self
	if name == "enet" {
		program = l.enet
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(append(os.Environ(), workerVariable+"="+name, "GOGC=400", "QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING=true"), env...)
	return startProcess(ctx, cmd)
}

// startProcess takes a command that was made with ctx.
func startProcess(ctx context.Context, cmd *exec.Cmd) (*process, error) {
	p := &process{ctx: ctx, cmd: cmd}
	p.cmd.Stderr = &p.stderr
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	stdin, inErr := p.cmd.StdinPipe()
	stdout, outErr := p.cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return nil, err
	}
	p.stdin, p.stdout = stdin, bufio.NewReader(stdout)
	return p, p.cmd.Start()
}

// tell sends a line. If the worker has died, the next hear says why.
func (p *process) tell(line string) { _, _ = fmt.Fprintln(p.stdin, line) }

func (p *process) hear() (string, error) {
	line, err := p.stdout.ReadString('\n')
	if err == nil {
		return strings.TrimSpace(line), nil
	}
	if p.stop(); p.ctx.Err() != nil {
		return "", fmt.Errorf("the worker did not finish: %w", p.ctx.Err())
	}
	return "", fmt.Errorf("the worker ended early (%v): %s", p.cmd.ProcessState, bytes.TrimSpace(p.stderr.Bytes()))
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}
