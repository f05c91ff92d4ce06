//go:build unix

package compat

import (
	"fmt"
	"go/ast"
	"go/types"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/compat/surface"
	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/server"
)

// The commands and their flags are held by the test of the same name in cmd/sametick.
func TestSurfaceIsAsRecorded(t *testing.T) {
	if testing.Short() {
		t.Skip("this builds and reads the source")
	}
	all := readSources(t, "server", "internal/lobby", "internal/lobby/api", "internal/lobby/relay", "internal/lobby/command", "internal/commands",
		"internal/traffic", "internal/video/stream", "internal/transport/web/internal/offer", "internal/transport/web/internal/stream", "internal/state", "internal/netsim")
	for name, facts := range map[string]func(*testing.T, map[string]*source) []string{
		"reports": reportFacts, "lobby": lobbyFacts, "server": serverFacts, "metrics": metricFacts, "words": wordFacts,
	} {
		t.Run(name, func(t *testing.T) { surface.Hold(t, "../../api/"+name+".txt", facts(t, all)) })
	}
}

func prefixed(prefix string, words []string) (all []string) {
	for _, word := range words {
		all = append(all, prefix+word)
	}
	return all
}

func (s *source) typeOf(t *testing.T, name string) types.Type {
	object := s.Scope().Lookup(name)
	if object == nil {
		t.Fatalf("%s has no %s; give its new name here", s.Path(), name)
	}
	return object.Type()
}

// printers says which command prints each type.
var printers = map[string]string{
	"commands.botsReport": "bots", "lab.CheckReport": "check", "lab.Report": "lab", "playability.Summary": "lab --sweep",
	"probe.Report": "probe", "commands.replayReport": "replay",
	"commands.caseList": "review list", "commands.caseReport": "review show, vote", "commands.fetched": "review fetch",
	"api.Bans": "review bans", "api.BanRecord": "review ban, lift", "api.Reviewers": "review reviewers, grant, revoke",
}

// reportFacts follows every type that reaches writeJSON.
func reportFacts(t *testing.T, all map[string]*source) []string {
	s := all["internal/commands"]
	facts := jsonKeys("traffic: ", all["internal/traffic"].typeOf(t, "Report"), nil)
	var follow func(function string, parameter int)
	follow = func(function string, parameter int) {
		for f := range nodes[*ast.FuncDecl](s.files...) {
			for name := range nodes[*ast.Ident](f) {
				if name.Name != function || s.Instances[name].TypeArgs == nil {
					continue
				}
				printed := s.Instances[name].TypeArgs.At(parameter)
				typeName := strings.TrimPrefix(types.TypeString(printed, (*types.Package).Name), "*")
				if p, ok := printed.(*types.TypeParam); ok {
					follow(f.Name.Name, p.Index())
				} else if facts = append(facts, jsonKeys(printers[typeName]+": ", printed, nil)...); printers[typeName] == "" {
					t.Errorf("say in printers which command prints a %s", typeName)
				}
			}
		}
	}
	follow("writeJSON", 0)
	return facts
}

var isRoute = regexp.MustCompile(`^(GET|POST|PUT|PATCH|DELETE) /`).MatchString

// lobbyFacts finds each call that registers a route, the types that its handler has, and the parameters that it reads.
func lobbyFacts(t *testing.T, all map[string]*source) (facts []string) {
	s, api := all["internal/lobby"], all["internal/lobby/api"]
	status := map[string]string{api.typeOf(t, "Status").String(): "status"}
	for statement := range nodes[*ast.ExprStmt](s.files...) {
		call, ok := statement.X.(*ast.CallExpr)
		if !ok || !slices.Contains([]string{"handle", "operate", "Handle", "HandleFunc"}, callee(call).Name) {
			continue
		}
		route := append(s.words(call), "")[0]
		if !isRoute(route) {
			continue
		}
		facts = append(append(facts, route), prefixed(route+" ?", s.parameters(call.Args[len(call.Args)-1]))...)
		for i, sides := 0, s.Instances[callee(call)].TypeArgs; i < sides.Len(); i++ {
			facts = append(facts, jsonKeys(route+[]string{" takes ", " gives "}[i], sides.At(i), status)...)
		}
	}
	facts = append(facts, jsonKeys("status ", api.typeOf(t, "Status"), nil)...)
	for label, name := range map[string]string{
		"error ": "Error", "GET /v1/watch takes ": "Greeting", "GET /v1/watch gives ": "Push",
		"GET /v1/match/watch takes ": "Ear", "GET /v1/match/watch gives ": "Bulletin",
	} {
		facts = append(facts, jsonKeys(label, api.typeOf(t, name), status)...)
	}
	for spec := range nodes[*ast.ValueSpec](s.files...) {
		if spec.Names[0].Name == "statuses" {
			for pair := range nodes[*ast.KeyValueExpr](spec) {
				facts = append(facts, fmt.Sprint("error code ", s.words(pair.Key)[0], " ", s.Types[pair.Value].Value))
			}
		}
	}
	atDesk(t, filepath.Join(t.TempDir(), "lobby.db"), opening, func(d desk) {
		for _, word := range api.constants() {
			if !isRoute(word) {
				facts = append(facts, "word "+word)
			} else if code := d.send("", word, nil).Code; code == 404 || code == 405 || !slices.Contains(facts, word) {
				d.t.Errorf("%s answers %d, or its handler was not found", word, code)
			}
		}
	})
	return facts
}

