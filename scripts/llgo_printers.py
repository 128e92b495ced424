"""Shows Go's strings and slices by their contents, in gdb and in lldb.

    (gdb) source scripts/llgo_printers.py
    (lldb) command script import scripts/llgo_printers.py
"""

import json
from typing import Any, Callable, Iterator, Optional

# A variable that has no value yet may claim any length.
MAX_BYTES = 4096
MAX_ELEMENTS = 1 << 20


def quoted(read: Callable[[int], Any], length: int) -> str:
    """The string of this length, of which read(n) gives the first n bytes."""
    shown = max(0, min(length, MAX_BYTES))
    text = read(shown).decode(errors="backslashreplace") if shown else ""
    return json.dumps(text, ensure_ascii=False) + ("..." if length > shown else "")


def register_with_gdb(gdb: Any) -> None:
    class String:
        def __init__(self, value: Any) -> None:
            self.value = value

        def to_string(self) -> str:
            start, length = int(self.value["str"]), int(self.value["len"])
            return quoted(lambda count: bytes(gdb.selected_inferior().read_memory(start, count)), length)

    class Slice:
        def __init__(self, value: Any) -> None:
            self.array, self.length = value["array"], int(value["len"])
            self.name, self.capacity = value.type.strip_typedefs().tag, value["cap"]

        def to_string(self) -> str:
            return f"{self.name} len {self.length}, cap {self.capacity}"

        def display_hint(self) -> str:
            return "array"

        def children(self) -> Iterator[tuple[str, Any]]:
            return ((f"[{index}]", self.array[index]) for index in range(min(self.length, MAX_ELEMENTS)))

    def printer_for(value: Any) -> Optional[object]:
        name = value.type.strip_typedefs().tag or ""
        printer = String if name == "string" else Slice if name.startswith("[]") else None
        if printer and not any(value[field].is_optimized_out for field in value.type.strip_typedefs().fields()[:2]):
            return printer(value)
        return None

    gdb.pretty_printers.append(printer_for)


def field(value: Any, name: str) -> Any:
    return value.GetNonSyntheticValue().GetChildMemberWithName(name)


def string_summary(value: Any, _: object) -> str:
    import lldb

    start, length = field(value, "str").GetValueAsUnsigned(), field(value, "len").GetValueAsSigned()
    return quoted(lambda count: value.GetProcess().ReadMemory(start, count, lldb.SBError()) or b"", length)


def slice_summary(value: Any, _: object) -> str:
    return f"len {field(value, 'len').GetValueAsSigned()}, cap {field(value, 'cap').GetValueAsSigned()}"


class SliceElements:
    def __init__(self, value: Any, _: object) -> None:
        self.value = value

    def num_children(self) -> int:
        return max(0, min(int(field(self.value, "len").GetValueAsSigned()), MAX_ELEMENTS))

    def get_child_index(self, name: str) -> int:
        index = name.strip("[]")
        return int(index) if index.isdigit() else -1

    def get_child_at_index(self, index: int) -> Any:
        array = field(self.value, "array")
        element = array.GetType().GetPointeeType()
        address = array.GetValueAsUnsigned() + index * element.GetByteSize()
        return self.value.CreateValueFromAddress(f"[{index}]", address, element)


def __lldb_init_module(debugger: Any, _: object) -> None:
    debugger.HandleCommand(f"type summary add -p -F {__name__}.string_summary string")
    debugger.HandleCommand(f"type summary add -p -e -F {__name__}.slice_summary -x '^\\[\\]'")
    debugger.HandleCommand(f"type synthetic add -p -l {__name__}.SliceElements -x '^\\[\\]'")


try:
    import gdb
except ImportError:
    pass
else:
    register_with_gdb(gdb)
