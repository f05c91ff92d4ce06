//go:build !js

package command

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sametick/sametick/internal/lobby"
	"github.com/sametick/sametick/internal/lobby/api"
)

const queueKeys = "name, game, teams, team-size, min-teams, wait, gap, trip, patience, rated, backfill, accounts, hosted, relay-only, mesh, sync and set.KEY"

// parseQueue reads KEY=VALUE pairs with commas between.
func parseQueue(spec string) (q lobby.Queue, err error) {
	q = lobby.Queue{Queue: api.Queue{Teams: 2, TeamSize: 1, WaitSeconds: 10}, Settings: map[string]string{}}
	ratedGiven := false
	for pair := range strings.SplitSeq(spec, ",") {
		key, value, _ := strings.Cut(pair, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		switch setting, isSetting := strings.CutPrefix(key, "set."); {
		case isSetting:
			q.Settings[setting] = value
		case key == "name":
			q.Name = value
		case key == "game":
			q.Game = value
		case key == "accounts":
			q.Accounts = value
		case key == "sync":
			q.Sync = value
		case key == "teams":
			q.Teams, err = strconv.Atoi(value)
		case key == "team-size":
			q.TeamSize, err = strconv.Atoi(value)
		case key == "min-teams":
			q.MinTeams, err = strconv.Atoi(value)
		case key == "rated":
			q.Rated, err = strconv.ParseBool(value)
			ratedGiven = true
		case key == "hosted":
			q.Hosted, err = strconv.ParseBool(value)
		case key == "relay-only":
			q.RelayOnly, err = strconv.ParseBool(value)
		case key == "mesh":
			q.Mesh, err = strconv.ParseBool(value)
		case key == "backfill":
			q.Backfill, err = strconv.ParseBool(value)
		case key == "gap":
			q.Gap, err = strconv.ParseFloat(value, 64)
		case key == "trip":
			q.Trip, err = time.ParseDuration(value)
		case key == "patience":
			q.Patience, err = time.ParseDuration(value)
		case key == "wait":
			var wait time.Duration
			wait, err = time.ParseDuration(value)
			q.WaitSeconds = wait.Seconds()
		default:
			return q, fmt.Errorf("unknown key %q; use %s", key, queueKeys)
		}
		if err != nil {
			return q, fmt.Errorf("%s cannot be %q; write it as in name=ffa,teams=8,min-teams=2,wait=20s,backfill=true", key, value)
		}
	}
	if !ratedGiven {
		q.Rated = !q.Hosted
	}
	return q, nil
}
