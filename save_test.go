package sametick_test

import (
	"bytes"
	"encoding/hex"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

func save[S any](t *testing.T, s *S) []byte {
	t.Helper()
	data, err := gameOf[S]().Save(s)
	must(t, err)
	return data
}

func load[S any](s *S, data []byte) error { return gameOf[S]().Load(s, data) }

type only[T any] struct{ F T }

// archive has every kind of saved value.
type archive struct {
	On    bool
	Debt  int16
	Who   player
	Heat  float32
	Pos   fixed.Num
	Boss  entity
	Name  string `net:"max=4,to=host"`
	When  time.Time
	Pair  [2]uint8
	List  []int `net:"max=2"`
	Rows  sametick.Table[only[entity]]
	Bangs sametick.Events[bool]
}

// formatOne is a save that every later version must load.
const formatOne = "73616d657469636b2073746174650a010474657374090c024f6e0101044465627402050357686f030204486561740480808080808080fc" +
	"3f03506f7305ffffffff0f04426f73730602044e616d650703416e6e045768656e070f010000000eb32cc10000000000ffff0450616972" +
	"0802030103c801044c6973740801020e04526f77730a02010009010146060002020901014606010542616e677308008c1f29acaa2c76b8"

func newArchive() *archive {
	s := &archive{On: true, Debt: -3, Who: 2, Heat: 1.5, Pos: -fixed.Half, Name: "Ann", When: time.Unix(1e9, 0).UTC(), Pair: [2]uint8{1, 200}, List: []int{7}}
	gone := s.Rows.Spawn(0, only[entity]{})
	s.Boss = s.Rows.Spawn(2, only[entity]{s.Rows.Spawn(0, only[entity]{gone})})
	s.Rows.Remove(gone)
	return s
}

func TestFormatOneIsFrozen(t *testing.T) {
	want := newArchive()
	if got := hex.EncodeToString(save(t, want)); got != formatOne {
		t.Errorf("saved %s", got)
	}
	data, err := hex.DecodeString(formatOne)
	must(t, err)
	var got archive
	must(t, load(&got, data))
	boss := got.Rows.Get(got.Boss)
	if got.Rows.Len() != 2 || got.Rows.Owner(got.Boss) != 2 || got.Rows.Get(boss.F).F != (entity{}) {
		t.Errorf("loaded %d rows, and the boss %+v", got.Rows.Len(), boss)
	}
	if got.Rows, got.Boss = want.Rows, want.Boss; !reflect.DeepEqual(&got, want) {
		t.Errorf("loaded %+v, want %+v", got, want)
	}
}

func TestSaveOutlivesAPatch(t *testing.T) {
	type patchedRow struct {
		Added int
		F     entity
	}
	type patched struct {
		Rows  sametick.Table[patchedRow]
		List  [2]fixed.Num
		Pair  []int64 `net:"max=9"`
		Added string  `net:"max=9"`
		Boss  entity
		Pos   float64
		Debt  int64
	}
	got := patched{Added: "default"}
	must(t, load(&got, save(t, newArchive())))
	if got.Debt != -3 || got.Pos != -0.5 || got.Added != "default" || !slices.Equal(got.Pair, []int64{1, 200}) ||
		got.List[0] != 7*fixed.One || got.Rows.Get(got.Rows.Get(got.Boss).F) == nil {
		t.Fatalf("got %+v", got)
	}
}

func convert[To, From any](t *testing.T, v From) error {
	t.Helper()
	return load(new(only[To]), save(t, &only[From]{v}))
}

func TestValueThatNoLongerFitsIsAnError(t *testing.T) {
	wantError(t, convert[uint8](t, 256), ".F: ", "widen the field")
	wantError(t, convert[uint64](t, -1), ".F: ", "widen the field")
	wantError(t, convert[int64](t, uint64(math.MaxUint64)), ".F: ", "widen the field")
	wantError(t, convert[float32](t, 1e300), ".F: ", "widen the field")
	wantError(t, convert[fixed.Num](t, math.NaN()), ".F: ", "widen the field")
	wantError(t, convert[[1]int](t, [2]int{}), ".F: ", "enlarge the field")
	wantError(t, convert[int](t, 1.5), ".F: ", "a new name")
	_, err := gameOf[archive]().Save(&archive{Name: "Annabel"})
	wantError(t, err, "archive.Name: ", "max=4")
}

func TestFailedLoadLeavesTheStateAlone(t *testing.T) {
	type narrowed struct {
		On   bool
		Rows sametick.Table[only[bool]]
	}
	var s narrowed
	id := s.Rows.Spawn(0, only[bool]{true})
	wantError(t, load(&s, save(t, newArchive())), "a new name")
	if s.On || s.Rows.Len() != 1 || !s.Rows.Get(id).F {
		t.Fatalf("got %+v", s)
	}
}

func TestEveryCutOrChangedByteIsNoticed(t *testing.T) {
	data := save(t, newArchive())
	for i := range data {
		changed := bytes.Clone(data)
		if changed[i]++; load(new(archive), changed) == nil || load(new(archive), data[:i]) == nil {
			t.Fatalf("damage at byte %d went unnoticed", i)
		}
	}
}

func TestLoadSaysWhatAForeignFileIs(t *testing.T) {
	data, other := save(t, newArchive()), gameOf[archive]()
	other.Name = "other"
	wantError(t, other.Load(new(archive), data), `"test", not "other"`)
	wantError(t, load(new(archive), []byte("{}")), "not a saved")
	wantError(t, load(new(archive), bytes.Replace(data, []byte("\n\x01"), []byte("\n\x02"), 1)), "format 2", "upgrade")
}

func TestLoadIntoAMatchGivesNewIdsInTheSameOrder(t *testing.T) {
	sc := newScript(t, 1)
	s := sc.State()
	sc.run(func(s *world, _ *tick) {
		for i := range 40 {
			s.Leader = s.Units.Spawn(player(i), unit{Health: i, Bag: []entity{s.Leader}})
		}
	})
	data, old := save(t, s), s.Leader
	must(t, load(s, data))
	if sc.run(idle); !s.Units.Removed(old) || s.Units.Get(s.Leader).Health != 39 || !bytes.Equal(save(t, s), data) {
		t.Fatalf("the leader went from %v to %v, or the rows changed", old, s.Leader)
	}
}
