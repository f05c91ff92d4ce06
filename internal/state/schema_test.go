package state_test

import (
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
)

func schema[S, I any](t *testing.T) uint64 {
	t.Helper()
	p, err := state.Compile[S, I]()
	must(t, err)
	return p.Schema
}

func TestEveryChangeOfShapeChangesTheSchema(t *testing.T) {
	seen := map[uint64]int{}
	for i, hash := range []uint64{
		schema[none, none](t),
		schema[none, buttons](t),
		schema[none, struct{ Punch bool }](t),
		schema[struct{ F uint8 }, none](t),
		schema[struct{ G uint8 }, none](t),
		schema[struct{ F int8 }, none](t),
		schema[struct{ F uint16 }, none](t),
		schema[struct{ F uint32 }, none](t),
		schema[struct{ F sametick.Player }, none](t),
		schema[struct{ F uint64 }, none](t),
		schema[struct{ F sametick.Entity }, none](t),
		schema[struct{ F int64 }, none](t),
		schema[struct{ F fixed.Num }, none](t),
		schema[struct{ F float64 }, none](t),
		schema[struct{ F [2]uint8 }, none](t),
		schema[struct{ F [3]uint8 }, none](t),
		schema[struct{ F, G uint8 }, none](t),
		schema[struct{ G, F uint8 }, none](t),
		schema[struct{ F tape }, none](t),
		schema[struct{ F sametick.Table[uint8] }, none](t),
		schema[struct{ F sametick.Table[int8] }, none](t),
		schema[struct{ F sametick.Events[uint8] }, none](t),
		schema[struct{ F sametick.Commands[uint8] }, none](t),
		schema[struct {
			F fixed.Num `net:"precision=1"`
		}, none](t),
		schema[struct {
			F fixed.Num `net:"precision=2"`
		}, none](t),
		schema[struct {
			F fixed.Num `net:"min=1"`
		}, none](t),
		schema[struct {
			F fixed.Num `net:"max=1"`
		}, none](t),
		schema[struct {
			F fixed.Num `net:"angle"`
		}, none](t),
		schema[struct {
			F fixed.Num `net:"position"`
		}, none](t),
		schema[struct {
			F fixed.Num `net:"discrete"`
		}, none](t),
		schema[struct {
			F fixed.Num `net:"const"`
		}, none](t),
		schema[struct {
			F fixed.Num `net:"to=host"`
		}, none](t),
		schema[struct {
			F string `net:"max=1"`
		}, none](t),
		schema[struct {
			F string `net:"max=2"`
		}, none](t),
		schema[struct {
			F string `net:"max=2,to=host"`
		}, none](t),
		schema[struct {
			F string `net:"max=2,const"`
		}, none](t),
		schema[struct {
			F []uint8 `net:"max=1"`
		}, none](t),
		schema[struct{ F [300]uint8 }, none](t),
		schema[struct {
			F [300]uint8 `net:"const"`
		}, none](t),
		schema[struct {
			F sametick.Table[uint8] `net:"rewind"`
		}, none](t),
		schema[struct {
			F sametick.Table[uint8] `net:"to=owner"`
		}, none](t),
		schema[struct {
			F sametick.Events[uint8] `net:"unreliable"`
		}, none](t),
		schema[struct {
			F sametick.Commands[uint8] `net:"rate=2"`
		}, none](t),
	} {
		if j, ok := seen[hash]; ok {
			t.Errorf("shapes %d and %d have one schema", j, i)
		}
		seen[hash] = i
	}
}

func TestSchemaIgnoresWhatDoesNotTravel(t *testing.T) {
	type before struct {
		Level int16
		Pos   fixed.Vec2 `net:"precision=0.5,position"`
		Chat  sametick.Commands[pair[bool]]
	}
	type after struct {
		Level level `json:"level"`
		_     [4]byte
		Pos   struct {
			X, Y fixed.Num `net:"position, precision=0.50"`
		}
		Chat sametick.Commands[struct{ A, B bool }] `net:"rate=30"`
	}
	if schema[before, none](t) != schema[after, none](t) {
		t.Fatal("the names of types, blank fields or the placing of tags changed the schema")
	}
}

func TestSchemaIsTheSameOnEveryMachine(t *testing.T) {
	if got := schema[rowsOf[sample], buttons](t); got != 0x584bbbb91084ffba {
		t.Fatalf("got %#x", got)
	}
}
