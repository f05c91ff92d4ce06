package state_test

import (
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
)

type secret struct {
	Card uint8 `net:"to=host"`
}

type constant struct {
	Level uint8 `net:"const"`
}

type tree struct {
	Children []tree `net:"max=2"`
}

type taggedTape struct {
	Secret uint8 `net:"to=host"`
}

func (taggedTape) AppendBinary(b []byte) ([]byte, error) { return b, nil }
func (*taggedTape) UnmarshalBinary([]byte) error         { return nil }

func stateError[S any]() error {
	_, err := state.Compile[S, none]()
	return err
}

func inputError[I any]() error {
	_, err := state.Compile[none, I]()
	return err
}

func TestCompileErrorsNameTheFieldAndTheRemedy(t *testing.T) {
	for _, c := range []struct {
		name          string
		compile       func() error
		field, remedy string
	}{
		{"map", stateError[struct{ F map[int]int }], "State.F", "use a Table"},
		{"pointer", stateError[struct{ F *int }], "State.F", "or an Entity"},
		{"interface", stateError[struct{ F error }], "State.F", "use numbers"},
		{"function", stateError[struct{ F func() }], "State.F", "use numbers"},
		{"complex number", stateError[struct{ F [2]complex64 }], "State.F", "use numbers"},
		{"uintptr", stateError[struct{ f uintptr }], "State.f", "use numbers"},
		{"embedded table", stateError[struct{ sametick.Table[int] }], "State.Table", "give the field a name"},
		{"embedded marshaler", stateError[struct{ F struct{ tape } }], "State.F.tape", "give the field a name"},
		{"embedded pointer to a marshaler", stateError[struct{ F struct{ *tape } }], "State.F.tape", "give the field a name"},
		{"tag inside a marshaler", stateError[struct{ F taggedTape }], "State.F.Secret", "remove the tag or the methods"},
		{"unknown option", stateError[struct {
			F float32 `net:"precison=1"`
		}], "State.F", "the options are precision"},
		{"capital key", stateError[struct {
			F int `Net:"min=1"`
		}], "State.F", "write it as"},
		{"misspelt key on a secret", stateError[struct {
			F int `nte:"to=host"`
		}], "State.F", "write it as"},
		{"option twice", stateError[struct {
			F int `net:"min=1,min=2"`
		}], "State.F", "keep one"},
		{"needless value", stateError[struct {
			F float32 `net:"angle=1"`
		}], "State.F", "write it alone"},
		{"missing value", stateError[struct {
			F int `net:"max"`
		}], "State.F", "max=VALUE"},
		{"value that is no number", stateError[struct {
			F int `net:"max=NaN"`
		}], "State.F", "such as max=10"},
		{"zero precision", stateError[struct {
			F float32 `net:"precision=0"`
		}], "State.F", "at least 1e-9"},
		{"unknown audience", stateError[struct {
			F int `net:"to=team"`
		}], "State.F", "use to=owner or to=host"},
		{"min above max", stateError[struct {
			F int `net:"min=2,max=1"`
		}], "State.F", "swap them"},
		{"min past the type", stateError[struct {
			F uint8 `net:"min=300"`
		}], "State.F", "widen them"},
		{"negative max on an unsigned number", stateError[struct {
			F uint8 `net:"max=-1"`
		}], "State.F", "widen them"},
		{"string without max", stateError[struct{ F string }], "State.F", "add `net:\"max=N\"`"},
		{"slice without max", stateError[struct{ F []int }], "State.F", "add `net:\"max=N\"`"},
		{"slice of strings", stateError[struct {
			F []string `net:"max=2"`
		}], "State.F[]", "wrap it in a struct"},
		{"marshaler in a command without max", stateError[struct {
			F sametick.Commands[struct{ T tape }]
		}], "State.F[].T", "add `net:\"max=N\"`"},
		{"fractional length", stateError[struct {
			F string `net:"max=1.5"`
		}], "State.F", "a whole number"},
		{"huge array", stateError[struct{ F [1<<24 + 1]byte }], "State.F", "split it"},
		{"precision on an integer", stateError[struct {
			F int `net:"precision=1"`
		}], "State.F", "floats and fixed numbers"},
		{"rewind on events", stateError[struct {
			F sametick.Events[int] `net:"rewind"`
		}], "State.F", "applies to a Table"},
		{"unreliable on a table", stateError[struct {
			F sametick.Table[int] `net:"unreliable"`
		}], "State.F", "applies to Events"},
		{"rate on a number", stateError[struct {
			F int `net:"rate=1"`
		}], "State.F", "applies to Commands"},
		{"press outside the Input", stateError[struct {
			F bool `net:"press"`
		}], "State.F", "fields of the Input"},
		{"owner of a global", stateError[struct {
			F int `net:"to=owner"`
		}], "State.F", "use to=host"},
		{"secret events", stateError[struct {
			F sametick.Events[int] `net:"to=host"`
		}], "State.F", "use EmitTo"},
		{"secret inside an event", stateError[struct{ F sametick.Events[secret] }], "secret.Card", "use EmitTo"},
		{"secret inside a slice", stateError[struct {
			F []secret `net:"max=2"`
		}], "State.F[].Card", "tag the whole field"},
		{"secret inside a large array", stateError[struct{ F [300]secret }], "State.F.Card", "tag the whole field"},
		{"const table", stateError[struct {
			F sametick.Table[int] `net:"const"`
		}], "State.F", "use an array or a slice"},
		{"const in a row", stateError[struct{ F sametick.Table[constant] }], "constant.Level", "global fields"},
		{"table in a row", stateError[struct{ F sametick.Table[rowsOf[int]] }], ".Rows", "move it to the State"},
		{"table in a slice", stateError[struct {
			F []sametick.Table[int] `net:"max=2"`
		}], "State.F[]", "move it to the State"},
		{"too many tables", stateError[struct{ F [65]sametick.Table[int] }], "State", "merge some"},
		{"recursion", stateError[struct{ F tree }], "State.F.Children[]", "link them by Entity"},
		{"State that is no struct", stateError[int], "int", "make this a field"},
		{"State that is a table", stateError[sametick.Table[int]], "Table[int]", "make this a field"},
		{"string in the Input", inputError[item], "item.Name", "Commands field"},
		{"huge Input", inputError[[97]bool], "Input", "Commands field"},
	} {
		t.Run(c.name, func(t *testing.T) { wantError(t, c.compile(), c.field+": ", c.remedy) })
	}
}

