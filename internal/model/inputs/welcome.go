package inputs

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/wire"
)

// recipeLife is how much play a newcomer may be asked to run, to be spared a checkpoint.
const recipeLife = 20 * time.Second

const maxSettings, maxSetting = 256, 4096

// recipe lets the early joiners of a game with a pure Setup start from tick zero.
type recipe struct {
	bits  wire.Writer
	sound bool
}

// open writes the recipe, if the game allows one. untouched says that the State is as Setup left it.
func (r *recipe) open(h *Host, untouched bool) {
	w, settings := h.World(), h.Config.Settings
	if !untouched || !h.Config.Rules.PureSetup || len(settings) > maxSettings {
		return
	}
	h.script.write(&r.bits)
	r.bits.Bits(h.chain, 64)
	r.bits.Bits(w.Seed, 64)
	wire.Raw(&r.bits, w.Secret[:])
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if max(len(key), len(settings[key])) > maxSetting {
			return
		}
		r.bits.Bool(true)
		r.bits.String(key)
		r.bits.String(settings[key])
	}
	r.bits.Bool(false)
	r.sound = true
}

// offered reports that the recipe and the tape so far are likely to be smaller than a checkpoint.
func (r *recipe) offered(h *Host) bool {
	return r.sound && h.tape.start == 0 && (h.tape.end()+uint64(r.bits.Len()))/8 < uint64(h.Live.Size()/4) && h.young()
}

func (h *Host) young() bool { return h.script.closed <= h.timing.Ticks(recipeLife) }

// needs is the oldest position on the tape that a newcomer may be sent.
func (r *recipe) needs(h *Host) uint64 {
	if r.sound && h.young() {
		return 0
	}
	return h.tape.end()
}

// welcome gives a guest who has just entered the State to start from.
func (g *guest) welcome() error {
	h, w := g.host, &g.host.Out
	if !g.Playing() {
		return nil
	}
	start := place{h.tape.end(), h.script.closed}
	w.Reset()
	w.Bool(h.Config.Mesh)
	if p := g.pledge; p == nil {
		w.Wide(uint64(h.Config.Turns.Window / time.Millisecond))
	} else {
		w.Wide(uint64(sealedWindow / time.Millisecond))
		if err := p.welcome(w); err != nil {
			return err
		}
	}
	w.Wide(uint64(h.Now / time.Millisecond))
	w.Wide(h.script.closed)
	if w.Bool(h.recipe.offered(h)) {
		start = place{}
		w.Copy(h.recipe.bits.Bytes(), 0, h.recipe.bits.Len())
	} else {
		h.script.write(w)
		w.Bits(h.chain, 64)
		w.Wide(start.position)
		w.Bits(0, uint(-w.Len()&7)) // whole bytes compress
		if err := cmp.Or(h.scribe.known, h.Live).WriteState(w, nil); err != nil {
			return err
		}
	}
	g.welcomed, h.JoinSize = true, w.Len()/8
	g.CheckSent(g.cursor.begin(start, w.Bytes()))
	g.Conn.ChannelsAfter = g.Conn.Mark()
	return nil
}

func (c *Client) readWelcome(data []byte, at time.Duration) error {
	r := wire.NewReader(data)
	c.meshed = r.Bool()
	window := time.Duration(r.Within(r.Wide(), int(sealedWindow/time.Millisecond))) * time.Millisecond
	if c.window = c.timing.Ticks(window); window == sealedWindow {
		c.giver.sealer, c.script.sealing = newSealer(c, &r), &c.timing
	}
	c.sync.start(time.Duration(r.Wide()&(1<<40-1))*time.Millisecond - at)
	c.timeline.shown = r.Wide() // what happened before is no news to a newcomer
	c.timeline.joined = c.timeline.shown
	fromRecipe := r.Bool()
	c.script.read(&r)
	first := c.timeline.take(c)
	first.chain = r.Bits(64)
	var err error
	var position uint64
	if fromRecipe {
		err = cook(&r, first.World, c.TickRate(), first.chain, c.Config.Rules.PureSetup)
	} else {
		position = r.Wide()
		r.Bits(uint(r.Left() & 7))
		err = first.ReadState(&r)
	}
	if err = cmp.Or(r.Err(), err); err != nil || first.Tick != c.script.closed || first.TickRate != c.TickRate() {
		return cmp.Or(err, wire.ErrMalformed)
	}
	c.playback.begin(place{position, first.Tick})
	c.timeline.restart(first)
	return nil
}

// cook makes tick zero from a recipe.
func cook(r *wire.Reader, w *model.World, rate int, hash uint64, pure bool) error {
	seeds := binary.LittleEndian.AppendUint64(nil, r.Bits(64))
	seeds = append(seeds, w.Secret[:]...)
	r.Raw(seeds[8:])
	settings := map[string]string{}
	for i := 0; i < maxSettings+1 && r.Bool(); i++ {
		key := r.String(maxSetting)
		settings[key] = r.String(maxSetting)
	}
	if !r.OK() || !pure {
		return cmp.Or(r.Err(), errors.New("the Game here does not have PureSetup set"))
	}
	w.TickRate = rate
	if err := cmp.Or(w.Start(bytes.NewReader(seeds), settings, w.Setup), w.Freeze()); err != nil {
		return model.Because(model.ErrDesynced, "Setup failed here, and not on the host: %v", err)
	}
	if w.EndTick(); w.Hash() != hash {
		return model.Because(model.ErrDesynced, "Setup gave another State here; make it deterministic, or clear Game.PureSetup")
	}
	return nil
}
