"""Where words end, in any script."""

import re

# A run of letters, marks and digits, or any other character that is not a space.
TOKEN = r"[\p{L}\p{M}\p{N}]+|\S"
# Thai, kana and Han put no spaces between words.
UNSPACED = re.compile(
    "[\u0e01-\u0e5b\u3005\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]"
)
