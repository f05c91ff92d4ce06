// Package jsapi calls a browser's promises and catches its exceptions. It is
// empty on other platforms.
package jsapi
