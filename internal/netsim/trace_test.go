package netsim

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
)

func asUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

var savedTraces = map[string]string{
	"a heading":         "Uplink, 2 March\ntime (ms)\n0\n5\n5\n120\n",
	"a spreadsheet":     "\"ms\";\n0,0;\n\"5\";;\n;\n5.00,\n120 ms\n",
	"cut off":           "0\n5\n5\n120\n12",
	"plain":             "0\n5\n5\n120\n",
	"no final newline":  "0\n5\n5\n120",
	"CRLF with a BOM":   "\uFEFF0\r\n5\r\n5\r\n120\r\n",
	"CR":                "0\r5\r5\r120\r",
	"blanks":            "\n 0\t\n\n5 \n5\u00A0\n120\n\n\x1A",
	"comments":          "# caf\xE9, 2016\n0\n5 # twice\n5\n120\n#end",
	"UTF-16LE":          asUTF16("\uFEFF0\r\n5\r\n5\r\n120\r\n", binary.LittleEndian),
	"UTF-16BE":          asUTF16("\uFEFF0\n5\n5\n120", binary.BigEndian),
	"UTF-16LE, no mark": asUTF16("0\n5\n5\n120\n", binary.LittleEndian),
	"UTF-16BE, no mark": asUTF16("0\n5\n5\n120\n", binary.BigEndian),
}

func TestTraceReadsTheSameHoweverItWasSaved(t *testing.T) {
	for name, content := range savedTraces {
		trace, err := loadTrace(writeFile(t, content))
		if err != nil || !slices.Equal(trace.millis, []uint32{0, 5, 5, 120}) {
			t.Errorf("%s: got %v, %v", name, trace, err)
		}
	}
}

func TestBadTraceNamesFileAndLine(t *testing.T) {
	for content, want := range map[string]string{
		"":                       ": the trace is empty",
		"# nothing\n\n":          ": the trace is empty",
		"0\n0\n\n":               ":2: the trace ends at 0 ms",
		"time\nspeed\n":          `:1: "time" is not a millisecond`,
		"1\r\n\r\n2.5\r\n":       `:3: "2.5" is not a millisecond`,
		"1\n-2\n":                `:2: "-2" is not a millisecond`,
		"1\n#DIV/0!\n3\n":        ":2: #DIV/0! is a spreadsheet's error",
		"1,000\n":                `:1: "1,000" is not a millisecond: its "," may group thousands`,
		"1\nend\n2\n":            `:2: "end" is not a millisecond`,
		"100\n99":                ":2: time goes back",
		"# cut\n100\n10\n":       ":3: time goes back from 100 to 10 ms",
		"1700000000000\n":        ":1: 1700000000000 ms is over 24 hours",
		"99999999999999999999\n": ":1: 99999999999999999999 ms is over 24 hours",
		"1\x00\n\x002\x003":      ":2: ",
	} {
		path := writeFile(t, content)
		checkMentions(t, "up="+path, path+want)
	}
}

func TestOversizedTraceIsRefused(t *testing.T) {
	path := writeFile(t, "1\n")
	if err := os.Truncate(path, maxTraceBytes+1); err != nil {
		t.Fatal(err)
	}
	checkMentions(t, "up="+path, path+": the file is over 32 MiB")
}

