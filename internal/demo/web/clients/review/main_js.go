// Review is the browser client that watches a lobby's cases, for any of the examples.
package main

import "github.com/sametick/sametick/internal/demo/web"

func main() { web.Review() }
