"""Turn a kernel into machine code that runs without numba."""

import functools
import importlib
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np

from hsr_cli.kernels.primitives import array_at

_C_LIBRARY = {"memcpy", "memmove", "memset"}


@functools.cache
def compile_kernel(kernel: str, kinds: tuple[str, ...]) -> Any:
    """Wrap the kernel in a C function that takes each array as an address and a length."""
    module, name = kernel.split(".")
    parameters = []
    arguments = []
    for place, kind in enumerate(kinds):
        parameters.append(f"a{place}")
        if kind == "int":
            arguments.append(f"a{place}")
        else:
            parameters.append(f"n{place}")
            arguments.append(f"array_at(a{place}, n{place}, np.{kind})")
    function = getattr(importlib.import_module(f"hsr_cli.kernels.{module}"), name)
    names = {"kernel": function, "array_at": array_at, "np": np}
    entry = eval(f"lambda {', '.join(parameters)}: kernel({', '.join(arguments)})", names)
    return numba.cfunc(numba.int64(*[numba.int64] * len(parameters)))(entry)


def standalone_code(kernel: str, kinds: tuple[str, ...], host: Any) -> bytes:
    """Return an object file. It fails if the code needs numba's runtime, as bounds checks do."""
    compiled = compile_kernel(kernel, kinds)
    module = llvm.parse_assembly(compiled.inspect_llvm())
    for symbol in [*module.functions, *module.global_variables]:
        if symbol.name == compiled.native_name:
            symbol.name = "kernel"
        elif not symbol.is_declaration:
            symbol.linkage = "internal"
    # With the rest private, the optimiser sees that nothing raises and drops the error handling.
    builder = llvm.create_pass_builder(host, llvm.create_pipeline_tuning_options())
    passes = llvm.create_new_module_pass_manager()
    passes.add_ipsccp_pass()
    passes.add_simplify_cfg_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, builder)
    for symbol in [*module.functions, *module.global_variables]:
        provided = symbol.name.startswith("llvm.") or symbol.name in _C_LIBRARY
        if symbol.is_declaration and not provided:
            raise LookupError(f"{kernel} needs {symbol.name}")
    return bytes(host.emit_object(module))
