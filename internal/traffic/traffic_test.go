package traffic_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/sametick/sametick/internal/traffic"
)

func zipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data) // a Buffer does not fail
	w.Close()
	return out.Bytes()
}

func warns(r *traffic.Report, text string) bool {
	return len(r.Warnings) == 1 && strings.Contains(r.Warnings[0], text)
}

func TestEveryFormatAndLinkGivesTheSameReport(t *testing.T) {
	var want *traffic.Report
	for i, l := range links {
		frames := l.frames(20000, 1<<16)
		for i := range frames {
			frames[i].at = epoch + time.Duration(i)*time.Second/8
		}
		order := []binary.AppendByteOrder{big, little}[i%2]
		micro := classic(order, time.Microsecond, l.number, frames)
		for format, capture := range map[string][]byte{
			"pcap": micro, "nanosecond pcap": classic(order, time.Nanosecond, l.number, frames),
			"two gzip members": append(zipped(micro[:999]), zipped(micro[999:])...),
			"pcapng":           section(order, tap{147, 6, 1e6, nil}, tap{l.number, 0x80 | 30, 1 << 30, frames}),
		} {
			got := read(t, capture)
			if want == nil {
				want = got
			}
			if len(got.Flows) != kinds || len(got.Warnings) > 0 || !reflect.DeepEqual(got, want) {
				t.Errorf("%s as %s: %+v", l.name, format, got)
			}
		}
	}
}

func TestTheRaceHasItsReferenceFigures(t *testing.T) {
	flows := read(t, recorded(t, "race.pcapng")).Flows
	for i, want := range [][4]int64{{48587, 8888, 452529, 27902}, {9998, 8788, 414161, 23792}} {
		f := flows[i]
		if got := [4]int64{int64(f.Src.Port()), f.Packets, f.PayloadBytes, int64(f.MedianGap*1000 + 0.5)}; got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

// crowd interleaves flows whose gaps range from nothing to minutes, and sometimes go back.
func crowd(packets, flows int) (frames []frame, times map[int][]int64) {
	random := rand.New(rand.NewPCG(1, 2))
	times = map[int][]int64{}
	clocks := make([]time.Duration, flows)
	for range packets {
		port := random.IntN(1 + random.IntN(flows))
		clocks[port] += time.Duration(random.Int64N(2<<random.IntN(1+port%38)) - 1)
		frames = append(frames, sent(clocks[port], port, random.IntN(8)))
		times[port] = append(times[port], int64(clocks[port]))
	}
	return frames, times
}

func TestMediansAreExactWhenTheSpoolIsOnDisk(t *testing.T) {
	frames, times := crowd(200_000, 5000)
	capture, folder := raw(frames), t.TempDir()
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, folder)
	}
	r := read(t, capture)
	if len(r.Flows) != len(times) || !warns(r, "older than the one before") {
		t.Fatalf("%d flows of %d, %q", len(r.Flows), len(times), r.Warnings)
	}
	for i, f := range r.Flows {
		at := times[int(f.Src.Port())]
		if f.MedianGap != medianGap(at) || f.Duration != float64(slices.Max(at)-slices.Min(at))/1e9 || (f.Shape != nil) != (i < traffic.MaxShapes) {
			t.Fatalf("%+v should have a median of %v", f, medianGap(at))
		}
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("left %v behind", left)
	}
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, filepath.Join(folder, "missing"))
	}
	if _, err := traffic.Read(bytes.NewReader(capture)); err == nil || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("with no temporary folder: %v", err)
	}
}

func TestFlowsPastTheLimitAreCountedInAWarning(t *testing.T) {
	var frames []frame
	for i := range traffic.MaxFlows + 7 {
		f := sent(0, i&0xffff, 0)
		f.data[15] = byte(i >> 16)
		frames = append(frames, f)
	}
	r := read(t, raw(append(frames, frames[5])))
	if len(r.Flows) != traffic.MaxFlows || r.Flows[0].Packets != 2 || !warns(r, ": 7 in all") {
		t.Errorf("%d flows, the first %+v, %q", len(r.Flows), r.Flows[0], r.Warnings)
	}
}

func TestNothingIsAllocatedForAPacket(t *testing.T) {
	allocations := func(copies int) float64 {
		whole := slices.DeleteFunc(links[1].frames(20000, 1<<16), func(f frame) bool { return f.length > 400 })
		capture := section(little, tap{1, 6, 1e6, slices.Repeat(whole, copies)})
		return testing.AllocsPerRun(1, func() { read(t, capture) })
	}
	if few, many := allocations(10), allocations(100); many > few+100 {
		t.Errorf("%v allocations grew to %v", few, many)
	}
}

