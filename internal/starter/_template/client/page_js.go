package main

import "syscall/js"

// onPageHide calls leave when the tab is closed, reloaded or sent to another page.
// A page that is then restored reloads, and so joins again.
func onPageHide(leave func()) {
	js.Global().Call("addEventListener", "pagehide", js.FuncOf(func(js.Value, []js.Value) any {
		leave()
		return nil
	}))
	// The Back button may restore the page as it was left, with its session closed.
	js.Global().Call("addEventListener", "pageshow", js.FuncOf(func(_ js.Value, event []js.Value) any {
		if event[0].Get("persisted").Truthy() {
			js.Global().Get("location").Call("reload")
		}
		return nil
	}))
}
