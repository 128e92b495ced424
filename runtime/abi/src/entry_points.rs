//! Every function that the compiler calls on its own accord, with its machine-level signature.
//!
//! Each has at most two results, so it can be an `extern "C"` function as well as a Go one.
//! A *layout* is an `internal/abi.Type` of which only `Size_`, `PtrBytes`, `Align_` and `GCData`
//! may be read. A *buffer* is null or [`crate::STRING_BUFFER_BYTES`] of the caller's frame.

/// One register's worth of argument or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Ptr,
    Int,
    Bool,
    Float,
}

/// What the optimiser may assume about a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Anything: it may block, or run other Go code.
    Any,
    /// It returns, and writes nothing that Go code can see.
    Reads,
    /// It may panic, and writes nothing that Go code can see but new memory and its buffer.
    Allocates,
    /// It panics.
    Panics,
    /// It may return a second time.
    ReturnsTwice,
}

macro_rules! entry_points {
    ($($(#[$doc:meta])* $name:ident = $symbol:literal ($($param:ident),*) -> ($($result:ident),*) $effect:ident;)*) => {
        /// An entry point of the runtime.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum RuntimeFn { $($(#[$doc])* $name),* }

        impl RuntimeFn {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn symbol(self) -> &'static str {
                match self { $(Self::$name => concat!("runtime.", $symbol)),* }
            }

            pub fn params(self) -> &'static [Word] {
                match self { $(Self::$name => &[$(Word::$param),*]),* }
            }

            pub fn results(self) -> &'static [Word] {
                match self { $(Self::$name => &[$(Word::$result),*]),* }
            }

            pub fn effect(self) -> Effect {
                match self { $(Self::$name => Effect::$effect),* }
            }
        }
    };
}

