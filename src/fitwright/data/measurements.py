"""Text that is an amount with a unit, such as 12.5 kg, or a time of day."""

import re
from collections.abc import Sequence

# The "unit" of times such as 13:45:07, which are counted in seconds.
CLOCK = ":"
_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([ap]m)?", re.IGNORECASE)
_AMOUNT = re.compile(r"[-+]?\d[\d.,]* ?([^\d\s.,:_%-][^\d]{0,11})")


def shared_unit(texts: Sequence[str]) -> str | None:
    if texts and all(_CLOCK.fullmatch(text.strip()) for text in texts):
        return CLOCK
    units = {match[1] if (match := _AMOUNT.fullmatch(text.strip())) else None for text in texts}
    return units.pop() if len(units) == 1 else None


def without_unit(text: str, unit: str) -> str:
    if unit != CLOCK:
        return text.strip().removesuffix(unit)
    if not (match := _CLOCK.fullmatch(text.strip())):
        return text
    hour = int(match[1]) % 12 + 12 * (match[4].lower() == "pm") if match[4] else int(match[1])
    return str(round(3600 * hour + 60 * int(match[2]) + float(match[3] or 0)))
