package encode

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/sametick/sametick/internal/tooltest"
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
	awaitDeath(t, string(pid))
}

func awaitDeath(t *testing.T, pid string) {
	eventually(t, "the orphan is dead", func() bool {
		stat, err := os.ReadFile("/proc/" + pid + "/stat")
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
}

// script writes a program that stands in for ffmpeg.
func script(t *testing.T, body string) string {
	path := filepath.Join(t.TempDir(), "ffmpeg")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestHungSubprocessOfAWrapperDiesToo(t *testing.T) {
	cfg := fakeConfig(io.Discard)
	t.Setenv("WRAPPED", cfg.FFmpeg)
	cfg.FFmpeg = script(t, `"$WRAPPED" "$@"; exit`)
	s := openSync(t, cfg)
	frame, err := s.Encode(ordering(answerThenHang), at(0))
	if s.Close(); err != nil {
		t.Fatal(err)
	}
	_, pid := madeBy(frame)
	awaitDeath(t, strconv.Itoa(pid))
}

func TestChooseGoesOnPastAnEncoderThatIsListedAndBroken(t *testing.T) {
	tooltest.Need(t, "ffmpeg")
	broken := script(t, `case "$*" in *libvpx*) exit 1;; esac; exec ffmpeg "$@"`)
	if got, err := Choose("", broken, nil); got != H264 || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
