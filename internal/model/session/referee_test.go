package session

import (
	"strconv"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
)

func TestWhatTheRefereeRemembersIsBounded(t *testing.T) {
	h := &Host{referee: referee{records: map[string]*conduct{}}}
	banned := h.conductOf("banned")
	banned.bannedUntil = time.Hour
	for i := range 3 * maxRecords {
		name := strconv.Itoa(i)
		h.conductOf(name)
		h.noteLeaver(state.Player(i+1), sametick.Identity{Account: name})
		h.Tip(1, name, "")
		banned.count(name)
		banned.window(state.Statistic{Name: name})
	}
	if len(h.records) > maxRecords || h.barred([]sametick.Identity{{Account: "banned"}}) == nil {
		t.Errorf("%d accounts are remembered, and the ban must be among them", len(h.records))
	}
	if _, who, known := h.person(3 * maxRecords); !known || who.Account != strconv.Itoa(3*maxRecords-1) || len(h.leavers) != maxLeavers {
		t.Errorf("of %d leavers, the last is %+v", len(h.leavers), who)
	}
	if len(banned.counts) != maxKinds+1 || len(banned.statistics) != maxStatistics || len(h.tips) != maxTips {
		t.Errorf("%d kinds, %d statistics and %d tips are kept", len(banned.counts), len(banned.statistics), len(h.tips))
	}
}
