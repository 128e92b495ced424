package runtime

// cgo's rules for passing pointers. Objects never move, so the checks only find what would break under gc,
// and what C could lose to the collector.

import (
	"internal/abi"
	"unsafe"
)

func countPin(object unsafe.Pointer, change int)

//go:noescape
func isUnpinned(object unsafe.Pointer) bool

//go:noescape
func holdsUnpinned(object unsafe.Pointer) bool

// A Pinner keeps Go objects alive, and lets memory that is passed to C point at them.
type Pinner struct {
	pinned []unsafe.Pointer
}

// Pin holds the object that pointer points into until Unpin is called.
func (p *Pinner) Pin(pointer any) {
	t := abi.TypeOf(pointer)
	if t == nil {
		panic(errorString("runtime.Pinner: argument is nil"))
	}
	if kind := t.Kind(); kind != abi.Pointer && kind != abi.UnsafePointer {
		panic(errorString("runtime.Pinner: argument is not a pointer: " + typeString(t)))
	}
	object := (*abi.EmptyInterface)(unsafe.Pointer(&pointer)).Data
	p.pinned = append(p.pinned, object)
	countPin(object, 1)
}

// Unpin lets go of all the Pinner's objects.
func (p *Pinner) Unpin() {
	for _, object := range p.pinned {
		countPin(object, -1)
	}
	clear(p.pinned)
	p.pinned = p.pinned[:0]
}

// breaksRules tells whether a value leads to an unpinned object by way of Go memory.
// A value that is inMemory may not even point at one.
func breaksRules(t *abi.Type, value unsafe.Pointer, inMemory bool) bool {
	if !t.Pointers() {
		return false
	}
	first := *(*unsafe.Pointer)(value)
	switch t.Kind() {
	case abi.Array:
		return elementsBreakRules(t.Elem(), value, t.Len(), inMemory)
	case abi.Struct:
		for _, field := range t.StructType().Fields {
			if breaksRules(field.Typ, unsafe.Add(value, field.Offset), inMemory) {
				return true
			}
		}
		return false
	case abi.Slice:
		return inMemory && isUnpinned(first) || elementsBreakRules(t.Elem(), first, cap(*(*[]byte)(value)), true)
	case abi.Chan, abi.Map, abi.Func:
		return isUnpinned(first)
	case abi.Interface:
		first = (*abi.EmptyInterface)(value).Data
	case abi.String:
		return inMemory && isUnpinned(first)
	}
	return inMemory && isUnpinned(first) || holdsUnpinned(first)
}

func elementsBreakRules(element *abi.Type, start unsafe.Pointer, count int, inMemory bool) bool {
	for i := 0; element.Pointers() && i < count; i++ {
		if breaksRules(element, unsafe.Add(start, uintptr(i)*element.Size_), inMemory) {
			return true
		}
	}
	return false
}

func contentsBreakRules(value any, inMemory bool) bool {
	contents := (*abi.EmptyInterface)(unsafe.Pointer(&value))
	if contents.Type == nil {
		return false
	} else if contents.Type.IsDirectIface() {
		return breaksRules(contents.Type, unsafe.Pointer(&contents.Data), inMemory)
	}
	return breaksRules(contents.Type, contents.Data, inMemory)
}

func checksPointers() bool { return godebugFlag("cgocheck").value() != "0" }

// cgoCheckPointer checks an argument. For &x.f, scope is true and only the field counts. For &x[i] it is all of x.
//
//go:linkname cgoCheckPointer
func cgoCheckPointer(argument, scope any) {
	pointer := (*abi.EmptyInterface)(unsafe.Pointer(&argument))
	isBad := false
	switch t := abi.TypeOf(scope); {
	case t == nil || pointer.Type.Kind() != abi.Pointer && pointer.Type.Kind() != abi.UnsafePointer:
		isBad = contentsBreakRules(argument, false)
	case t.Kind() == abi.Slice:
		isBad = contentsBreakRules(scope, false)
	case t.Kind() == abi.Array:
		isBad = contentsBreakRules(scope, true)
	case t.Kind() == abi.Pointer:
		isBad = breaksRules(t.Elem(), (*abi.EmptyInterface)(unsafe.Pointer(&scope)).Data, true)
	case pointer.Type.Kind() == abi.Pointer:
		isBad = pointer.Data != nil && breaksRules(pointer.Type.Elem(), pointer.Data, true)
	default:
		isBad = holdsUnpinned(pointer.Data)
	}
	if isBad && checksPointers() {
		panic(errorString("argument of cgo function has Go pointer to unpinned Go pointer"))
	}
}

//go:linkname cgoCheckResult
func cgoCheckResult(result any) {
	if contentsBreakRules(result, true) && checksPointers() {
		panic(errorString("result of Go function called from cgo is unpinned Go pointer or points to unpinned Go pointer"))
	}
}
