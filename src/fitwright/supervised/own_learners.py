"""A user's learner as a candidate, and what they should know of it before it is fitted."""

from fitwright.errors import SettingError, listed
from fitwright.learners.own import settings_of, unrecorded, why_unsaveable
from fitwright.model.decisions import Decision
from fitwright.model.own_code import OwnCode
from fitwright.search.candidate import Candidate
from fitwright.supervised.portfolio import STANDARD

SETTING = "search.learners"


def own_candidate(code: OwnCode) -> Candidate:
    can_predict = any(hasattr(code.value, name) for name in ("predict", "predict_proba"))
    if not (hasattr(code.value, "fit") and can_predict):
        raise SettingError(
            f"The learner {code.name} needs the methods fit and predict, or predict_proba "
            "for classes."
        )
    return Candidate(f"Own {code.name}", code.path, settings_of(code), STANDARD, code=code)


def own_notes(code: OwnCode) -> list[Decision]:
    if why := why_unsaveable(code):
        what = "A model with this learner in it cannot be saved"
    elif lost := unrecorded(code):
        what = f"A recipe or a loaded model would fit {code.name} with the default {listed(lost)}"
        why = "Only numbers, text and booleans are recorded. Set the others in a subclass"
    else:
        return []
    return [Decision(what=what, why=why, setting=SETTING, is_warning=True)]
