package replay

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/sametick/sametick/internal/state"
)

// drawImage makes images that share many ids, and long values that share most of their bytes.
func drawImage(t *rapid.T) *image {
	m := &image{}
	for range 2 {
		sizes := rapid.MapOf(rapid.Uint64Max(9), rapid.IntRange(0, 700)).Draw(t, "sizes")
		for _, id := range slices.Sorted(maps.Keys(sizes)) {
			value := make([]byte, sizes[id]+1)
			for at, b := range rapid.MapOfN(rapid.IntRange(0, sizes[id]), rapid.Byte(), 0, 4).Draw(t, "bytes") {
				value[at] = b
			}
			m.data = append(m.data, value[1:]...)
			m.endRow(row{id: state.ID(id << 59), owner: state.Player(rapid.IntRange(0, 1).Draw(t, "owner")), jumps: value[0]})
		}
		m.endTable()
	}
	return m
}

func TestPatchTurnsAnyImageIntoAnyOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := film{tables: 2, limit: maxState}
		for range 3 {
			next := drawImage(t)
			if err := f.apply(appendPatch(nil, &f.image, next)); err != nil || !f.equal(next) {
				t.Fatalf("%v: got %v, want %v", err, f.image, next)
			}
		}
	})
}
