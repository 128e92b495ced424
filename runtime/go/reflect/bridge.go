package reflect

// Calls between reflect's frames and compiled code. The runtime moves the
// words, by a plan that it makes from the signature.
//
// Tracebacks and recover look through functions whose names start with "bridge".

import (
	"internal/abi"
	"sync/atomic"
	"unsafe"
)

// A callPlan is the address of a record that the runtime keeps for good.
type callPlan uintptr

func newCallPlan(signature *funcType, hasReceiver bool) callPlan
func callWithPlan(plan callPlan, function, frame unsafe.Pointer)
func receiveArguments(plan callPlan, registers, frame unsafe.Pointer)
func returnResults(plan callPlan, registers, frame unsafe.Pointer)

// planSlot is where a frame type keeps its plan: in Equal, since nothing compares frames.
func planSlot(frameType *abi.Type) *atomic.Uintptr {
	return (*atomic.Uintptr)(unsafe.Pointer(&frameType.Equal))
}

// planOf takes a result of funcLayout, whose cache is all that knows its signature.
func planOf(frameType *abi.Type) callPlan {
	slot := planSlot(frameType)
	if slot.Load() == 0 {
		layoutCache.Range(func(key, value any) bool {
			if value.(layoutType).t != frameType {
				return true
			}
			signature := key.(layoutKey)
			slot.Store(uintptr(newCallPlan(signature.ftyp, signature.rcvr != nil)))
			return false
		})
	}
	return callPlan(slot.Load())
}

//go:linkname bridgeCall runtime.reflectcall
func bridgeCall(frameType *abi.Type, function, frame unsafe.Pointer, _, _, _ uint32, _ *abi.RegArgs) {
	callWithPlan(planOf(frameType), function, frame)
}

// bridgeMakeFunc is called by makeFuncStub.
//
//go:linkname bridgeMakeFunc
func bridgeMakeFunc(function *makeFuncImpl, registers unsafe.Pointer) {
	bridgeIncoming(function.ftyp, registers, func(frame unsafe.Pointer) {
		callReflect(function, frame, new(bool), new(abi.RegArgs))
	})
}

// bridgeMethodValue is called by methodValueCall.
//
//go:linkname bridgeMethodValue
func bridgeMethodValue(method *methodValue, registers unsafe.Pointer) {
	_, signature, _ := methodReceiver("call", method.rcvr, method.method)
	bridgeIncoming(signature, registers, func(frame unsafe.Pointer) {
		callMethod(method, frame, new(bool), nil)
	})
}

func bridgeIncoming(signature *funcType, registers unsafe.Pointer, run func(frame unsafe.Pointer)) {
	frameType, frames, _ := funcLayout(signature, nil)
	plan, frame := planOf(frameType), frames.Get().(unsafe.Pointer)
	receiveArguments(plan, registers, frame)
	run(frame)
	// The stub's registers are on the stack, where they keep the results alive.
	returnResults(plan, registers, frame)
	typedmemclr(frameType, frame)
	frames.Put(frame)
}
