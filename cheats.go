package sametick

// Cheats tells the lab's cheaters what only the game knows. Nothing else calls
// them, so a test may set them on a copy of the Game. Each may be nil.
type Cheats[S, I any] struct {
	// Aim makes a bot's input aim perfectly, for the cheat aimbot.
	Aim func(view *S, me Player, input *I)

	// Hit reports whether the events in s ought to cost a player health, and Health
	// gives what they have left. The cheat drop-damage needs both.
	Hit    func(s *S, p Player) bool
	Health func(s *S, p Player) int64

	// Forbidden sends through the View a command that the player may not give, for the
	// cheat bad-command. It returns how to tell from the host's State that it was
	// obeyed, or nil if it has sent none.
	Forbidden func(view *S, me Player) (obeyed func(s *S) bool)
}
