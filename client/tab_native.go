//go:build !js

package client

func tabIsHidden() bool { return false }

func watchTab(func()) (stop func()) { return func() {} }
