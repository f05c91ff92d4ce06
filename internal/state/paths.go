package state

import "strings"

// Secrets lists the paths of the tables and fields that are tagged to=owner or
// to=host, such as Ships[].Ammo. It leaves out what lies within one of them.
func (p *Plan) Secrets() []string {
	return p.root.paths(nil, "", func(n *node) bool { return n.tags.to != ToAll && !n.posts })
}

// Marshalers lists the paths of the State's fields that travel through their own methods.
func (p *Plan) Marshalers() []string {
	return p.root.paths(nil, "", func(n *node) bool { return n.kind == kindBinary })
}

// Slices lists the paths of the State's outermost slices.
func (p *Plan) Slices() []string {
	return p.root.paths(nil, "", func(n *node) bool { return n.kind == kindSlice })
}

func (n *node) paths(list []string, path string, wanted func(*node) bool) []string {
	if wanted(n) {
		return append(list, strings.TrimPrefix(path, "."))
	}
	for _, f := range n.fields {
		list = f.node.paths(list, path+"."+f.name, wanted)
	}
	if n.elem != nil && n.kind != kindEvents && n.kind != kindCommands {
		list = n.elem.paths(list, path+"[]", wanted)
	}
	return list
}

// FieldOf names the field of the layout's own struct that holds a word.
func (l *Layout) FieldOf(word int) string {
	name := "(value)"
	for _, f := range l.root.fields {
		if at := l.words[word].offset; f.offset <= at && at < f.offset+f.node.size {
			name = f.name
		}
	}
	return name
}
