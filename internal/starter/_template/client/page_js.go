package main

import "syscall/js"

// onPageHide calls leave when the tab is closed, reloaded or sent to another page.
func onPageHide(leave func()) {
	js.Global().Call("addEventListener", "pagehide", js.FuncOf(func(js.Value, []js.Value) any {
		leave()
		return nil
	}))
}
