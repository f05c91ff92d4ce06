//go:build !amd64 && !arm64

package state

import "unsafe"

func prefetch(unsafe.Pointer, uintptr) {}

func prefetchRows(unsafe.Pointer, uintptr, *uint32, int) {}
