package jsapi

import (
	"errors"
	"syscall/js"
)

// Ignore is a JavaScript function that does nothing.
var Ignore = js.Global().Get("Function").Get("prototype")

// Callback wraps a function of one argument. The caller releases it.
func Callback(handle func(first js.Value)) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
}

// Await calls one of two functions once a promise settles.
func Await(promise js.Value, fulfilled func(js.Value), rejected func(error)) {
	var yes, no js.Func
	release := func() {
		yes.Release()
		no.Release()
	}
	yes = Callback(func(value js.Value) {
		release()
		fulfilled(value)
	})
	no = Callback(func(reason js.Value) {
		release()
		rejected(describe(reason))
	})
	promise.Call("then", yes, no)
}

// Try returns what JavaScript throws during f.
func Try(f func()) (err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case js.Error:
			err = describe(thrown.Value)
		default:
			panic(thrown)
		}
	}()
	f()
	return nil
}

func describe(thrown js.Value) error {
	return errors.New(js.Global().Call("String", thrown).String())
}

// Object returns an empty one.
func Object() js.Value { return js.Global().Get("Object").New() }
