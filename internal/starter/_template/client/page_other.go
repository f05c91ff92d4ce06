//go:build !js

package main

// onPageHide does nothing on a desktop, where closing the window ends RunGame.
func onPageHide(func()) {}