func TestTraceOpportunities(t *testing.T) {
	type sending struct {
		at    time.Duration
		sizes []int
	}
	for name, c := range map[string]struct {
		settings string
		sends    []sending
		want     []arrival
	}{
		"small packets share one":   {"", []sending{{0, []int{700, 800, 32}}}, []arrival{{0, 10 * ms}, {1, 10 * ms}, {2, 20 * ms}}},
		"a packet spans two":        {"", []sending{{0, []int{1000, 1000, 1000}}}, []arrival{{0, 10 * ms}, {1, 20 * ms}, {2, 20 * ms}}},
		"a repeated line counts":    {"", []sending{{0, []int{4500, 32}}}, []arrival{{0, 20 * ms}, {1, 50 * ms}}},
		"unused capacity is lost":   {"", []sending{{0, []int{32}}, {10 * ms, []int{32}}}, []arrival{{0, 10 * ms}, {1, 20 * ms}}},
		"the last line is the loop": {"", []sending{{50 * ms, []int{32}}, {5021 * ms, []int{32}}}, []arrival{{0, 60 * ms}, {1, 5050 * ms}}},
		"delay comes after":         {"delay=15ms", []sending{{0, []int{32}}}, []arrival{{0, 25 * ms}}},
		"rate comes before":         {"rate=64kbit", []sending{{0, []int{100, 100}}}, []arrival{{0, 20 * ms}, {1, 50 * ms}}},
		"the queue drops its tail":  {"queue=1", []sending{{0, []int{32, 32}}}, []arrival{{0, 10 * ms}}},
		"loss applies":              {"loss=100%", []sending{{0, []int{32}}}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPair(mustParse(t, c.settings+",up="+writeFile(t, "10\n20\n20\n50\n")), seed)
			for _, s := range c.sends {
				p.send(s.at, s.sizes...)
			}
			checkArrivals(t, readAll(p.host, later), c.want...)
		})
	}
}

func TestTraceAppliesToItsOwnDirection(t *testing.T) {
	p := newPair(mustParse(t, "down="+writeFile(t, "10\n")), seed)
	p.send(0, 100)
	p.host.Write(p.client.Addr(), numbered(7, 4))
	p.host.Flush(0)
	checkArrivals(t, readAll(p.host, later), arrival{0, 0})
	checkArrivals(t, readAll(p.client, later), arrival{7, 10 * ms})
}

func TestPacketsWaitingForATraceFollowTheNewLink(t *testing.T) {
	for spec, want := range map[string]time.Duration{"perfect": 25 * ms, "up=" + writeFile(t, "10\n"): 30 * ms} {
		p := newPair(mustParse(t, "up="+writeFile(t, "60000\n")), seed)
		p.send(0, 100)
		p.link.Set(25*ms, mustParse(t, spec))
		checkArrivals(t, readAll(p.host, later), arrival{0, want})
	}
}

// checkCapacity keeps a trace's queue full for two loops.
func checkCapacity(t *testing.T, path string, lines int) {
	const size = 1100
	spec := mustParse(t, "up="+path)
	period := spec.Up.at(int64(lines) - 1)
	p, delivered := newPair(spec, seed), 0
	// The queue fills in the millisecond before the loops that count.
	for now := period - ms; now < 3*period; now += ms {
		if got := len(readAll(p.host, now)); now >= period {
			delivered += got
		}
		p.send(now, slices.Repeat([]int{size}, defaultQueue-p.link.up.pipe.len())...)
	}
	checkNear(t, "bytes delivered", float64(delivered*size), float64(2*lines*1500), size)
}

func TestSaturatedTraceDeliversItsCapacity(t *testing.T) {
	checkCapacity(t, writeFile(t, "0\n0\n3\n4\n4\n4\n90\n100\n"), 8)
}

func TestRecordedTracesDeliverTheirCapacity(t *testing.T) {
	data := os.Getenv("SAMETICK_DATA")
	if data == "" {
		t.Skip("set SAMETICK_DATA to the folder that holds links/ to test the recorded traces")
	}
	for _, name := range []string{"ATT-LTE-driving-2016.up", "ATT-LTE-driving-2016.down", "Verizon-LTE-short.up", "Verizon-LTE-short.down"} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(data, "links", name)
			content, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			checkCapacity(t, path, len(strings.Fields(string(content))))
		})
	}
}

func FuzzParseTrace(f *testing.F) {
	for _, content := range savedTraces {
		f.Add([]byte(content), uint32(120))
	}
	f.Fuzz(func(t *testing.T, data []byte, millis uint32) {
		trace, err := parseTrace("fuzz.up", data)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "fuzz.up:") {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		now := time.Duration(millis) * ms
		if i := trace.after(now); trace.at(i) <= now || i > 0 && trace.at(i-1) > now {
			t.Fatalf("opportunity %d of %v is not the first after %v", i, trace.millis, now)
		}
	})
}
