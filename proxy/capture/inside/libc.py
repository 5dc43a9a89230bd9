"""The Linux system calls that Python 3.11 does not offer."""

import ctypes
import os

_libc = ctypes.CDLL(None, use_errno=True)


def call(name: str, *arguments: int | bytes | None) -> int:
    widened = [ctypes.c_ulong(each) if isinstance(each, int) else each for each in arguments]
    if (result := getattr(_libc, name)(*widened)) < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{name}: {os.strerror(code)}")
    return result
