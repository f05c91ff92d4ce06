package client

import (
	"context"
	"errors"
	"syscall/js"
)

// pageCarrier uses the page's fetch and WebSocket, as net/http would add megabytes to it.
type pageCarrier struct{}

func newCarrier() carrier { return pageCarrier{} }

func (pageCarrier) close() {}

func (pageCarrier) fetch(ctx context.Context, r request) (int, []byte, error) {
	options, headers := newObject(), newObject()
	options.Set("method", r.method)
	options.Set("redirect", "error")
	if r.token != "" {
		headers.Set("Authorization", "Bearer "+r.token)
	}
	if r.span != "" {
		headers.Set("Range", r.span)
	}
	if r.body != nil {
		headers.Set("Content-Type", "application/json")
		options.Set("body", string(r.body))
	}
	options.Set("headers", headers)
	return pageFetch(ctx, r.url, options)
}

// touch cannot read the answer, and so needs no leave from the other origin. That mode must follow redirects.
func (pageCarrier) touch(ctx context.Context, url string) error {
	options := newObject()
	options.Set("mode", "no-cors")
	_, _, err := pageFetch(ctx, url, options)
	return err
}

func pageFetch(ctx context.Context, url string, options js.Value) (int, []byte, error) {
	abort := js.Global().Get("AbortController").New()
	defer context.AfterFunc(ctx, func() { abort.Call("abort") })()
	options.Set("signal", abort.Get("signal"))
	options.Set("cache", "no-store")
	options.Set("credentials", "omit")
	answer, err := settle(js.Global().Call("fetch", url, options))
	if err != nil {
		return 0, nil, err
	}
	buffer, err := settle(answer.Call("arrayBuffer"))
	if err != nil {
		return 0, nil, err
	}
	size := buffer.Get("byteLength").Int()
	if size > maxAnswer {
		return 0, nil, errLongAnswer
	}
	body := make([]byte, size)
	js.CopyBytesToGo(body, js.Global().Get("Uint8Array").New(buffer))
	return answer.Get("status").Int(), body, nil
}

// settle blocks until a promise has.
func settle(promise js.Value) (js.Value, error) {
	outcomes := make(chan js.Value, 1)
	settled := js.FuncOf(func(_ js.Value, args []js.Value) any {
		outcomes <- args[0].Index(0)
		return nil
	})
	defer settled.Release()
	js.Global().Get("Promise").Call("allSettled", js.Global().Get("Array").Call("of", promise)).Call("then", settled)
	outcome := <-outcomes
	if outcome.Get("status").String() == "rejected" {
		return js.Value{}, errors.New(js.Global().Call("String", outcome.Get("reason")).String())
	}
	return outcome.Get("value"), nil
}

// listen calls receive from the socket's callback, so it must not block.
func (pageCarrier) listen(ctx context.Context, url string, greeting []byte, receive func([]byte) error) error {
	socket, err := newWebSocket(url)
	if err != nil {
		return err
	}
	defer socket.Call("close")
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	handle := js.FuncOf(func(_ js.Value, args []js.Value) any {
		switch kind, data := args[0].Get("type").String(), args[0].Get("data"); {
		case kind == "open":
			socket.Call("send", string(greeting))
		case kind != "message":
			end(errors.New("the WebSocket closed"))
		case data.Type() != js.TypeString:
			end(errors.New("a message is not text"))
		default:
			if message := data.String(); len(message) > maxAnswer {
				end(errLongAnswer)
			} else if err := receive([]byte(message)); err != nil {
				end(err)
			}
		}
		return nil
	})
	defer handle.Release()
	for _, kind := range []string{"open", "message", "error", "close"} {
		socket.Call("addEventListener", kind, handle)
		defer socket.Call("removeEventListener", kind, handle)
	}
	<-ctx.Done()
	return context.Cause(ctx)
}

func newWebSocket(url string) (socket js.Value, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("this page may not open a WebSocket there; an https page needs an https lobby")
		}
	}()
	return js.Global().Get("WebSocket").New(url), nil
}

func newObject() js.Value { return js.Global().Get("Object").New() }
