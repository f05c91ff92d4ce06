package replay

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
)

// places lists a whole file's blocks.
func places(t testing.TB, data []byte) (list []place) {
	for f, at := open(t, data), int64(preface); at < f.size; at = list[len(list)-1].end() {
		p, err := f.frameAt(at, 0)
		must(t, err)
		list = append(list, p)
	}
	return list
}

func unpack(t testing.TB, data []byte) (blocks []block) {
	f := open(t, data)
	for _, p := range places(t, data) {
		body, err := f.body(p, nil)
		must(t, err)
		blocks = append(blocks, block{p.kind, p.tick, body})
	}
	return blocks
}

func pack(t testing.TB, blocks ...block) []byte {
	var file bytes.Buffer
	p := packer{out: &file}
	for _, b := range blocks {
		_, err := p.put(b)
		must(t, err)
	}
	return file.Bytes()
}

func summarise(data []byte) (*File, *Summary, error) {
	f, err := openBytes(data)
	if err != nil {
		return nil, nil, err
	}
	s, err := f.Summarise()
	return f, s, err
}

func TestSummaryNeedsNoGame(t *testing.T) {
	h := playFair(t, "bucket")
	f, s, err := summarise(h.file.Bytes())
	must(t, err)
	if f.Game != "fair" || f.Model != "bucket" || f.TickRate != 20 || f.Settings["sign"] != "toffee" || f.Ticks != fairTicks || f.Truncated ||
		!f.Ended || !slices.Equal(f.Results, h.Results) {
		t.Errorf("%+v", f)
	}
	kicked := Stay{Player: 3, Name: "Zoë", Joined: 41, Left: 120, Reason: uint8(sametick.Kicked)}
	if s.FinalHash != h.Hash() || s.Joins != 5 || s.Roster[2] != kicked || s.Rows["Visitors"] != 4 || s.Commands["Shouts"] != fairTicks/11 {
		t.Errorf("%+v", s)
	}
}

func TestCutOffReplayPlaysUpToTheCut(t *testing.T) {
	h := playFair(t, "snapshots")
	whole, rules := h.file.Bytes(), bind(t, fairGame())
	blocks := places(t, whole)
	for i, p := range blocks {
		for _, cut := range []int64{p.at, p.at + 1, p.at + frameSize, p.at + frameSize + 1, p.end() - 3} {
			// A machine that stops may leave zeros where the data was to go.
			for _, data := range [][]byte{whole[:cut], append(whole[:cut:cut], make([]byte, 5000)...)} {
				f, s, err := summarise(data)
				if i < 2 {
					wantError(t, err, ErrTruncated, "nothing to play")
					continue
				}
				if want := blocks[i-1].tick; err != nil || !f.Truncated || f.Ticks != want || s.FinalHash != h.hashes[want] {
					t.Fatalf("cut at byte %d of %d, after tick %d: %v, %+v", cut, len(data), want, err, s)
				}
			}
		}
	}
	cut := whole[:blocks[9].at+40]
	must(t, open(t, cut).Verify(rules))
	player, _ := play(t, cut, fairGame(), 0)
	must(t, player.Update(0))
	if wantError(t, player.Update(time.Hour), ErrTruncated, "after tick 60"); player.View().Hash() != h.hashes[60] {
		t.Error("the View is not that of the last whole tick")
	}
}

func TestOneChangedBitIsFound(t *testing.T) {
	whole := playFair(t, "snapshots").file.Bytes()
	for at := 0; at < len(whole); at += 1 + min(at/200, 200) {
		data := bytes.Clone(whole)
		data[at] ^= 1 << (at % 8)
		if _, _, err := summarise(data); !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrForeign) {
			t.Fatalf("with byte %d of %d changed: %v", at, len(data), err)
		}
	}
}

func TestDamageSpoilsOnlyItsOwnPart(t *testing.T) {
	h := playFair(t, "snapshots")
	data := h.file.Bytes()
	data[places(t, data)[3].end()-5]++
	p, _ := play(t, data, fairGame(), 0)
	must(t, p.Update(0))
	wantError(t, p.Update(time.Second), ErrDamaged, "tick 20", "checksum")
	wantError(t, p.Update(2*time.Second), ErrDamaged)
	for _, tick := range []uint64{45, 5} {
		if must(t, p.Seek(tick)); p.View().Hash() != h.hashes[tick] {
			t.Errorf("tick %d is not as it was", tick)
		}
	}
}

