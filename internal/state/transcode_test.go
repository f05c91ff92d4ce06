package state_test

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/sametick/sametick/internal/state"
)

// transcoders go through the outline's encoding, as a replay's do.
func transcoders[From, To any](t tester) (from, to *state.Transcoder) {
	source := planOf[rowsOf[From]](t)
	outline, err := state.ReadOutline(source.Outline().Append(nil))
	must(t, err)
	return source.Outline().For(source).Tables[0], outline.For(planOf[rowsOf[To]](t)).Tables[0]
}

func TestTranscodingKeepsEveryKindOfField(t *testing.T) {
	from, to := transcoders[sample, sample](t)
	_, toNothing := transcoders[sample, none](t)
	layout := layoutOf[sample](t)
	rapid.Check(t, func(t *rapid.T) {
		want, got, room := drawSample(t), drawSample(t), state.Room(1<<20)
		data, err := from.Append(nil, state.RefTo(&want))
		must(t, err)
		must(t, to.Read(state.RefTo(&got), data, &room))
		if d, differs := layout.Differ("row", state.RefTo(&got), state.RefTo(&want)); differs {
			t.Fatalf("%+v", d)
		}
		must(t, toNothing.Read(state.RefTo(&none{}), data, &room))

		cut := data[:rapid.IntRange(0, len(data)-1).Draw(t, "cut")]
		if to.Read(state.RefTo(&got), cut, &room) == nil || toNothing.Read(state.RefTo(&none{}), cut, &room) == nil {
			t.Fatalf("%d bytes of %d passed for a value", len(cut), len(data))
		}
	})
}

func TestOutlinesThatCouldMislead(t *testing.T) {
	const boolean, integer, list, structure = 1, 2, 8, 9
	read := func(globals ...byte) error {
		_, err := state.ReadOutline(slices.Concat([]byte{structure, 0}, globals, []byte{structure, 0, 0, 0, 0}))
		return err
	}
	must(t, read(structure, 2, 1, 'a', boolean, 1, 1, 'b', list, 0, structure, 0))
	for name, globals := range map[string][]byte{
		"an odd width":          {integer, 3},
		"an unknown tag":        {77, 0},
		"a name twice":          {structure, 2, 1, 'a', boolean, 1, 1, 'a', boolean, 1},
		"a field of no bytes":   {structure, 1, 1, 'a', structure, 0},
		"an array of no bytes":  {list, 0xff, 0xff, 0x7f, structure, 0},
		"a size that overflows": append(bytes.Repeat([]byte{list, 0x80, 0x80, 0x04}, 4), integer, 8),
		"deep nesting":          append(bytes.Repeat([]byte{list, 0}, 1<<20), boolean, 1),
	} {
		if read(globals...) == nil {
			t.Errorf("an outline with %s was taken", name)
		}
	}
}