func TestOtherPackagesTagsAreLeftAlone(t *testing.T) {
	must(t, stateError[struct {
		F int `json:"net,omitempty" planet:"position" validate:"min=1,max=2"`
	}]())
}

type buttons struct {
	Punch bool `net:"press"`
}

func TestStateCanKeepPastInputs(t *testing.T) {
	type input struct{ Pads [2]buttons }
	type fighter struct {
		History [8]input
		Last    buttons
	}
	_, err := state.Compile[rowsOf[fighter], input]()
	must(t, err)
	var loose sametick.Table[fighter]
	if loose.Spawn(0, fighter{}); loose.Len() != 1 {
		t.Fatal("a table outside a match refused the row")
	}
}

type selfSaving struct{ Rows sametick.Table[int] }

func (selfSaving) AppendBinary(b []byte) ([]byte, error) { return b, nil }
func (*selfSaving) UnmarshalBinary([]byte) error         { return nil }

func TestStateWithMarshalingMethodsKeepsItsTables(t *testing.T) {
	if n := len(planOf[selfSaving](t).Tables); n != 1 {
		t.Fatalf("found %d tables", n)
	}
}

func TestNestedTablesAreFoundByName(t *testing.T) {
	p := planOf[struct {
		Teams [2]rowsOf[int] `net:"rewind"`
		Void  [1 << 30]none
	}](t)
	if len(p.Tables) != 2 || p.Tables[1].Name != "Teams[1].Rows" || !p.Tables[1].Rewind {
		t.Fatalf("found %+v", p.Tables)
	}
}
