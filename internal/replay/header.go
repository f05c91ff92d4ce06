package replay

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
)

const (
	maxSettings = 1 << 12
	maxSetting  = 1 << 16 // bytes in a key or a value
	maxOutline  = 4 << 20
)

// Header is what a replay says of its match before the first tick.
type Header struct {
	Game, Version string
	Model         string // by name, as it may be one that this build lacks
	Platform      string // such as linux/amd64
	Schema        uint64
	TickRate      int
	Seed          uint64
	Settings      map[string]string

	secret    [32]byte
	outline   *state.Outline
	constants []byte
	policies  []state.Policy // by table, with only what decides who has a row
}

func (h *Header) append(out []byte) []byte {
	for _, text := range [...]string{h.Game, h.Version, h.Model, h.Platform} {
		out = appendBytes(out, text)
	}
	out = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(out, h.Schema), h.Seed)
	out = appendNumbers(append(out, h.secret[:]...), uint64(h.TickRate), uint64(len(h.Settings)))
	for _, key := range slices.Sorted(maps.Keys(h.Settings)) {
		out = appendBytes(appendBytes(out, key), h.Settings[key])
	}
	out = appendBytes(appendBytes(out, h.outline.Append(nil)), h.constants)
	for _, p := range h.policies {
		out = binary.AppendVarint(binary.AppendVarint(appendNumbers(out, bit(p.Viewpoint)), int64(p.Radius)), int64(p.Margin))
	}
	return out
}

// read keeps part of body.
func (h *Header) read(body []byte) (err error) {
	c := cursor{in: body}
	for _, text := range [...]*string{&h.Game, &h.Version, &h.Model, &h.Platform} {
		*text = string(c.short(state.MaxGameName))
	}
	h.Schema, h.Seed = c.uint64(), c.uint64()
	copy(h.secret[:], c.take(uint64(len(h.secret))))
	h.TickRate, h.Settings = int(c.upTo(state.MaxTickRate)), map[string]string{}
	for range c.upTo(maxSettings) {
		key := string(c.short(maxSetting))
		h.Settings[key] = string(c.short(maxSetting))
	}
	outline := c.short(maxOutline)
	if h.constants = c.bytes(); c.failed || h.TickRate == 0 {
		return errMalformed
	}
	if h.outline, err = state.ReadOutline(outline); err != nil {
		return err
	}
	tables, _, _ := h.outline.Names()
	for range tables {
		h.policies = append(h.policies, state.Policy{Viewpoint: c.upTo(1) == 1, Radius: fixed.Num(c.varint()), Margin: fixed.Num(c.varint())})
	}
	return c.err()
}

// Ending is how a recording that was closed came to its end.
type Ending struct {
	Ended   bool // by Step
	Results []state.Result
}

func (e *Ending) append(out []byte) []byte {
	out = appendNumbers(out, bit(e.Ended), uint64(len(e.Results)))
	for _, r := range e.Results {
		out = binary.AppendVarint(binary.AppendVarint(appendNumbers(out, uint64(r.Player)), int64(r.Rank)), r.Score)
	}
	return out
}

func (e *Ending) read(body []byte) error {
	c := cursor{in: body}
	e.Ended = c.upTo(1) == 1
	for range c.count() {
		player, rank := c.player(), min(max(c.varint(), math.MinInt), math.MaxInt)
		e.Results = append(e.Results, state.Result{Player: player, Rank: int(rank), Score: c.varint()})
	}
	return c.err()
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
