package sametick_test

import (
	"maps"
	"runtime"
	"slices"
	"testing"

	"github.com/sametick/sametick"
)

func TestRestartInStepKeepsNewRowsReferencesAndEvents(t *testing.T) {
	sc := newScript(t, 1)
	p := sc.Join(sametick.Identity{})
	var old entity
	sc.run(func(s *world, _ *tick) { old = s.Units.Spawn(p, unit{}) })
	sc.run(func(s *world, _ *tick) {
		s.News.Emit(old, unit{Name: "before"})
		early := s.Units.Spawn(p, unit{})
		*s = world{Round: 2}
		flag := s.Flags.Spawn(0, struct{}{})
		s.Leader = s.Units.SpawnPredicted(p, 0, unit{Friend: early, Bag: []entity{flag}})
		s.Units.Spawn(0, unit{Friend: s.Leader})
		s.News.Emit(s.Leader, unit{Friend: flag})
		if flag == s.Leader || s.Units.Get(flag) != nil || s.Units.Len() != 2 {
			t.Error("the new tables are mixed up")
		}
	})
	s := sc.State()
	leader := s.Units.Get(s.Leader)
	_, follower := s.Units.OwnedBy(0)
	if s.Round != 2 || s.Units.Len() != 2 || leader == nil || s.Units.Owner(s.Leader) != p || follower.Friend != s.Leader {
		t.Fatalf("got %+v with the leader %+v", s, leader)
	}
	if s.Flags.Get(leader.Bag[0]) == nil || !s.Units.Removed(old) || !s.Units.Removed(leader.Friend) {
		t.Error("a reference leads to the wrong row")
	}
	news := slices.Collect(s.News.All())
	if len(news) != 2 || news[0].Value.Name != "before" || news[1].Source != s.Leader || news[1].Value.Friend != leader.Bag[0] || news[1].Tick != 2 {
		t.Errorf("got the events %+v", news)
	}
	must(t, sc.As(p).Chat.Send(say{Text: "again"}))
	sc.run(func(s *world, _ *tick) {
		if got := maps.Collect(s.Chat.All()); got[p].Text != "again" {
			t.Errorf("got the commands %v", got)
		}
	})
}

func TestRestartKeepsEveryConstField(t *testing.T) {
	for name, restart := range map[string]func(*world, *tick){
		"whole":  func(s *world, _ *tick) { *s = world{} },
		"partly": func(s *world, _ *tick) { *s = world{Walls: s.Walls} },
	} {
		sc := newScript(t, 1)
		if sc.run(restart); !sc.State().Hard || !slices.Equal(sc.State().Walls, []uint8{1, 2}) {
			t.Errorf("%s: got %+v", name, sc.State())
		}
	}
}

func TestRestartEndsARunningLoop(t *testing.T) {
	newScript(t, 1).run(func(s *world, _ *tick) {
		s.Units.Spawn(0, unit{})
		s.Units.Spawn(0, unit{})
		turns := 0
		for range s.Units.All() {
			*s = world{}
			turns++
		}
		if turns != 1 {
			t.Errorf("the loop ran %d times", turns)
		}
	})
}

func TestReferenceFromBetweenTwoRestartsIsCleared(t *testing.T) {
	sc := newScript(t, 1)
	sc.run(func(s *world, _ *tick) {
		*s = world{}
		lost := s.Units.Spawn(0, unit{})
		*s = world{Leader: lost}
	})
	if id := sc.State().Leader; id != (entity{}) {
		t.Fatalf("got %v, which would differ between peers", id)
	}
}

func TestSpawnAndCloneShareNoMemory(t *testing.T) {
	sc := newScript(t, 1)
	s := sc.State()
	template := unit{Bag: make([]entity, 1)}
	a, b := s.Units.Spawn(3, template), s.Units.Spawn(0, template)
	s.Units.Remove(s.Units.Spawn(0, template))
	s.News.Emit(a, unit{})
	clone := gameOf[world]().Clone(s)
	s.Units.Get(a).Bag[0], s.Walls[0] = b, 9
	if template.Bag[0] == b || s.Units.Get(b).Bag[0] == b || clone.Units.Get(a).Bag[0] == b || clone.Walls[0] == 9 {
		t.Error("a write reached a copy")
	}
	if clone.Units.Len() != 2 || clone.Units.Owner(a) != 3 || slices.Collect(clone.News.All()) != nil {
		t.Errorf("the clone has %d rows, the owner %d, or events", clone.Units.Len(), clone.Units.Owner(a))
	}
}

func TestClonesOfClonesNeverRepeatAnId(t *testing.T) {
	s, seen := new(world), map[entity]bool{}
	for range 20 {
		seen[s.Units.Spawn(0, unit{})], seen[s.Flags.Spawn(0, struct{}{})] = true, true
		s = gameOf[world]().Clone(s)
		runtime.GC()
	}
	if len(seen) != 40 || s.Units.Len() != 20 {
		t.Fatalf("%d ids for 40 rows", len(seen))
	}
}

func TestAssigningACloneBringsBackRowsUnderTheirIds(t *testing.T) {
	sc := newScript(t, 1)
	s := sc.State()
	sc.run(func(s *world, _ *tick) { s.Leader = s.Units.Spawn(0, unit{Health: 5}) })
	saved, leader, later := gameOf[world]().Clone(s), s.Leader, map[entity]bool{}
	for range 3 {
		sc.run(func(s *world, _ *tick) {
			s.Units.Get(leader).Health = 0
			s.Units.Remove(leader)
			later[s.Units.Spawn(0, unit{})] = true
		})
		*s = *gameOf[world]().Clone(saved)
		if s.Units.Len() != 1 || s.Leader != leader || s.Units.Get(leader).Health != 5 {
			t.Fatalf("got %d rows, and %+v", s.Units.Len(), s.Units.Get(leader))
		}
	}
	if len(later) != 3 || later[leader] {
		t.Fatalf("ids were reused: %v", later)
	}
}

func TestAssigningACloneToAYoungerMatchKeepsReferencesTrue(t *testing.T) {
	older, younger := newScript(t, 1), newScript(t, 2)
	older.run(func(s *world, _ *tick) {
		gone := s.Units.Spawn(0, unit{})
		s.Units.Remove(gone)
		s.Leader = s.Units.Spawn(0, unit{Friend: gone})
	})
	saved := gameOf[world]().Clone(older.State())
	*younger.State() = *saved
	younger.run(func(s *world, _ *tick) { s.Units.Spawn(0, unit{}) })
	s := younger.State()
	if leader := s.Units.Get(s.Leader); leader == nil || s.Units.Get(leader.Friend) != nil || s.Units.Len() != 2 {
		t.Fatalf("got %+v with the leader %+v", s, leader)
	}
}
