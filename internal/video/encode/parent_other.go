//go:build !linux && !js

package encode

import "os/exec"

// tieToParent does nothing here. An ffmpeg that has not hung ends anyway when its input closes.
func tieToParent(*exec.Cmd) (release func()) { return func() {} }
