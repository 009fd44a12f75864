"""Where CPython 3.11 to 3.14 keeps function pointers, in 32-bit words."""

# PyMethodDef is (name, function, flags, doc). PyGetSetDef is (name, getter, setter, doc, closure).
METHOD_WORDS = 4
GETSET_WORDS = 5
# VARARGS, with KEYWORDS, NOARGS, O, FASTCALL, with KEYWORDS, and with METHOD too.
CALLING_CONVENTIONS = (0x1, 0x3, 0x4, 0x8, 0x80, 0x82, 0x282)
# CLASS, STATIC and COEXIST.
BINDING_FLAGS = 0x70

# A static object starts with a reference count of 1, or with its version's mark of immortality.
STATIC_REFERENCE_COUNTS = (1, 999999999, 0x3FFFFFFF, 0x50000000, 0x70000000)

MODULE_NAME, MODULE_METHODS, MODULE_WORDS = 5, 8, 13

TYPE_NAME, TYPE_SIZE, TYPE_METHODS, TYPE_GETSET, TYPE_WORDS = 3, 4, 29, 31, 51
TYPE_FUNCTIONS = {
    **{6: "tp_dealloc", 8: "tp_getattr", 9: "tp_setattr", 11: "tp_repr", 15: "tp_hash", 16: "tp_call"},
    **{17: "tp_str", 18: "tp_getattro", 19: "tp_setattro", 23: "tp_traverse", 24: "tp_clear"},
    **{25: "tp_richcompare", 27: "tp_iter", 28: "tp_iternext", 34: "tp_descr_get", 35: "tp_descr_set"},
    **{37: "tp_init", 38: "tp_alloc", 39: "tp_new", 40: "tp_free", 41: "tp_is_gc", 47: "tp_del"},
    **{49: "tp_finalize", 50: "tp_vectorcall"},
}


def _slots(prefix: str, names: str) -> list[str]:
    return [f"{prefix}_{name}" for name in names.split()]


# The tables that a type points to, by the word that holds the pointer.
TYPE_TABLES = {
    10: _slots("am", "await aiter anext send"),
    12: _slots(
        "nb",
        """add subtract multiply remainder divmod power negative positive absolute bool invert lshift rshift
        and xor or int reserved float inplace_add inplace_subtract inplace_multiply inplace_remainder
        inplace_power inplace_lshift inplace_rshift inplace_and inplace_xor inplace_or floor_divide
        true_divide inplace_floor_divide inplace_true_divide index matrix_multiply inplace_matrix_multiply""",
    ),
    13: _slots(
        "sq", "length concat repeat item slice ass_item ass_slice contains inplace_concat inplace_repeat"
    ),
    14: _slots("mp", "length subscript ass_subscript"),
    20: _slots("bf", "getbuffer releasebuffer"),
}

# PyType_Spec is (name, size, item size, flags, slots). A slot is (id, pointer); ids are stable, from 1.
SPEC_SLOTS = 4
SPEC_SLOT_NAMES = [
    "",
    *_slots("bf", "getbuffer releasebuffer"),
    *_slots("mp", "ass_subscript length subscript"),
    *_slots(
        "nb",
        """absolute add and bool divmod float floor_divide index inplace_add inplace_and inplace_floor_divide
        inplace_lshift inplace_multiply inplace_or inplace_power inplace_remainder inplace_rshift
        inplace_subtract inplace_true_divide inplace_xor int invert lshift multiply negative or positive
        power remainder rshift subtract true_divide xor""",
    ),
    *_slots("sq", "ass_item concat contains inplace_concat inplace_repeat item length repeat"),
    *_slots(
        "tp",
        """alloc base bases call clear dealloc del descr_get descr_set doc getattr getattro hash init is_gc
        iter iternext methods new repr richcompare setattr setattro str traverse members getset free""",
    ),
    *_slots("nb", "matrix_multiply inplace_matrix_multiply"),
    *_slots("am", "await aiter anext"),
    *("tp_finalize", "am_send", "tp_vectorcall", "tp_token"),
]
SPEC_DATA_SLOTS = frozenset(_slots("tp", "base bases doc methods members getset token"))
