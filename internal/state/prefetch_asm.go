//go:build amd64 || arm64

package state

import "unsafe"

//go:noescape
func prefetch(p unsafe.Pointer, size uintptr)

//go:noescape
func prefetchRows(p unsafe.Pointer, size uintptr, indexes *uint32, count int)
