package lab

// Difference is the first place where two runs of a game, which should have
// agreed, did not.
type Difference struct {
	// Tick is the first tick after which they differed, or zero for the start.
	Tick uint64 `json:"tick"`
	// Path names the field, as in Units[41].Pos.X. A row goes by its place in its table.
	Path string `json:"path"`
	// Text is the whole sentence, with both values.
	Text string `json:"text"`
}
