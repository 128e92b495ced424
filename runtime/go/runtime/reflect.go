package runtime

// The hooks of reflect that take or return Go's composite types.

import (
	"internal/abi"
	"internal/runtime/maps"
	"internal/unsafeheader"
	"unsafe"
)

func imageAnchor() unsafe.Pointer
func sortedTypeOffsets() (*int32, int)
func growZeroed(element *abi.Type, old unsafe.Pointer, oldCapacity, newLength int) (unsafe.Pointer, int)

//go:linkname reflectTypeLinks reflect.typelinks
func reflectTypeLinks() (sections []unsafe.Pointer, offsets [][]int32) {
	return []unsafe.Pointer{imageAnchor()}, [][]int32{unsafe.Slice(sortedTypeOffsets())}
}

//go:linkname reflectGrowSlice reflect.growslice
func reflectGrowSlice(element *abi.Type, slice unsafeheader.Slice, added int) unsafeheader.Slice {
	slice.Data, slice.Cap = growZeroed(element, slice.Data, slice.Cap, slice.Len+added)
	return slice
}

// reflectAllowsPointer checks a pointer to a type that gc keeps off its heap. Our collector takes any.
//
//go:linkname reflectAllowsPointer reflect.verifyNotInHeapPtr
func reflectAllowsPointer(uintptr) bool { return true }

//go:linkname reflectMakeMap reflect.makemap
func reflectMakeMap(t *abi.MapType, hint int) *maps.Map { return makeMap(t, hint) }

//go:linkname reflectMapLen reflect.maplen
func reflectMapLen(m *maps.Map) int {
	if m == nil {
		return 0
	}
	return int(m.Used())
}

//go:linkname reflectliteMapLen internal/reflectlite.maplen
func reflectliteMapLen(m *maps.Map) int { return reflectMapLen(m) }

func nilUnlessFound(element unsafe.Pointer, isFound bool) unsafe.Pointer {
	if !isFound {
		return nil
	}
	return element
}

//go:linkname reflectMapAccess reflect.mapaccess
func reflectMapAccess(t *abi.MapType, m *maps.Map, key unsafe.Pointer) unsafe.Pointer {
	return nilUnlessFound(mapaccess2(t, m, key))
}

//go:linkname reflectMapAccessString reflect.mapaccess_faststr
func reflectMapAccessString(t *abi.MapType, m *maps.Map, key string) unsafe.Pointer {
	return nilUnlessFound(mapaccess2_faststr(t, m, key))
}

//go:linkname reflectMapAssign reflect.mapassign0
func reflectMapAssign(t *abi.MapType, m *maps.Map, key, element unsafe.Pointer) {
	typedmemmove(t.Elem, mapassign(t, m, key), element)
}

//go:linkname reflectMapAssignString reflect.mapassign_faststr0
func reflectMapAssignString(t *abi.MapType, m *maps.Map, key string, element unsafe.Pointer) {
	typedmemmove(t.Elem, mapassign_faststr(t, m, key), element)
}

//go:linkname reflectMapDelete reflect.mapdelete
func reflectMapDelete(t *abi.MapType, m *maps.Map, key unsafe.Pointer) { m.Delete(t, key) }

//go:linkname reflectMapDeleteString reflect.mapdelete_faststr
func reflectMapDeleteString(t *abi.MapType, m *maps.Map, key string) { mapdelete_faststr(t, m, key) }

//go:linkname reflectMapClear reflect.mapclear
func reflectMapClear(t *abi.MapType, m *maps.Map) { m.Clear(t) }

// A selectCase is the SelectCase of runtime/abi.
type selectCase struct {
	channel, element unsafe.Pointer
	isSend           uintptr
	scratch          [9]uintptr
}

// A reflectSelectCase is reflect's runtimeSelect.
type reflectSelectCase struct {
	direction        int
	channelType      *abi.Type
	channel, element unsafe.Pointer
}

//go:noescape
func selectCases(cases *selectCase, count int, mayBlock bool) (chosen int, isReceived bool)

//go:linkname reflectSelect reflect.rselect
func reflectSelect(requests []reflectSelectCase) (chosen int, isReceived bool) {
	const send, receive, otherwise = 1, 2, 3
	cases, defaultIndex := make([]selectCase, len(requests)), -1
	for index, request := range requests {
		switch request.direction {
		case send:
			cases[index] = selectCase{channel: request.channel, element: request.element, isSend: 1}
		case receive:
			cases[index] = selectCase{channel: request.channel, element: request.element}
		case otherwise:
			defaultIndex = index
		}
	}
	chosen, isReceived = selectCases(unsafe.SliceData(cases), len(cases), defaultIndex < 0)
	if chosen < 0 {
		return defaultIndex, false
	}
	return chosen, isReceived
}
