package e2e

import (
	"syscall/js"
	"testing"
)

func TestPlayerInABrowser(t *testing.T) {
	location := js.Global().Get("location")
	if !location.Truthy() {
		t.Skip("the native tests run this")
	}
	runPlayer(location.Get("origin").String())
}
