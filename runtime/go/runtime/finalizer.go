package runtime

import (
	"internal/abi"
	"unsafe"
)

// objectStart returns the address of the heap object that holds p, or zero.
func objectStart(p unsafe.Pointer) uintptr

func setFinalizer(object unsafe.Pointer, run func(unsafe.Pointer)) (wasFree bool)
func callFinalizer(function, firstWord, secondWord, results unsafe.Pointer)
func addCleanup(object unsafe.Pointer, run func()) (id uint64)
func removeCleanup(object uintptr, id uint64)

func findItab(wanted, dynamic *abi.Type) unsafe.Pointer

// SetFinalizer arranges for finalizer(obj) to be called, once, some time after obj becomes unreachable.
// obj points at the start of an allocated object, and finalizer is a function of one parameter to which
// obj can be assigned. A nil finalizer removes the present one.
func SetFinalizer(obj any, finalizer any) {
	object, function := *(*abi.EmptyInterface)(unsafe.Pointer(&obj)), *(*abi.EmptyInterface)(unsafe.Pointer(&finalizer))
	switch {
	case object.Type == nil:
		throw("runtime.SetFinalizer: first argument is nil")
	case object.Type.Kind() != abi.Pointer:
		throw("runtime.SetFinalizer: first argument is " + typeString(object.Type) + ", not pointer")
	case object.Data == nil:
		throw("runtime.SetFinalizer: pointer not in allocated block")
	}
	start, element := objectStart(object.Data), object.Type.Elem()
	if start == 0 {
		return // Static data and objects of size zero never die.
	}
	// gc packs small objects without pointers, and so cannot object to a pointer into one.
	if start != uintptr(object.Data) && (element.Pointers() || element.Size_ >= 16) {
		throw("runtime.SetFinalizer: pointer not at beginning of allocated block")
	}
	var run func(unsafe.Pointer)
	if function.Type != nil {
		run = finalizerCaller(object.Type, function.Type, function.Data)
	}
	if !setFinalizer(object.Data, run) {
		throw("runtime.SetFinalizer: finalizer already set")
	}
}

// finalizerCaller returns a function that passes a pointer of the given type to a finalizer of any signature.
func finalizerCaller(pointerType, functionType *abi.Type, function unsafe.Pointer) func(unsafe.Pointer) {
	signature := functionType.FuncType()
	if signature == nil {
		throw("runtime.SetFinalizer: second argument is " + typeString(functionType) + ", not a function")
	}
	refuse := func(reason string) {
		throw("runtime.SetFinalizer: cannot pass " + typeString(pointerType) + " to finalizer " +
			typeString(functionType) + reason)
	}
	if signature.IsVariadic() {
		refuse(" because dotdotdot")
	} else if signature.InCount != 1 {
		refuse("")
	}

	// An interface parameter takes this word before the pointer.
	var typeWord unsafe.Pointer
	switch parameter := signature.In(0); {
	case parameter == pointerType:
	case parameter.Kind() == abi.Pointer && parameter.Elem() == pointerType.Elem() &&
		!(parameter.HasName() && pointerType.HasName()):
	case parameter.Kind() != abi.Interface:
		refuse("")
	case len(parameter.InterfaceType().Methods) == 0:
		typeWord = unsafe.Pointer(pointerType)
	default:
		if typeWord = findItab(parameter, pointerType); typeWord == nil {
			refuse("")
		}
	}

	var resultWords uintptr
	for _, result := range signature.OutSlice() {
		resultWords += (result.Size_ + 7) / 8
	}
	return func(object unsafe.Pointer) {
		results := unsafe.Pointer(unsafe.SliceData(make([]uint64, resultWords)))
		if typeWord == nil {
			callFinalizer(function, object, nil, results)
		} else {
			callFinalizer(function, typeWord, object, results)
		}
	}
}

// A Cleanup is a call that [AddCleanup] has arranged.
type Cleanup struct {
	id     uint64
	object uintptr
}

// AddCleanup arranges for cleanup(arg) to be called, on another goroutine, some time after the object
// that ptr points into becomes unreachable. Neither cleanup nor arg may keep that object alive.
func AddCleanup[T, S any](ptr *T, cleanup func(S), arg S) Cleanup {
	var argumentPointer unsafe.Pointer
	if kind := abi.TypeFor[S]().Kind(); kind == abi.Pointer || kind == abi.UnsafePointer {
		argumentPointer = *(*unsafe.Pointer)(unsafe.Pointer(&arg))
	}
	return attachCleanup(unsafe.Pointer(ptr), argumentPointer, func() { cleanup(arg) })
}

func attachCleanup(object, argumentPointer unsafe.Pointer, run func()) Cleanup {
	start := objectStart(object)
	switch {
	case object == nil:
		panic("runtime.AddCleanup: ptr is nil")
	case object == argumentPointer:
		panic("runtime.AddCleanup: ptr is equal to arg, cleanup will never run")
	case start == 0:
		return Cleanup{}
	case start == objectStart(argumentPointer):
		panic("runtime.AddCleanup: ptr is within arg, cleanup will never run")
	}
	return Cleanup{addCleanup(object, run), uintptr(object)}
}

// Stop cancels the call, unless its object has already been found unreachable.
func (c Cleanup) Stop() {
	if c.id != 0 {
		removeCleanup(c.object, c.id)
	}
}
