package e2e

import "testing"

func TestChromiumAndNativePlayWhoeverHosts(t *testing.T) {
	t.Parallel()
	browser := browserKit(t)
	together(t, map[string][2]kit{"Chromium first": {browser, {}}, "native first": {{}, browser}}, func(t *testing.T, kits [2]kit) {
		lobby := machine.startLobby(t, "127.0.0.1")
		host := machine.startPlayer(t, kits[0], orders{Lobby: lobby, Rules: room(false)})
		heir := machine.startPlayer(t, kits[1], orders{Lobby: lobby, Code: host.code()})
		bout(t, host, heir, "direct")

		host.leave()
		alone := heir.until("the migration", func(r report) bool { return r.Stats.Hosting && r.Stats.Migrations == 1 && r.Entrants == 1 })
		heir.until("the fighter to move", func(r report) bool { return r.At != alone.At })
		bout(t, heir, machine.startPlayer(t, kit{}, orders{Lobby: lobby, Code: heir.code()}), "direct")
	})
}
