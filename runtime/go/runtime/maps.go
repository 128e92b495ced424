package runtime

// The operations on maps that internal/runtime/maps does not define for the compiler itself.

import (
	"internal/abi"
	"internal/runtime/maps"
	"unsafe"
)

// maxAllocation is the largest size that make accepts.
const maxAllocation = 1 << 48

// zeroVal is what reads of missing elements point at.
//
//go:linkname zeroVal
var zeroVal [abi.ZeroValSize]byte

//go:noescape
func mapaccess2(t *abi.MapType, m *maps.Map, key unsafe.Pointer) (unsafe.Pointer, bool)

//go:noescape
func mapaccess2_faststr(t *abi.MapType, m *maps.Map, key string) (unsafe.Pointer, bool)
func mapassign(t *abi.MapType, m *maps.Map, key unsafe.Pointer) unsafe.Pointer
func mapassign_faststr(t *abi.MapType, m *maps.Map, key string) unsafe.Pointer

//go:noescape
func mapdelete_faststr(t *abi.MapType, m *maps.Map, key string)
func typedmemmove(t *abi.Type, to, from unsafe.Pointer)

//go:noescape
func typehash(t *abi.Type, data unsafe.Pointer, seed uintptr) uintptr

//go:linkname makeMap
func makeMap(t *abi.MapType, hint int) *maps.Map {
	return maps.NewMap(t, uintptr(max(hint, 0)), nil, maxAllocation)
}

func allocateArray(layout unsafe.Pointer, count int) unsafe.Pointer

// allocateForMap is there for its stack check.
//
//go:linkname allocateForMap
func allocateForMap(layout unsafe.Pointer, count int) unsafe.Pointer {
	return allocateArray(layout, count)
}

//go:linkname initMap
func initMap(t *abi.MapType, hint int, m *maps.Map, group unsafe.Pointer) {
	maps.NewMap(t, uintptr(max(hint, 0)), m, maxAllocation)
	if hint <= abi.MapGroupSlots && group != nil {
		m.UseGroup(group)
	}
}

//go:linkname mapclear
func mapclear(t *abi.MapType, m *maps.Map) { m.Clear(t) }

//go:linkname mapdelete
func mapdelete(t *abi.MapType, m *maps.Map, key unsafe.Pointer) { m.Delete(t, key) }

//go:linkname mapIterInit
func mapIterInit(t *abi.MapType, m *maps.Map, iterator *maps.Iter) { iterator.Init(t, m) }

//go:linkname mapIterStep
func mapIterStep(iterator *maps.Iter) { iterator.Next() }

//go:linkname cloneMap maps.clone
func cloneMap(m any) any {
	value := (*abi.EmptyInterface)(unsafe.Pointer(&m))
	value.Data = unsafe.Pointer((*maps.Map)(value.Data).Clone(value.Type.MapType()))
	return m
}

// hashComposite hashes an array or struct that is not plain memory, as a compiled hasher does.
//
//go:linkname hashComposite
func hashComposite(t *abi.Type, data unsafe.Pointer, seed uintptr) uintptr {
	if array := t.ArrayType(); array != nil {
		for index := range array.Len {
			seed = typehash(array.Elem, unsafe.Add(data, index*array.Elem.Size_), seed)
		}
		return seed
	}
	for _, field := range t.StructType().Fields {
		if !field.Name.IsBlank() {
			seed = typehash(field.Typ, unsafe.Add(data, field.Offset), seed)
		}
	}
	return seed
}
