package state

import "strings"

// Secrets lists the paths of the tables and fields that are tagged to=owner or
// to=host, such as Ships[].Ammo. It leaves out what lies within one of them.
func (p *Plan) Secrets() []string { return p.root.secrets(nil, "") }

func (n *node) secrets(list []string, path string) []string {
	if n.tags.to != ToAll {
		return append(list, strings.TrimPrefix(path, "."))
	}
	for _, f := range n.fields {
		list = f.node.secrets(list, path+"."+f.name)
	}
	if n.elem != nil {
		list = n.elem.secrets(list, path+"[]")
	}
	return list
}
