package lab

import (
	"errors"
	"fmt"
)

// Err is nil if the run went as any must, however it felt: everyone played and kept their seat,
// nobody desynced or was taken for a cheat, the Views converged, and any Fault had its turn.
// It is a test's first check. The fault Desync makes it fail, as a real one would.
func (r *Report) Err() error {
	var faults []error
	for i, p := range r.Players {
		if p.Error != "" && (r.Cheat == nil || i < len(r.Players)-1) {
			faults = append(faults, fmt.Errorf("player %d lost their seat: %s", i+1, p.Error))
		}
	}
	if r.spared {
		faults = append(faults, errors.New("the match ended before its fault could strike"))
	}
	if r.NeverPlayed > 0 {
		faults = append(faults, fmt.Errorf("%d of the players had not finished joining when they left or the bots stopped", r.NeverPlayed))
	}
	if d := r.FirstDifference; d != nil {
		faults = append(faults, fmt.Errorf("a client desynced: %s", d.Text))
	} else if r.Desyncs > 0 {
		faults = append(faults, errors.New("a client desynced"))
	}
	if r.Flagged > 0 {
		faults = append(faults, fmt.Errorf("%d of the honest players had a violation", r.Flagged))
	}
	if !r.Converged {
		faults = append(faults, errors.New("the Views did not come to agree with the host"))
	}
	return errors.Join(faults...)
}

// Err is nil if the game is Deterministic, and otherwise says where it is not, and the likely causes.
func (r *CheckReport) Err() error {
	if d := r.FirstDifference; d != nil {
		return fmt.Errorf("%s is not deterministic: %s\n%s", r.Game, d.Text, r.Hint)
	}
	return nil
}