entry_points! {
    /// `(shape)`: refills the shape's cursor and returns one zeroed object.
    AllocShape = "allocShape" (Ptr) -> (Ptr) Allocates;
    /// `(layout)`: one zeroed object of any size.
    NewObject = "newobject" (Ptr) -> (Ptr) Allocates;
    /// `(element layout, len, cap)`: a zeroed array. Panics if `len` or `cap` is out of range.
    MakeSlice = "makeslice" (Ptr, Int, Int) -> (Ptr) Allocates;
    /// `(data, new len, old cap, added, element layout)`: the new data and capacity, grown as gc does.
    /// The caller writes the added elements.
    GrowSlice = "growSlice" (Ptr, Int, Int, Int, Ptr) -> (Ptr, Int) Allocates;

    /// `(buffer, a, len(a), b, len(b))`. The result may be one of the operands.
    Concat2 = "concat2" (Ptr, Ptr, Int, Ptr, Int) -> (Ptr, Int) Allocates;
    /// `(buffer, array of strings, count)`. The result may be one of the operands.
    Concat = "concat" (Ptr, Ptr, Int) -> (Ptr, Int) Allocates;
    /// `(a, len(a), b, len(b))`: -1, 0 or 1.
    CompareStrings = "cmpstring" (Ptr, Int, Ptr, Int) -> (Int) Reads;
    /// `(buffer, data, len)`: a copy.
    BytesToString = "bytesToString" (Ptr, Ptr, Int) -> (Ptr) Allocates;
    /// `(buffer, data, len)`: a copy that is never nil, and its capacity.
    StringToBytes = "stringToBytes" (Ptr, Ptr, Int) -> (Ptr, Int) Allocates;
    RunesToString = "runesToString" (Ptr, Ptr, Int) -> (Ptr, Int) Allocates;
    /// `(data, len)`: the runes, never nil, and their count.
    StringToRunes = "stringToRunes" (Ptr, Int) -> (Ptr, Int) Allocates;
    /// `(buffer, code point)`.
    RuneToString = "runeToString" (Ptr, Int) -> (Ptr, Int) Allocates;
    /// `(data, len, index of a byte above 127)`: the rune and the next index.
    DecodeRune = "decodeRune" (Ptr, Int, Int) -> (Int, Int) Reads;
    /// `(re, im, re, im)`.
    DivideComplex = "divideComplex" (Float, Float, Float, Float) -> (Float, Float) Reads;

    /// `(interface type, dynamic type)`: an itab, or null if the type is nil or lacks a method.
    FindItab = "findItab" (Ptr, Ptr) -> (Ptr) Reads;
    /// `(type, data word, data word)` of two interfaces with the same dynamic type, not nil.
    /// Panics if the type is not comparable.
    EqualDynamic = "equalDynamic" (Ptr, Ptr, Ptr) -> (Bool) Allocates;

    /// `(address, seed, size)`. Sizes 4 and 8 agree with the next two.
    HashMemory = "memhash" (Ptr, Int, Int) -> (Int) Reads;
    /// `(address, seed)`, like the other hashes.
    Hash32 = "memhash32" (Ptr, Int) -> (Int) Reads;
    Hash64 = "memhash64" (Ptr, Int) -> (Int) Reads;
    HashString = "strhash" (Ptr, Int) -> (Int) Reads;
    HashFloat32 = "f32hash" (Ptr, Int) -> (Int) Any;
    HashFloat64 = "f64hash" (Ptr, Int) -> (Int) Any;
    HashInterface = "interhash" (Ptr, Int) -> (Int) Any;
    HashEmptyInterface = "nilinterhash" (Ptr, Int) -> (Int) Any;

    /// `(map type, size hint)`.
    MakeMap = "makeMap" (Ptr, Int) -> (Ptr) Allocates;
    /// `(map type, size hint, zeroed map, zeroed group or null)`: makes a map in the caller's frame.
    InitMap = "initMap" (Ptr, Int, Ptr, Ptr) -> () Any;
    /// `(map type, map)`.
    MapClear = "mapclear" (Ptr, Ptr) -> () Any;
    /// `(map type, map, zeroed iterator)`: prepares the iterator without moving to the first entry.
    MapIterInit = "mapIterInit" (Ptr, Ptr, Ptr) -> () Any;
    /// `(iterator)`: moves to the next entry. The key is null at the end.
    MapIterNext = "mapIterNext" (Ptr) -> () Any;
    /// `(map type, map, address of the key)`: the element, and whether there is one. The variants
    /// that follow each operation take the key itself, and need an element that lies in the slot.
    MapAccess = "mapFind" (Ptr, Ptr, Ptr) -> (Ptr, Bool) Allocates;
    MapAccess32 = "mapFind32" (Ptr, Ptr, Int) -> (Ptr, Bool) Allocates;
    MapAccess64 = "mapFind64" (Ptr, Ptr, Int) -> (Ptr, Bool) Allocates;
    MapAccessString = "mapFindString" (Ptr, Ptr, Ptr, Int) -> (Ptr, Bool) Allocates;
    MapAssign = "mapAssign" (Ptr, Ptr, Ptr) -> (Ptr) Any;
    MapAssign32 = "mapAssign32" (Ptr, Ptr, Int) -> (Ptr) Any;
    MapAssign64 = "mapAssign64" (Ptr, Ptr, Int) -> (Ptr) Any;
    MapAssignPointer = "mapAssignPointer" (Ptr, Ptr, Ptr) -> (Ptr) Any;
    MapAssignString = "mapAssignString" (Ptr, Ptr, Ptr, Int) -> (Ptr) Any;
    MapDelete = "mapDelete" (Ptr, Ptr, Ptr) -> () Any;
    MapDelete32 = "mapDelete32" (Ptr, Ptr, Int) -> () Any;
    MapDelete64 = "mapDelete64" (Ptr, Ptr, Int) -> () Any;
    MapDeleteString = "mapDeleteString" (Ptr, Ptr, Ptr, Int) -> () Any;

    /// `(element layout, capacity)`.
    MakeChan = "makeChan" (Ptr, Int) -> (Ptr) Allocates;
    /// `(channel, address of the value)`.
    ChanSend = "chanSend" (Ptr, Ptr) -> () Any;
    /// `(channel, destination)`: false, with the destination zeroed, if the channel is closed.
    ChanReceive = "chanReceive" (Ptr, Ptr) -> (Bool) Any;
    ChanClose = "chanClose" (Ptr) -> () Any;
    ChanLen = "chanLen" (Ptr) -> (Int) Any;
    ChanCap = "chanCap" (Ptr) -> (Int) Reads;
    /// `(array of [`crate::SelectCase`], count, blocking)`: the chosen case or -1, and whether
    /// a receive got a sent value.
    Select = "selectCases" (Ptr, Int, Bool) -> (Int, Bool) Any;
    /// `(func())`: the `go` statement.
    Go = "newproc" (Ptr) -> () Any;

    /// `(defer frame, func())`: adds a call whose record cannot live in the function's frame.
    /// A range-over-func body may call it from another goroutine.
    DeferOnHeap = "deferOnHeap" (Ptr, Ptr) -> () Any;
    /// `(defer frame)`: removes and runs each pending call. The caller unlinks the frame.
    RunDefers = "runDefers" (Ptr) -> () Any;
    /// `(resume point)`: false at first, and true when one of the caller's deferred calls has
    /// recovered. By then the caller's defer frame is the innermost; the caller runs what is left in it.
    MarkResume = "markResume" (Ptr) -> (Bool) ReturnsTwice;
    /// `(type, data word)`.
    Panic = "gopanic" (Ptr, Ptr) -> () Panics;
    Recover = "gorecover" () -> (Ptr, Ptr) Any;
    PanicNil = "panicmem" () -> () Panics;
    /// `(x, y, [`crate::Bounds`])`.
    PanicBounds = "panicBounds" (Int, Int, Int) -> () Panics;
    /// `([`crate::Fault`])`.
    PanicFault = "panicFault" (Int) -> () Panics;
    /// `(dynamic type or null, wanted type, static type of the operand)`. The wanted type may be an interface.
    PanicAssertion = "panicAssertion" (Ptr, Ptr, Ptr) -> () Panics;
    /// `(type name, its length, method name, its length)`: a value method called through a nil pointer.
    PanicNilReceiver = "panicNilReceiver" (Ptr, Int, Ptr, Int) -> () Panics;
    /// `(internal/abi.RF_State)`: an iterator broke the rules of range-over-func.
    PanicRangeState = "panicrangestate" (Int) -> () Panics;

    /// `(C function of one pointer, that pointer)`: calls it on the thread's C stack, and returns its result.
    CallC = "cgocall" (Ptr, Ptr) -> (Int) Any;
    /// `(func value, entry)`: a C function that goes to `entry` with the func value in the closure register.
    FunctionForC = "functionForC" (Ptr, Ptr) -> (Ptr) Any;
    /// Ties the goroutine to its thread for good.
    KeepThread = "keepThread" () -> () Any;
    /// `(address of Py_FinalizeEx)`: has it called when `main` returns.
    FinishPythonAtExit = "finishPythonAtExit" (Ptr) -> () Any;
    /// `(name, its length)`: a Python module or attribute could not be loaded.
    PanicPython = "panicPython" (Ptr, Int) -> () Panics;

    PrintLock = "printlock" () -> () Any;
    PrintUnlock = "printunlock" () -> () Any;
    PrintBool = "printbool" (Bool) -> () Any;
    PrintInt = "printint" (Int) -> () Any;
    PrintUint = "printuint" (Int) -> () Any;
    /// `(value, 32 or 64)`.
    PrintFloat = "printFloat" (Float, Int) -> () Any;
    /// `(re, im, 64 or 128)`.
    PrintComplex = "printComplex" (Float, Float, Int) -> () Any;
    PrintString = "printstring" (Ptr, Int) -> () Any;
    PrintPointer = "printpointer" (Ptr) -> () Any;
}
