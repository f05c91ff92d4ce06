package lab

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/meter"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

// Cost is what one thing adds to the mean player's traffic, in bytes a second.
type Cost struct {
	// Kind is header, table, field, event, command or other. A table is the sum
	// of its fields, and all but the tables add up to the whole.
	Kind string `json:"kind"`
	// Name is a Go name or path, or a description in parentheses.
	Name string  `json:"name"`
	Up   float64 `json:"up_bytes_per_s"`
	Down float64 `json:"down_bytes_per_s"`
}

// udpHeaders is the size of IPv4's and UDP's.
const udpHeaders = 28

// till implements meter.Meter, for the hosts or for the clients.
type till struct {
	packets, size, update, fresh, repeated int
	draft                                  []drafted
	rows                                   map[rowPart]float64 // bits
	messages                               map[message]float64 // bits
}

type rowPart struct{ table, part int }

type drafted struct {
	rowPart
	bits float64
}

type message struct {
	kind     meter.Kind
	field    int
	reliable bool
}

func newTill() *till { return &till{rows: map[rowPart]float64{}, messages: map[message]float64{}} }

func (t *till) Packet(size, update, fresh, repeated int) {
	t.packets, t.size, t.update, t.fresh, t.repeated = t.packets+1, t.size+size, t.update+update, t.fresh+fresh, t.repeated+repeated
}

func (t *till) Message(kind meter.Kind, field, bits int, reliable bool) {
	t.messages[message{kind, field, reliable}] += float64(bits)
}

func (t *till) Draft() { t.draft = t.draft[:0] }

func (t *till) Row(table, part int, bits float64) {
	t.draft = append(t.draft, drafted{rowPart{table, part}, bits})
}

func (t *till) Keep() {
	for _, d := range t.draft {
		t.rows[d.rowPart] += d.bits
	}
}

type costName struct{ kind, name string }

// itemise gives the bytes of each thing. rest names what the updates hold beside rows and events.
func (t *till) itemise(plan *state.Plan, rest costName, into map[costName]float64) {
	into[costName{"header", "(IP and UDP)"}] += float64(t.packets * udpHeaders)
	into[costName{"header", "(encryption)"}] += float64(t.packets * (transport.Overhead - udpHeaders))
	into[costName{"header", "(acknowledgements and framing)"}] += float64(t.size - t.update - t.fresh - t.repeated)
	into[costName{"other", "(reliable data, sent again)"}] += float64(t.repeated)
	updates, reliable := map[costName]float64{}, map[costName]float64{}
	for _, p := range slices.SortedFunc(maps.Keys(t.rows), func(a, b rowPart) int { return cmp.Or(a.table-b.table, a.part-b.part) }) {
		updates[costName{"field", p.name(plan)}] += t.rows[p] / 8
	}
	for m, bits := range t.messages {
		name, pool := costName{"event", ""}, updates
		if m.kind == meter.Command {
			name = costName{"command", plan.Commands[m.field].Name}
		} else {
			name.name = plan.Events[m.field].Name
		}
		if m.reliable {
			pool = reliable
		}
		pool[name] += bits / 8
	}
	share(updates, t.update, rest, into)
	share(reliable, t.fresh, costName{"other", "(joining, and other reliable data)"}, into)
}

// share gives the rest of so many bytes a name. If the parts come to more, having been compressed or never sent, it scales them down.
func share(parts map[costName]float64, bytes int, rest costName, into map[costName]float64) {
	var sum float64
	for _, part := range slices.Sorted(maps.Values(parts)) { // in an order, so that a seed gives one sum
		sum += part
	}
	for name, part := range parts {
		into[name] += part * min(float64(bytes)/max(sum, 1), 1)
	}
	into[rest] += max(float64(bytes)-sum, 0)
}

func (p rowPart) name(plan *state.Plan) string {
	table, layout := "(globals)", plan.Globals
	if p.table < len(plan.Tables) {
		table, layout = plan.Tables[p.table].Name, plan.Tables[p.table].Layout
	}
	switch {
	case p.part == meter.Listing:
		return table + ".(which rows)"
	case p.part == meter.Whole:
		return table + ".(new rows)"
	case p.part == meter.Blobs:
		return table + ".(strings, slices and large arrays)"
	case p.part >= len(layout.Traits()):
		return table + ".(velocity and age)"
	}
	return table + "." + layout.FieldOf(p.part)
}

// bill is what each side had sent when the bots stopped.
func (m *match) bill() (up, down map[costName]float64) {
	inputs, headers := costName{"other", "(inputs)"}, costName{"header", "(updates)"}
	fromHosts, fromClients := headers, inputs
	switch {
	case m.sharesInputs():
		inputs.name = "(inputs and commands)"
		fromHosts, fromClients = inputs, inputs
	case m.sync == sametick.Owners:
		fromClients = headers
	}
	up = map[costName]float64{}
	if down = up; m.topology == Dedicated { // otherwise all that one player sends, another receives
		down = map[costName]float64{}
	}
	m.hostTill.itemise(m.rules.Plan, fromHosts, down)
	m.clientTill.itemise(m.rules.Plan, fromClients, up)
	return up, down
}

// costs lists a bill, the dearest first. What the links carried beyond it is the transport's own.
func costs(up, down map[costName]float64, all *observations, played time.Duration) []Cost {
	rates := map[costName]*[2]float64{}
	add := func(name costName, way int, bytes float64) {
		if rates[name] == nil {
			rates[name] = new([2]float64)
		}
		rates[name][way] += bytes
	}
	for way, bill := range [...]map[costName]float64{up, down} {
		left := float64([...]int64{all.up, all.down}[way])
		for _, name := range slices.SortedFunc(maps.Keys(bill), func(a, b costName) int { return cmp.Compare(a.kind+a.name, b.kind+b.name) }) {
			if add(name, way, bill[name]); name.kind == "field" {
				table, _, _ := strings.Cut(name.name, ".")
				add(costName{"table", table}, way, bill[name])
			}
			left -= bill[name]
		}
		add(costName{"other", "(handshakes and keep-alives)"}, way, max(left, 0))
	}
	var list []Cost
	for name, bytes := range rates {
		rate := func(way int) float64 { return math.Round(10*bytes[way]/max(played.Seconds(), 1e-9)) / 10 }
		if c := (Cost{name.kind, name.name, rate(0), rate(1)}); c.Up+c.Down > 0 {
			list = append(list, c)
		}
	}
	slices.SortFunc(list, func(a, b Cost) int {
		return cmp.Or(cmp.Compare(b.Up+b.Down, a.Up+a.Down), cmp.Compare(a.Kind+a.Name, b.Kind+b.Name))
	})
	return list
}