func TestACaptureCutAnywhereGivesItsFiguresSoFar(t *testing.T) {
	frames := []frame{sent(0, 1, 9), sent(time.Second, 1, 9), sent(2*time.Second, 1, 9)}
	for name, write := range map[string]func([]frame) []byte{
		"pcap": raw, "pcapng": func(f []frame) []byte { return section(big, tap{rawIP, 6, 1e6, f}) },
	} {
		whole, header := write(frames), len(write(nil))
		each := (len(whole) - header) / len(frames)
		for n := 0; header+n <= len(whole); n++ {
			r := read(t, whole[:header+n])
			if cut := n%each != 0; r.Packets != int64(n/each) || r.Truncated != cut || warns(r, "cut off") != cut {
				t.Errorf("%s cut %d bytes after its header: %+v", name, n, r)
			}
		}
	}
	many, _ := crowd(5000, 1)
	packed := zipped(raw(many))
	if r := read(t, packed[:len(packed)/2]); !r.Truncated || r.Packets < 2000 || r.Packets > 3000 {
		t.Errorf("half a gzip file: %+v", r)
	}
	if r := read(t, packed[:len(packed)-1]); !r.Truncated || r.Packets != 5000 {
		t.Errorf("a gzip file without its last byte: %+v", r)
	}
}

func TestDamageEndsACaptureWithAWarning(t *testing.T) {
	one := []frame{sent(0, 1, 9)}
	ng := section(little, tap{rawIP, 6, 1e6, one})
	badSum := zipped(raw(one))
	badSum[len(badSum)-8]++
	for name, capture := range map[string][]byte{
		"a huge record":      longs(little, raw(one), 0, 0, -1, -1),
		"a huge block":       slices.Concat(ng, longs(little, nil, 6, -4, 0)),
		"an empty block":     slices.Concat(ng, longs(little, nil, 99, 0, 0)),
		"unequal lengths":    slices.Concat(ng, longs(little, nil, 6, 32, 0, 0, 0, 0, 0, 36)),
		"an overrun":         slices.Concat(ng, block(little, 6, longs(little, nil, 0, 0, 0, -1, -1))),
		"no such interface":  slices.Concat(ng, block(little, 6, longs(little, nil, 1, 0, 0, 0, 0))),
		"too fine a clock":   slices.Concat(ng, section(big, tap{rawIP, 0xff, 1, one})),
		"a wrong gzip check": badSum,
	} {
		if r := read(t, capture); r.Packets != 1 || !r.Truncated || !warns(r, "damaged") {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestOldAndUntimedBlocksCount(t *testing.T) {
	p := plain(1, 12)
	r := read(t, slices.Concat(section(little, tap{rawIP, 6, 1e6, []frame{sent(0, 1, 12)}}),
		block(little, 2, append(longs(little, nil, 7<<16, 0, 5000, 40, 40), p...)), block(little, 3, append(longs(little, nil, 40), p...))))
	if f := r.Flows[0]; f.PayloadBytes != 36 || f.Duration != 0.005 || !warns(r, "no timestamp") {
		t.Errorf("%+v", r)
	}
}

func TestAnUnknownLinkBesideAKnownOneIsAWarning(t *testing.T) {
	one := []frame{sent(0, 1, 9)}
	if r := read(t, section(big, tap{147, 6, 1e6, one}, tap{rawIP, 6, 1e6, one})); r.Packets != 1 || !warns(r, "147") {
		t.Errorf("%+v", r)
	}
}

func TestWhatIsNoCaptureIsRefusedWithItsCause(t *testing.T) {
	for _, c := range [][2]string{
		{"", "empty"}, {string(zipped(nil)), "empty"}, {"hi", "not a pcap"}, {"tick,id,x,y\n", "not a pcap"},
		{string(zipped([]byte("tick,id,x,y\n"))), "not a pcap"}, {"\x1f\x8b\x00", "gzip"},
		{string(raw(nil)[:20]), "within its header"}, {string(section(big)[:20]), "within its header"},
		{string(classic(big, time.Microsecond, 147, []frame{sent(0, 1, 1)})), "link type 147"},
	} {
		if _, err := traffic.Read(iotest.OneByteReader(strings.NewReader(c[0]))); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%q: %v, want %q", c[0], err, c[1])
		}
	}
}

func FuzzAnyFileGivesAnErrorOrAConsistentReport(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 10 * len(links) {
		l := links[i%len(links)]
		frames := l.frames(20000, []int{random.IntN(100), 1 << 16}[i%3/2])[:40]
		capture := [][]byte{classic(big, time.Microsecond, l.number, frames), section(little, tap{l.number, 6, 1e6, frames})}[i%2]
		for range 10 {
			capture[random.IntN(len(capture))] = byte(random.Uint32())
		}
		f.Add(capture)
	}
	f.Fuzz(func(t *testing.T, capture []byte) {
		r, err := traffic.Read(bytes.NewReader(capture))
		if err != nil {
			return
		}
		packets := r.Packets
		for _, flow := range r.Flows {
			if packets -= flow.Packets; flow.PayloadBytes < 0 || flow.Duration < 0 || flow.MedianGap < 0 {
				t.Errorf("%+v", flow)
			}
		}
		if _, err := json.Marshal(r); err != nil || packets != 0 {
			t.Errorf("%d packets in no flow; %v", packets, err)
		}
	})
}
