package web

import (
	"errors"
	"syscall/js"
)

// ignore is a JavaScript function that does nothing.
var ignore = js.Global().Get("Function").Get("prototype")

func callback(handle func(first js.Value)) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
}

// await calls one of two functions once a promise settles.
func await(promise js.Value, fulfilled func(js.Value), rejected func(error)) {
	var yes, no js.Func
	release := func() {
		yes.Release()
		no.Release()
	}
	yes = callback(func(value js.Value) {
		release()
		fulfilled(value)
	})
	no = callback(func(reason js.Value) {
		release()
		rejected(describe(reason))
	})
	promise.Call("then", yes, no)
}

// try returns what JavaScript throws during f.
func try(f func()) (err error) {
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

func object() js.Value { return js.Global().Get("Object").New() }
