"""What the searches for identifiers share: how text is narrowed, and where a number is only a number."""

from typing import NamedTuple

# Chinese keyboards type full-width digits and marks. Each maps to one character, so positions stay the same.
NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys(map(ord, "\u3000\xa0"), 32)
NARROW |= dict.fromkeys(range(0x2010, 0x2014), ord("-"))

HAN = r"[\u3400-\u9fff]"
UNIT = (
    r" ?(?:(?:[mµμunk]?g|[mµμud][lL]|[mµμun]?mol|m?IU|U|mmHg|k?Bq|c?Gy|kcal|ms|CFU|copies|cells|units|vg)(?![A-Za-z])"
    r"|%|毫克|微克|毫升|单位(?![:名地])|拷贝|元)"
)


class Found(NamedTuple):
    start: int
    end: int
    kind: str
