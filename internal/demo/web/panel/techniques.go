// Package panel is the content of the demo's controls and graphs, apart from any browser.
package panel

import "github.com/sametick/sametick"

// Technique is one switch.
type Technique struct {
	// Bit's String is the name that the lab's --off takes.
	Bit            sametick.Techniques
	Title, Purpose string
}

var wording = map[sametick.Techniques][2]string{
	sametick.Predict:       {"Prediction", "You move before the host answers."},
	sametick.Reconcile:     {"Reconciliation", "Reruns your inputs after a correction."},
	sametick.PredictSpawns: {"Predicted spawns", "Your rockets appear the moment you fire."},
	sametick.Smooth:        {"Error smoothing", "Glides to a corrected position."},
	sametick.Interpolate:   {"Interpolation", "Blends movement between updates."},
	sametick.AbsorbJitter:  {"Jitter buffer", "Shows others later when arrivals are uneven."},
	sametick.Extrapolate:   {"Extrapolation", "Keeps others moving through a short gap."},
	sametick.Rewind:        {"Lag compensation", "The host judges shots by what you saw."},
	sametick.SyncClock:     {"Clock sync", "Runs ahead, so inputs arrive just in time."},
	sametick.RepeatInputs:  {"Repeated inputs", "Sends each input until it is acknowledged."},
	sametick.SendDeltas:    {"Delta compression", "Snapshots carry only what changed."},
	sametick.AdaptRate:     {"Adaptive rate", "Sends less often on a slow link."},
}

// TechniquesOf are those that make a difference under a model.
func TechniquesOf(model sametick.Model) sametick.Techniques {
	switch model {
	case sametick.Lockstep, sametick.Bucket:
		return sametick.Interpolate | sametick.AdaptRate
	case sametick.Rollback:
		return sametick.Interpolate | sametick.AdaptRate | sametick.Smooth
	case sametick.Owners:
		return sametick.Interpolate | sametick.Extrapolate | sametick.Smooth | sametick.AdaptRate
	}
	return ^sametick.Techniques(0)
}

// Techniques lists every technique that the library has a name for.
func Techniques() []Technique {
	var all []Technique
	for bit := sametick.Techniques(1); bit != 0; bit <<= 1 {
		if name := bit.String(); name != "" {
			words, ok := wording[bit]
			if !ok {
				words[0] = name
			}
			all = append(all, Technique{bit, words[0], words[1]})
		}
	}
	return all
}
