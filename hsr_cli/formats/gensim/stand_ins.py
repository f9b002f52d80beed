"""Read gensim's pickles without running anything that they name.

Each name is given an inert stand-in that only keeps its arguments. Arrays are rebuilt
from those afterwards, so not even numpy's unpickling sees a stranger's bytes.
"""

import pickle
import re
from collections.abc import Callable
from typing import IO, Any, ClassVar

import numpy as np

from hsr_cli.errors import HsrError, InputError

# Taken from models saved by gensim 0.12 to 4.4.
_ALLOWED = re.compile(
    r"""gensim\.models\.(deprecated\.|wrappers\.)?(keyedvectors|word2vec|doc2vec|fasttext)\.(
            \w*KeyedVectors | (Word2Vec|Doc2Vec|FastText)(Vocab|Trainables)? | (Compat)?Vocab
            | Doctag | DocvecsArray )
      | gensim\.utils\.call_on_class_only
      | numpy\.(dtype|ndarray|memmap|float(16|32|64)|u?int(8|16|32|64))
      | numpy\._?core\.(multiarray\.(_reconstruct|scalar)|numeric\._frombuffer)
      | numpy\.random\.(
            (_pickle\.)?__(randomstate|RandomState|generator|bit_generator)_ctor
            | mtrand\.RandomState | _mt19937\.MT19937 | _pcg64\.PCG64
            | bit_generator\.(SeedSequence|__pyx_unpickle_SeedSequence) )
      | (builtins|__builtin__)\.(hash|int|long|set|frozenset|bytes)
      | (collections|UserString)\.defaultdict  # Python 3.4 misnamed it
      | _codecs\.encode""",
    re.VERBOSE,
)
# Where gensim keeps its user's own functions and objects, which only training needs.
_USERS_OWN = ("hashfxn", "callbacks", "trim_rule")
_PLAIN_TYPE = re.compile(r"[fiub][1248]")


class _StandIn:
    module: ClassVar[str]
    name: ClassVar[str]
    is_foreign: ClassVar[bool]
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __new__(cls, *arguments: Any, **_: Any) -> Any:
        made = super().__new__(cls)
        made.arguments = arguments
        return made

    def __setitem__(self, key: object, value: object) -> None:
        """The items of a defaultdict, or of a user's own container, are not needed."""

    def extend(self, items: object) -> None:
        pass

    def __call__(self, *_: Any) -> Any:
        return self

    def __setstate__(self, state: Any) -> None:
        if not isinstance(state, dict):
            self.state = state
        elif state.get("__scipys"):
            raise InputError("it has __scipys side files, which are pickles that cannot be checked")
        else:
            self.__dict__ = {key: item for key, item in state.items() if key not in _USERS_OWN}


class _Unpickler(pickle.Unpickler):
    foreign_name: str | None = None

    def find_class(self, module: str, name: str) -> Any:
        is_foreign = not _ALLOWED.fullmatch(f"{module}.{name}")
        if is_foreign and not self.foreign_name:
            self.foreign_name = f"{module}.{name}"
        return type(
            "StandIn", (_StandIn,), {"module": module, "name": name, "is_foreign": is_foreign}
        )


def load(name: str, file: IO[bytes]) -> Any:
    """A stand-in for the saved object, with its attributes."""
    unpickler = _Unpickler(file, encoding="latin1")
    try:
        saved = unpickler.load()
        if unpickler.foreign_name:
            _refuse_foreign(saved)
    except HsrError as error:
        if error.__cause__:  # from the stream, and complete
            raise
        raise InputError(f"{name}: refused, and none of it was run: {error}.") from None
    except MemoryError:
        raise
    except Exception as error:  # The pickle module documents no closed list.
        is_cut = isinstance(error, EOFError) or "truncated" in str(error)
        if unpickler.foreign_name and not is_cut:  # Some libraries mix in bytes of their own.
            raise _not_gensims(name, f" names {unpickler.foreign_name[:100]!r}, and") from error
        raise InputError(f"{name}: the pickle is damaged or cut short ({error}).") from error
    if not isinstance(saved, _StandIn) or not saved.module.startswith("gensim."):
        raise _not_gensims(name)
    return saved


def _not_gensims(name: str, sign: str = "") -> InputError:
    return InputError(
        f"{name}: this pickle{sign} is not a saved gensim model. If you trust it, load it in "
        "Python, and save its matrix with np.save and its words as text for --keys."
    )


def _refuse_foreign(saved: object) -> None:
    """Looks through all that is left once the user's own parts are dropped."""
    waiting = [saved]
    seen = set()
    while waiting:
        if id(item := waiting.pop()) in seen or type(item) in (str, bytes, int, float):
            continue
        seen.add(id(item))
        kind = item if isinstance(item, type) else type(item)
        if issubclass(kind, _StandIn) and kind.is_foreign:
            raise InputError(
                f"this pickle names {f'{kind.module}.{kind.name}'[:100]!r}, which is no part of a "
                "gensim word-vector model"
            )
        if isinstance(item, _StandIn):
            waiting += vars(item).values()
        elif isinstance(item, dict):
            waiting += [*item, *item.values()]
        elif isinstance(item, list | tuple | set | frozenset):
            waiting += item


def rebuilt(value: Any, make: Callable[[Any], Any] = lambda stand_in: stand_in) -> Any:
    """Numbers, text and arrays, in any containers. `make` is given each other stand-in."""
    if isinstance(value, list | tuple):
        return type(value)(item if type(item) is str else rebuilt(item, make) for item in value)
    if isinstance(value, dict):
        if set(map(type, value)) | set(map(type, value.values())) <= {str, int}:
            return value
        return {rebuilt(key, make): rebuilt(item, make) for key, item in value.items()}
    if isinstance(value, type):  # a function or class that gensim can do without
        return None
    if not isinstance(value, _StandIn):
        return value
    match type(value).name:
        case "_reconstruct" | "ndarray":
            _version, shape, dtype, fortran, data = value.state
            if isinstance(data, list):  # of objects, as a hierarchical softmax has for each word
                return np.fromiter(rebuilt(data, make), object, len(data))
            return _array(data, dtype, shape, "F" if fortran else "C")
        case "_frombuffer":
            return _array(*value.arguments[:4])
        case "scalar":
            dtype, data = value.arguments
            if dtype.arguments[0].startswith("U"):
                return _bytes(data).decode("utf-32-le")
            return _array(data, dtype, (), "C").item()
    return make(value)


def _array(data: Any, dtype: _StandIn, shape: Any, order: Any) -> Any:
    if not _PLAIN_TYPE.fullmatch(dtype.arguments[0]):
        return None
    byte_order = ">" if dtype.state[1] == ">" else "<"
    return np.frombuffer(_bytes(data), byte_order + dtype.arguments[0]).reshape(shape, order=order)


def _bytes(data: Any) -> Any:
    """Protocol 2 has no bytes type, and spells them as Latin-1 text."""
    if isinstance(data, _StandIn):
        data = data.arguments[0] if data.arguments else b""
    return data.encode("latin1") if isinstance(data, str) else data
