package client

import "syscall/js"

// tabIsHidden is false where there is no page, as in a worker.
func tabIsHidden() bool {
	page := js.Global().Get("document")
	return page.Truthy() && page.Get("hidden").Truthy()
}

// watchTab calls changed, which must not block, whenever the tab is hidden or shown.
func watchTab(changed func()) (stop func()) {
	page := js.Global().Get("document")
	if !page.Truthy() {
		return func() {}
	}
	listener := js.FuncOf(func(js.Value, []js.Value) any {
		changed()
		return nil
	})
	page.Call("addEventListener", "visibilitychange", listener)
	return func() {
		page.Call("removeEventListener", "visibilitychange", listener)
		listener.Release()
	}
}
