package model

import "github.com/sametick/sametick"

// Gravest names the most that a Sanction does: log, review, kick or ban.
func Gravest(s sametick.Sanction) string {
	switch {
	case s.Ban > 0:
		return "ban"
	case s.Kick:
		return "kick"
	case s.Review:
		return "review"
	}
	return "log"
}