// parameters lists those of the URL that a handler reads.
func (s *source) parameters(handler ast.Node) (names []string) {
	for call := range nodes[*ast.CallExpr](s.reach(handler)...) {
		if f, ok := s.Uses[callee(call)].(*types.Func); ok && f.Signature().Recv() != nil && len(call.Args) > 0 {
			if on := f.Signature().Recv().Type().String(); on == "net/url.Values" || strings.HasSuffix(on, "lobby.query") {
				names = append(names, s.words(call.Args[0])...)
			}
		}
	}
	return names
}

// arguments lists the constant first arguments of the calls of some functions.
func (s *source) arguments(functions ...string) (all []string) {
	for call := range nodes[*ast.CallExpr](s.files...) {
		if slices.Contains(functions, callee(call).Name) {
			all = append(all, s.words(call.Args[0])...)
		}
	}
	return all
}

// cases lists the strings that some functions switch on.
func (s *source) cases(functions ...string) (all []string) {
	for f := range nodes[*ast.FuncDecl](s.files...) {
		for clause := range nodes[*ast.CaseClause](f) {
			for _, e := range clause.List {
				if slices.Contains(functions, f.Name.Name) && s.Types[e].Value != nil {
					all = append(all, s.words(e)...)
				}
			}
		}
	}
	return all
}

func serverFacts(t *testing.T, all map[string]*source) []string {
	video := all["internal/video/stream"]
	script, err := os.ReadFile("../video/stream/page/stream.js")
	must(t, err)
	var options []string
	for _, taken := range regexp.MustCompile(`const \{(.*)\} = options;`).FindAllStringSubmatch(string(script), -1) {
		for item := range strings.SplitSeq(regexp.MustCompile(`\(.*?\)`).ReplaceAllString(taken[1], ""), ",") {
			options = append(options, strings.Fields(item)[0])
		}
	}
	return slices.Concat(
		prefixed("video stream.js option ", options),
		prefixed("server route ", all["server"].arguments("Handle", "HandleFunc")),
		prefixed("server offer word ", all["internal/transport/web/internal/offer"].constants()),
		prefixed("server subprotocol ", all["internal/transport/web/internal/stream"].constants()),
		prefixed("video route /", video.cases("ServeHTTP")),
		jsonKeys("video route /play takes ", video.typeOf(t, "offer"), nil),
		jsonKeys("video route /play gives ", video.typeOf(t, "answer"), nil),
		prefixed("video stream.js ", regexp.MustCompile(`export function \w+|localStorage\[.*\]`).FindAllString(string(script), -1)),
	)
}