func TestForeignFilesAndMisplacedBlocksAreRefused(t *testing.T) {
	whole := playFair(t, "snapshots").file.Bytes()
	blocks := unpack(t, whole)
	staleKey := slices.Clone(blocks)
	staleKey[6].body = blocks[1].body
	for _, c := range []struct {
		data []byte
		kind error
		text string
	}{
		{nil, ErrForeign, "empty"},
		{[]byte("\x89PNG\r\n"), ErrForeign, "not a Sametick replay"},
		{[]byte("sametick state\n\x01 and so on"), ErrForeign, "not a Sametick replay"},
		{[]byte(magic + "\x02 and so on"), ErrForeign, "format 2; upgrade"},
		{slices.Concat(whole, whole), ErrDamaged, "after tick 200"},
		{slices.Concat(whole, []byte("\n")), ErrDamaged, "does not follow"},
		{pack(t, blocks[1:]...), ErrDamaged, "does not follow"},
		{pack(t, slices.Delete(slices.Clone(blocks), 3, 4)...), ErrDamaged, "malformed"},
		{pack(t, staleKey...), ErrDamaged, "its State is not the one"},
	} {
		_, _, err := summarise(c.data)
		wantError(t, err, c.kind, c.text)
	}
}

func allocated(run func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestBombsTakeBoundedMemory(t *testing.T) {
	blocks := unpack(t, record(t, herdGame(0), 0))
	withKey := func(patch ...[]byte) []byte {
		return pack(t, blocks[0], block{keyBlock, 0, slices.Concat(make([]byte, 9), slices.Concat(patch...))})
	}
	restate := func(data []byte, raw int) []byte {
		p := places(t, data)[1]
		p.raw, p.sum = raw, xxh3.Hash(data[p.at+frameSize:])
		p.put(data[p.at:])
		return data
	}
	globals := []byte{insertRow, 0, 0, 0, 0, endEdits}
	growth := tick{sections: [sections][]byte{stepSection: append(binary.AppendVarint([]byte{changeRow}, 1<<40), 0, endEdits, endEdits)}}
	for name, c := range map[string]struct {
		data []byte
		most uint64
	}{
		"understated size": {restate(withKey(make([]byte, 60<<20)), 100), 4 << 20},
		"overstated size":  {restate(withKey(globals), 1<<31-1), 4 << 20},
		"growing row":      {pack(t, blocks[0], blocks[1], block{ticksBlock, 1, growth.append(nil)}), 4 << 20},
		"countless rows":   {withKey(globals, bytes.Repeat([]byte{insertRow, 1, 0, 0, 0}, 4<<20), []byte{endEdits}), 256 << 20},
	} {
		var err error
		if took := allocated(func() { _, _, err = summarise(c.data) }); !errors.Is(err, ErrDamaged) || took > c.most {
			t.Errorf("%s, of %d bytes: %v, after %d MiB", name, len(c.data), err, took>>20)
		}
	}

	type heavy struct {
		Cows sametick.Table[struct{ Hide [1 << 20]byte }]
	}
	wantError(t, playAll[heavy](t, record(t, herdGame(1000), 1), "herd"), nil, "Cows", "more memory")
}

// exercise does all that can be done with a file, which must not panic.
func exercise(t *testing.T, data []byte, games ...*model.Rules) {
	f, err := openBytes(data)
	if err != nil {
		return
	}
	_, summaryErr := f.Summarise()
	for _, rules := range games {
		if f.Verify(rules) == nil && summaryErr != nil && !errors.Is(summaryErr, errMalformed) {
			t.Errorf("it verifies, and yet: %v", summaryErr)
		}
		p, err := NewPlayback(f, rules, 1)
		for now := time.Duration(0); err == nil && now < 3*time.Second; now += 130 * time.Millisecond {
			err = cmp.Or(p.Update(now), p.SetSpeed(2))
		}
		if p != nil {
			_ = cmp.Or(p.Seek(f.Ticks/2), p.SeeAs(1), p.Update(0), p.Update(time.Second), p.Seek(f.Ticks))
		}
	}
}

func FuzzFile(f *testing.F) {
	f.Add(pack(f, unpack(f, playFair(f, "snapshots").file.Bytes())[:4]...))
	rules := bind(f, fairGame())
	f.Fuzz(func(t *testing.T, data []byte) { exercise(t, data, rules) })
}

// FuzzBlocks gets behind the checksums and the compression.
func FuzzBlocks(f *testing.F) {
	b := unpack(f, playFair(f, "snapshots").file.Bytes())
	end := b[len(b)-1].body
	f.Add(b[0].body, b[1].body, b[2].body, b[3].body, end)
	f.Add(b[0].body, b[6].body, b[7].body, b[8].body, end)
	games := []*model.Rules{bind(f, fairGame()), bind(f, idle[laterFair]("fair"))}
	var file bytes.Buffer
	p := packer{out: &file}
	f.Fuzz(func(t *testing.T, header, key, first, second, end []byte) {
		file.Reset()
		if p.encoder != nil {
			file.WriteString(magic + "\x01")
		}
		for _, b := range []block{{headerBlock, 0, header}, {keyBlock, 0, key}, {ticksBlock, 10, first}, {ticksBlock, 20, second}, {endBlock, 20, end}} {
			_, err := p.put(b)
			must(t, err)
		}
		exercise(t, file.Bytes(), games...)
	})
}
