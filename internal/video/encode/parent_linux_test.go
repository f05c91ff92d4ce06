package encode

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// This test is not parallel, so any child is its own.
func TestCloseLeavesNoSubprocessEvenIfTheyHang(t *testing.T) {
	v := watch(t, fakeConfig(io.Discard))
	v.exchange(0)
	v.picture.Pix[0] = hangIfStarting
	v.RequestKeyframe()
	v.exchange(1)
	v.picture.Pix[0] = hang
	v.offer(2)
	v.Close()
	if pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); !errors.Is(err, syscall.ECHILD) {
		t.Errorf("a child remains: wait4 gives %d, %v", pid, err)
	}
	if s := v.Stats(); s.Restarts != 1 || s.Failures != 0 {
		t.Errorf("%+v", s)
	}
}

func TestHungSubprocessDiesWithItsParent(t *testing.T) {
	t.Parallel()
	pid, err := exec.CommandContext(t.Context(), fakeConfig(io.Discard).FFmpeg, "be-a-parent").Output()
	if err != nil || len(pid) == 0 {
		t.Fatalf("the parent printed %q: %v", pid, err)
	}
	eventually(t, "the orphan is dead", func() bool {
		stat, err := os.ReadFile("/proc/" + string(pid) + "/stat")
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
}
