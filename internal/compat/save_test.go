//go:build !js

package compat

import (
	"reflect"
	"testing"
	"testing/fstest"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/content"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/model"
)

// posed is the State that is saved: two visitors, each with a nudge on its way.
func posed(t *testing.T) *gallery {
	sim, err := sametick.NewSim(&museum, sametick.SimOptions{Seed: 1, Settings: map[string]string{"tiles": "3"}})
	must(t, err)
	sim.SetInput(sim.Join(sametick.Identity{Name: "Ada"}), gesture{Walk: fixed.Vec2{X: fixed.One}, Look: fixed.One, Snap: true, Take: true})
	sim.SetInput(sim.Join(sametick.Identity{Name: "Bo"}), gesture{Snap: true})
	must(t, sim.Step())
	return sim.State()
}

func writeSave(t *testing.T, v version) {
	s := posed(t)
	data, err := museum.Save(s)
	must(t, err)
	v.write(t, "museum.state", data)
}

// The States that --keep-desyncs writes are saves too.
func TestEveryReleasesSaveLoadsWhole(t *testing.T) {
	eachVersion(t, func(t *testing.T, v version) {
		sim, err := sametick.NewSim(&museum, sametick.SimOptions{})
		must(t, err)
		s, want := sim.State(), posed(t)
		*s = gallery{}
		must(t, museum.Load(s, v.read(t, "museum.state")))
		if sameLines(t, describe(s), describe(want)); !reflect.DeepEqual(s.Cabinet, want.Cabinet) || s.Vases.Get(s.Best) == nil {
			t.Errorf("the cabinet is %+v, and the best vase %v", s.Cabinet, s.Vases.Get(s.Best))
		}
		must(t, sim.Step())
		for _, v := range s.Visitors.All() {
			if v.Nudged == 0 {
				t.Error("a post was lost")
			}
		}
		if s.Visitors.Len() != 2 {
			t.Errorf("there are %d visitors", s.Visitors.Len())
		}
	})
}

func TestASaveOfANewerFormatIsRefusedAndChangesNothing(t *testing.T) {
	data, s := version(stored+"/v1").read(t, "museum.state"), &gallery{Book: "mine"}
	data[len("sametick state\n")] = 200
	if err := museum.Load(s, data); !asksForUpgrade(err) || describe(s) != describe(&gallery{Book: "mine"}) {
		t.Errorf("got %v and %s", err, describe(s))
	}
}

// Players keep their keys, and games keep rows under the accounts that those lead to.
func TestAKeyLeadsToTheSameAccounts(t *testing.T) {
	const account = "ba7816bf8f01cfea414140de5dae2223" // half of the SHA-256 of "abc"
	if who := (model.Hello{Key: "abc", Companions: []string{""}}).People(); who[0].Account != account || who[1].Account != account+"+2" {
		t.Errorf("got %+v", who)
	}
}

// Replays and lobbies store a game's version, and Verify compares it.
func TestTheSameFilesMakeTheSameVersion(t *testing.T) {
	got, err := content.Version("1", fstest.MapFS{
		"maps/e\u0301tage.txt": {Data: []byte("\ufeffone\r\ntwo\n")}, "tiles.bin": {Data: []byte{0, '\r', '\n'}}, ".hidden": {},
	})
	if got != "1+c8a1ea78b4cbe2113e87df02307b2abd" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
