package netsim

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestParseFillsEveryField(t *testing.T) {
	up, down := writeFile(t, "1\n"), writeFile(t, "2\n")
	got := mustParse(t, "delay=50ms,jitter=5ms,loss=7%,burst=2.5,dup=1%,reorder=0.5%,rate=1.5Mbit,queue=10,up="+up+", DOWN = "+down)
	want := Spec{
		Delay: 50 * ms, Jitter: 5 * ms, Loss: 0.07, Burst: 2.5, Dup: 0.01, Reorder: 0.005,
		Rate: 1_500_000, Queue: 10, Up: got.Up, Down: got.Down,
	}
	if got != want || got.Up.at(0) != ms || got.Down.at(0) != 2*ms {
		t.Errorf("got %v, want %v", got, want)
	}
}

var goodSpecs = map[string]string{
	"":                                "perfect",
	" Perfect ":                       "perfect",
	"delay=0,loss=0,dup=0%":           "perfect",
	"loss=0%,burst=3":                 "perfect",
	"lan":                             "delay=500µs,jitter=100µs,rate=1Gbit,queue=1000",
	"wifi":                            "delay=15ms,jitter=5ms,loss=1%,rate=30Mbit",
	"dsl":                             "delay=25ms,jitter=2ms,loss=0.2%,rate=2Mbit",
	"lte":                             "delay=40ms,jitter=10ms,loss=0.5%,rate=10Mbit",
	"bungie":                          "delay=200ms,jitter=20ms,loss=5%,rate=64kbit",
	"WiFi , Loss = 10 % ,burst=3,":    "delay=15ms,jitter=5ms,loss=10%,burst=3,rate=30Mbit",
	"rate=1500 KBIT/s, delay=1.5 S":   "delay=1.5s,rate=1.5Mbit",
	"delay=60s,jitter=250us,dup=.25%": "delay=1m0s,jitter=250µs,dup=0.25%",
	"loss=80%,burst=4":                "loss=80%,burst=4",
	"loss=100%,reorder=7%,rate=1bit":  "loss=100%,reorder=7%,rate=1bit",

	"distance=4263km,medium=Vacuum":                             "delay=14.22ms",
	"wifi,distance=100 mi":                                      "delay=15.788ms,jitter=5ms,loss=1%,rate=30Mbit",
	"up.rate=1Mbit,rate=8Mbit,delay=1ms":                        "delay=1ms,up.rate=1Mbit,down.rate=8Mbit",
	"up.delay=1ms,down.delay=1ms":                               "delay=1ms",
	"down.loss=5%,burst=3":                                      "down.loss=5%,down.burst=3",
	"up.rate=1Mbit,queue=9,cross=1kbit,priority=game,aqm=CoDel": "up.rate=1Mbit,up.queue=9,up.aqm=codel,up.cross=1kbit,up.priority=game",
	"rate=1Mbit,cross=0,priority=game,aqm=none":                 "rate=1Mbit",
	"mtu=576,down.oversize=drop":                                "mtu=576,down.oversize=drop",
}

func TestParseToleratesSpacesAndCase(t *testing.T) {
	for text, want := range goodSpecs {
		if got := mustParse(t, text).String(); got != want {
			t.Errorf("%q parses as %s, want %s", text, got, want)
		}
	}
}

