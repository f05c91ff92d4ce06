package traffic_test

import (
	"bytes"
	"cmp"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/tooltest"
	"github.com/sametick/sametick/lab"
)

type dissected struct {
	times   []int64
	payload int64
}

// tshark gives what Wireshark finds in a capture, by protocol, source and destination.
func tshark(t *testing.T, capture []byte) map[string]*dissected {
	t.Helper()
	if tooltest.Need(t, "tshark"); testing.Short() {
		t.Skip("runs tshark")
	}
	path := filepath.Join(t.TempDir(), "capture")
	if err := os.WriteFile(path, capture, 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{"-n", "-r", path, "-o", "ipv6.tso_support:TRUE", "-Y", "(udp or tcp) and not icmp and not icmpv6", "-T", "fields", "-E", "occurrence=l"}
	for field := range strings.FieldsSeq("frame.time_epoch ipv6.src ip.src ipv6.dst ip.dst udp.srcport udp.dstport udp.length tcp.srcport tcp.dstport tcp.len") {
		args = append(args, "-e", field)
	}
	var complaints bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "tshark", args...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("tshark: %v: %s", err, &complaints)
	}
	number := func(field string) int64 {
		n, err := strconv.ParseInt(strings.Replace(field, ".", "", 1), 10, 64)
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	flows := map[string]*dissected{}
	for line := range strings.Lines(string(out)) {
		f := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		protocol, transport, header := "udp", f[5:], int64(8)
		if f[5] == "" {
			protocol, transport, header = "tcp", f[8:], 0
		}
		key := protocol + " " + net.JoinHostPort(cmp.Or(f[1], f[2]), transport[0]) + " " + net.JoinHostPort(cmp.Or(f[3], f[4]), transport[1])
		flow := cmp.Or(flows[key], &dissected{})
		flows[key] = &dissected{append(flow.times, number(f[0])), flow.payload + number(transport[2]) - header}
	}
	return flows
}

// medianGap is in milliseconds, and found by sorting.
func medianGap(times []int64) float64 {
	var gaps []int64
	for i := 1; i < len(times); i++ {
		gaps = append(gaps, max(times[i]-times[i-1], 0))
	}
	if len(gaps) == 0 {
		return 0
	}
	slices.Sort(gaps)
	return float64(gaps[(len(gaps)-1)/2]+gaps[len(gaps)/2]) / 2e6
}

func equalsTshark(t *testing.T, capture []byte, atLeast int) {
	t.Helper()
	theirs := tshark(t, capture)
	if len(theirs) < atLeast {
		t.Errorf("tshark found only %d flows", len(theirs))
	}
	for _, f := range read(t, capture).Flows {
		key := f.Protocol + " " + f.Src.String() + " " + f.Dst.String()
		want := theirs[key]
		if want == nil {
			t.Errorf("tshark has no %s", key)
			continue
		}
		delete(theirs, key)
		duration, median := float64(slices.Max(want.times)-slices.Min(want.times))/1e9, medianGap(want.times)
		if f.Packets != int64(len(want.times)) || f.PayloadBytes != want.payload || math.Abs(f.Duration-duration) > 2e-9 || math.Abs(f.MedianGap-median) > 2e-6 {
			t.Errorf("%s: %d packets, %d bytes, %v s, %v ms; tshark has %d, %d, %v, %v", key, f.Packets, f.PayloadBytes, f.Duration, f.MedianGap, len(want.times), want.payload, duration, median)
		}
	}
	for key := range theirs {
		t.Errorf("only tshark has %s", key)
	}
}

func TestEveryLinkAndOddPacketEqualsTshark(t *testing.T) {
	t.Parallel()
	// Cut short, the two flows of IPv6 fragments are never whole.
	equalsTshark(t, everyLink(), len(links)*(2*kinds-2))
}

func TestTimeThatGoesBackEqualsTshark(t *testing.T) {
	t.Parallel()
	frames := links[1].frames(20000, 1<<16)
	equalsTshark(t, classic(big, time.Microsecond, 1, append(frames[len(frames)/2:], frames[:len(frames)/2]...)), kinds)
}

func TestTheLabsCaptureEqualsTshark(t *testing.T) {
	t.Parallel()
	var capture bytes.Buffer
	if _, err := lab.Run(&arena.Game, lab.Options[arena.State]{Players: 3, Link: "lte,loss=5%,dup=1%", For: 5 * time.Second, Seed: 1, Capture: &capture}); err != nil {
		t.Fatal(err)
	}
	equalsTshark(t, capture.Bytes(), 6)
}

func recorded(t *testing.T, name string) []byte {
	t.Helper()
	folder := os.Getenv("SAMETICK_DATA")
	if folder == "" {
		t.Skip("needs SAMETICK_DATA")
	}
	capture, err := os.ReadFile(filepath.Join(folder, "captures", name))
	if err != nil {
		t.Fatal(err)
	}
	return capture
}

func TestRealCapturesEqualTshark(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"race.pcapng", "rawip.pcap"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			equalsTshark(t, recorded(t, name), 2)
		})
	}
}
