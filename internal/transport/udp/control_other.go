//go:build !linux && !darwin && !windows

package udp

// These systems are never asked for control messages, so none is read or built,
// and replies leave from whichever address the system picks.
const (
	controlLengthSize = 4
	controlAlign      = 4

	info4Type        = 0
	info4Size        = 4
	info4Source      = 0
	info4Destination = 0
	info6Type        = 0
)

func askDestinations(uintptr) {}