// metricFacts scrapes a real lobby and a real server. That shows no vector before its first use, so those come from the source.
func metricFacts(t *testing.T, all map[string]*source) (facts []string) {
	srv, err := server.Listen(server.Config{Addr: "127.0.0.1:0", Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	defer srv.Close()
	answer, err := http.Get("http://" + srv.Addr() + "/metrics")
	must(t, err)
	defer answer.Body.Close()
	scraped, err := io.ReadAll(answer.Body)
	must(t, err)
	atDesk(t, filepath.Join(t.TempDir(), "lobby.db"), opening, func(d desk) { scraped = append(scraped, d.send("", "GET /metrics", nil).Body.Bytes()...) })
	for _, found := range regexp.MustCompile(`(?m)^# TYPE (sametick_.*)|^(sametick_\w+\{.*\})`).FindAllStringSubmatch(string(scraped), -1) {
		if !strings.Contains(found[2], "_bucket{") {
			facts = append(facts, found[1]+found[2])
		}
	}
	for path, prefix := range map[string]string{"server": "sametick_", "internal/lobby": "sametick_lobby_", "internal/lobby/relay": "sametick_lobby_relay_"} {
		s := all[path]
		for call := range nodes[*ast.CallExpr](s.files...) {
			if kind := regexp.MustCompile(`^New(Counter|Gauge|Histogram)(Vec)?$`).FindStringSubmatch(callee(call).Name); kind != nil {
				name := prefix + strings.TrimPrefix(s.words(call.Args[0])[0], prefix)
				if facts = append(facts, name+" "+strings.ToLower(kind[1])); kind[2] != "" {
					facts = append(facts, prefixed(name+" label ", s.words(call.Args[1]))...)
				}
			}
		}
	}
	return facts
}

// wordFacts are what people write in tags, link specs, flags and the environment.
func wordFacts(t *testing.T, all map[string]*source) (facts []string) {
	state, links := all["internal/state"], all["internal/netsim"]
	for spec := range nodes[*ast.ValueSpec](state.files...) {
		if spec.Names[0].Name == "optionNames" {
			facts = prefixed("tag ", state.words(spec))
		}
	}
	for _, name := range links.cases("preset") {
		s, err := netsim.Parse(name)
		must(t, err)
		facts = append(facts, fmt.Sprintf("link preset %s: delay %v, jitter %v, loss %v, rate %v, queue %v", name, s.Delay, s.Jitter, s.Loss, s.Rate, s.Queue))
	}
	for _, m := range everyModel() {
		facts = append(facts, fmt.Sprintf("model %d %[1]v", m))
	}
	for i := range 32 {
		if one, parsed := sametick.Techniques(1<<i), new(sametick.Techniques); parsed.UnmarshalText([]byte(one.String())) == nil && *parsed == one {
			facts = append(facts, fmt.Sprint("technique ", one))
		}
		if policy := sametick.SuspendPolicy(i); new(sametick.SuspendPolicy).UnmarshalText([]byte(policy.String())) == nil {
			facts = append(facts, fmt.Sprint("suspend policy ", policy))
		}
	}
	for _, path := range []string{"internal/commands", "internal/lobby/command"} {
		for _, file := range all[path].files {
			facts = append(facts, prefixed("variable ", slices.DeleteFunc(all[path].words(file), func(word string) bool { return !isVariable(word) }))...)
		}
	}
	facts = slices.Concat(facts, prefixed("queue key ", compared(all["internal/lobby/command"], "key")), prefixed("action ", compared(all["internal/commands"], "verb")))
	return slices.Concat(facts, prefixed("tag value ", state.cases("setValue")),
		prefixed("link word ", links.cases("set", "setFull", "parseMedium")), understood(t))
}

// compared lists the words with which a package compares a variable of this name.
func compared(s *source, variable string) (words []string) {
	for e := range nodes[*ast.BinaryExpr](s.files...) {
		name, isName := e.X.(*ast.Ident)
		if word, isWord := e.Y.(*ast.BasicLit); isName && isWord && name.Name == variable && len(word.Value) > len(`""`) {
			words = append(words, strings.Trim(word.Value, `"`))
		}
	}
	return words
}

// understood are link specs with each unit and each choice, and what they mean.
func understood(t *testing.T) (facts []string) {
	for _, spec := range []string{
		"delay=1s,jitter=500us,loss=5%,burst=3,dup=1%,reorder=0.5%", "up.delay=20ms,down.delay=30ms",
		"distance=3000km,medium=fibre", "distance=100mi", "distance=5000m,medium=vacuum",
		"rate=9600bit,queue=10", "rate=64kbit/s", "rate=1Gbit,aqm=none,cross=0,priority=none", "rate=2Mbit,aqm=codel,cross=1Mbit,priority=game",
		"mtu=1280,oversize=drop", "mtu=1280,oversize=fragment",
	} {
		s, err := netsim.Parse(spec)
		must(t, err)
		facts = append(facts, fmt.Sprintf("link spec %s means %v", spec, s))
	}
	return facts
}

var isVariable = regexp.MustCompile(`^SAMETICK_[A-Z_]+$`).MatchString
