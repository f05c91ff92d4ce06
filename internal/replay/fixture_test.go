package replay

import (
	"bytes"
	"os"
	"slices"
	"testing"
)

// TestFixtureStillPlays holds the format, and the State's hash, to what they were at release.
func TestFixtureStillPlays(t *testing.T) {
	const name = "testdata/fair.replay"
	h := playFair(t, "snapshots")
	data, err := os.ReadFile(name)
	must(t, err)
	must(t, open(t, data).Verify(bind(t, fairGame())))
	p, _ := play(t, data, fairGame(), 0)
	for tick, hash := range h.hashes {
		if must(t, p.Seek(uint64(tick))); p.View().Hash() != hash {
			t.Fatalf("tick %d is not as it was", tick)
		}
	}
	// The header names the platform, and compression may improve.
	alike := func(a, b block) bool { return a.kind == b.kind && a.tick == b.tick && bytes.Equal(a.body, b.body) }
	if !slices.EqualFunc(unpack(t, data)[1:], unpack(t, h.file.Bytes())[1:], alike) {
		t.Error("the same match is now written differently")
	}
}
