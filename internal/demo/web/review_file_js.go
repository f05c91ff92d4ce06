package web

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"

	"github.com/sametick/sametick/client"
)

// largestFile is where a server cuts off a flagged match's file. All of it is held in memory.
const largestFile = 1 << 30

// openFile plays a replay from the reviewer's own machine, which needs no lobby and is sent nowhere.
func (r *review) openFile(ctx context.Context, _ js.Value) error {
	file := byID("file").Get("files").Index(0)
	if !file.Truthy() {
		return nil
	}
	name := file.Get("name").String()
	r.giveUp()
	ctx, r.giveUp = context.WithCancel(ctx)
	r.projector.load(nil, client.Case{}, "Reading…")
	data, err := readFile(file)
	var f footage
	if ctx.Err() != nil {
		return nil // something else has the screen
	} else if err == nil {
		f, err = r.game.open(data)
	}
	c, about := client.Case{Name: name}, "A file, on which there is no vote."
	if err != nil {
		r.show(c, "", "")
		r.projector.load(nil, c, err.Error())
		return nil
	}
	if c.Violations = f.Violations(); len(c.Violations) == 0 {
		about += "\nIt has no violations, so it is shown as the host had it."
	}
	if f.Truncated() {
		about += "\nIt is cut off before the match's end."
	}
	r.show(c, about, "")
	r.projector.load(f, c, "")
	return nil
}

// readFile blocks until the browser has read it.
func readFile(file js.Value) ([]byte, error) {
	if size := file.Get("size").Float(); size > largestFile {
		return nil, fmt.Errorf("the file has %.0f bytes, and the page's limit is %d", size, largestFile)
	}
	reader, done := window.Get("FileReader").New(), make(chan struct{})
	finish := callback(func(js.Value) { close(done) })
	defer finish.Release()
	reader.Set("onloadend", finish)
	reader.Call("readAsArrayBuffer", file)
	<-done
	if failure := reader.Get("error"); failure.Truthy() {
		return nil, errors.New("the file cannot be read: " + failure.Get("message").String())
	}
	contents := window.Get("Uint8Array").New(reader.Get("result"))
	data := make([]byte, contents.Length())
	js.CopyBytesToGo(data, contents)
	return data, nil
}
