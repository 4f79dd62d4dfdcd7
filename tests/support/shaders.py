"""Shaders' hashes, and containers for constructed captures."""

import functools

from support.gfxr import array, u32, u64


def fnv1(code):
    return f"{functools.reduce(lambda h, byte: h * 0x100000001b3 % 2**64 ^ byte, code, 0xcbf29ce484222325):016x}"


def container(*parts):
    """Of parts that are each a name and a first word."""
    offsets = [32 + 4 * len(parts) + 16 * index for index in range(len(parts) + 1)]
    code = b"DXBC" + bytes(16) + u32(1, offsets[-1], len(parts), *offsets[:-1])
    return code + b"".join(name + u32(8, word, 0) for name, word in parts)


def bytecode(code):
    """A D3D12_SHADER_BYTECODE, as a capture holds it."""
    return array([bytes([byte]) for byte in code]) + u64(len(code))
