package sametick

import (
	"encoding/json"
	"fmt"
	"testing"
)

func TestConstantsPrintAndSurviveJSONByName(t *testing.T) {
	if got := fmt.Sprint(Cancelled, CommandPending, Newest, TooSlow, LeaveReason(0), Model(9)); got != "cancelled pending newest too slow reason 0 model 9" {
		t.Error(got)
	}
	type options struct {
		Sync   Model
		Policy SuspendPolicy
		Off    Techniques
	}
	want, got := options{Rollback, SuspendBot, Predict | Rewind}, options{}
	text, _ := json.Marshal(want)
	if err := json.Unmarshal(text, &got); err != nil || got != want || string(text) != `{"Sync":"rollback","Policy":"bot","Off":"predict,rewind"}` {
		t.Errorf("%s came back as %+v, %v", text, got, err)
	}
}
