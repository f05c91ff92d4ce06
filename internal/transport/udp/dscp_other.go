//go:build !unix

package udp

func setTrafficClass(uintptr, bool, int) error { return nil }
