package crowd

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sametick/sametick/lab"
)

func TestARecordedCrowdCostsUnderAByteARow(t *testing.T) {
	dir := os.Getenv("SAMETICK_DATA")
	if dir == "" {
		t.Skip("SAMETICK_DATA does not name the folder of real data")
	}
	replay := func(link, reckon string) *lab.Report {
		settings := map[string]string{"tracks": filepath.Join(dir, "tracks", "corridor.csv"), "reckon": reckon}
		r, err := lab.Run(&Game, lab.Options[State]{Players: 1, TickRate: 25, Link: link, Settings: settings})
		if err != nil {
			t.Fatal(err)
		}
		t.Logf("%s, reckon=%s: %v bytes a row and tick, %d updates, %d postponed, an error of %+v",
			link, reckon, r.BytesPerEntityTick, r.RowUpdates, r.RowsPostponed, r.PositionError)
		return r
	}
	exact := replay("delay=30ms", "0")
	if exact.BytesPerEntityTick > 0.90 || exact.RowsPostponed > 0 || exact.PositionError.Max > 0 || exact.RowUpdates == 0 {
		t.Error("a clean link should take at most 0.90 bytes, with every row on time and exact")
	}
	if replay("delay=30ms,loss=5%", "0").BytesPerEntityTick > 1.10 {
		t.Error("a lossy link should take at most 1.10 bytes")
	}
	if replay("delay=30ms", "0.1").RowUpdates > exact.RowUpdates/4 {
		t.Error("dead reckoning should send at most a quarter of the updates")
	}
}
