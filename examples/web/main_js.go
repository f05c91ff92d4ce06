// Web is the examples' browser client. It runs as WebAssembly in the document of
// the page package, and joins the server that the document came from.
package main

func main() {
	newPage().run()
}