// badSpecs gives, for each spec, what its error must mention.
var badSpecs = map[string][]string{
	"wfi":                   {"`wfi`", presetNames},
	"latency=5ms":           {"`latency=5ms`", SettingNames},
	"loss=5%,wifi":          {"`wifi`", "must come first"},
	"wifi,lte":              {"`lte`", "only one"},
	"loss=1%,LOSS=2%":       {"`LOSS=2%`", "twice"},
	"delay=50ms loss=5%":    {"commas"},
	"loss=0,5%":             {"`5%`", "with a point"},
	"delay=":                {"missing", "50ms"},
	"delay=50":              {"`delay=50`", "unit", "50ms"},
	"jitter=-5ms":           {"`jitter=-5ms`", "negative"},
	"delay=5msec":           {`"msec"`, "us, ms or s"},
	"delay=1 5ms":           {"`delay=1 5ms`", "space"},
	"jitter=1 .5ms":         {"space"},
	"rate=1 000kbit":        {"space"},
	"delay=61s":             {"at most 60s"},
	"delay=9999999999999h":  {"at most 60s"},
	"loss=5":                {"ambiguous", "5%"},
	"loss=0.05":             {"ambiguous", "0.05% or 5%"},
	"loss=101%":             {"above 100%"},
	"dup=NaN%":              {"not a number"},
	"reorder=5ms":           {"percentage"},
	"burst=3":               {"`burst=3`", "add a loss"},
	"loss=5%,burst=0.5":     {"from 1"},
	"loss=90%,burst=2":      {"`burst=2`", "loss=90%", "burst=9 or more"},
	"loss=100%,burst=2":     {"never ends"},
	"rate=64":               {"unit is missing", "kbit"},
	"rate=64kbps":           {`"kbps"`, "kbit"},
	"rate=0kbit":            {"loss=100%"},
	"rate=1001Gbit":         {"1000Gbit"},
	"rate=1Mbit,queue=0":    {"`queue=0`", "from 1"},
	"rate=1Mbit,queue=2.5":  {"whole number"},
	"rate=1Mbit,queue=10kB": {"packets"},
	"queue=10":              {"`queue=10`", "add rate="},
	"up=":                   {"path"},
	"ping=saved.txt":        {"`ping=saved.txt`", "output of ping"},

	"distance=4263":              {"`distance=4263`", "km"},
	"distance=2000000km":         {"at most 1000000km"},
	"distance=9km,delay=60s":     {"keep the two to 60s"},
	"medium=vacuum":              {"add distance="},
	"distance=1m,medium=tin":     {"fibre", "vacuum"},
	"lte,aqm=red":                {"codel or none"},
	"cross=1Mbit":                {"`cross=1Mbit`", "add rate="},
	"lan,cross=2Gbit":            {"at most 1Gbit"},
	"lte,priority=game":          {"add cross="},
	"mtu=20":                     {"from 68 to 65535"},
	"oversize=drop":              {"add mtu="},
	"ttl=3":                      {"add routers="},
	"reroute=0":                  {"50ms"},
	"routers=":                   {"path"},
	"up.delay=5":                 {"`up.delay=5`", "unit"},
	"up.speed=5":                 {"`up.speed=5`", SettingNames},
	"up.down=file":               {"down=FILE"},
	"up.rate=1Mbit,down.queue=5": {"`down.queue=5`", "add rate="},
}

func checkMentions(t *testing.T, spec string, wants ...string) {
	t.Helper()
	_, err := Parse(spec)
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives the error %v, which lacks %q", spec, err, want)
		}
	}
}

func TestErrorsNameTheSettingAndTheFix(t *testing.T) {
	for spec, wants := range badSpecs {
		checkMentions(t, spec, wants...)
	}
}

func TestMissingTraceIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent.down")
	if _, err := Parse("down=" + path); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v, want a missing file called %s", err, path)
	}
}

func FuzzParse(f *testing.F) {
	for spec := range goodSpecs {
		f.Add(spec)
	}
	for spec := range badSpecs {
		f.Add(spec)
	}
	f.Add("routers=a,up.ttl=3,reroute=2s,down.ping=b,up=c,cross=1Mbit,priority=game")
	f.Add("up=a,down=b=c,queue=1")
	f.Fuzz(func(t *testing.T, text string) {
		// Fuzzed paths must not reach the file system.
		load := files{
			trace:   func(path string) (*Trace, error) { return &Trace{path: path}, nil },
			ping:    func(path string) (*Recording, error) { return &Recording{path: path}, nil },
			routers: func(path string) (*Routers, error) { return &Routers{path: path}, nil },
		}
		spec, err := parse(text, load)
		if err != nil {
			return
		}
		if again, err := parse(spec.String(), load); err != nil || again.String() != spec.String() || !slices.Equal(again.settings(), spec.settings()) {
			t.Fatalf("%q prints as %v, which parses as %v, %v", text, spec, again, err)
		}
		usable := spec.inRange()
		if spec.Queue == 0 {
			usable.Queue = 0
		}
		if usable != spec {
			t.Fatalf("%q parses as %v, which is out of range", text, spec)
		}
	})
}
