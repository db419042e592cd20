"""Whether a person has clearly said yes, in English or Chinese. A gripper opens on nothing less."""

from __future__ import annotations

import re

from emem_ros.common.names import name_key

ASKS = 3  # how often a request is put to someone who replies, but not with a yes
ASKING_AGAIN = 'I did not hear a clear yes, so I am waiting. Say "yes" when you are ready.'

_LONGEST = 200
_YES = (
    r"yes|y|yeah|yep|yup|ok|okay|sure|alright|all right|no problem|no worries|go ahead"
    r"|(?:i'm |i am )?(?:all )?(?:ready|done)"
    r"|(?:it's|it is) done|好的?|好[了啦]|可以了?|行了?|是的?|对|對|嗯|没问题|沒問題|完成了"
)
_HAS_HOLD = (
    r"(?:i |i've |ive |i have )?got (?:it|hold of it)|i have (?:it|hold of it)|(?:i'm|im|i am) holding it"
    r"|(?:you can |you may )?(?:let (?:it )?go(?: of it)?|release(?: it)?)"
    r"|我?(?:已经|已經)?[拿接抓握][到住好稳穩着著][了啦]|你?(?:可以)?[松鬆放][手开開]了?"
)
_HAS_HELPED = (
    r"(?:here|there)(?: you (?:are|go)| it is)?|i have|i did|(?:it's |it is )?(?:open|opened|closed|shut)"
    r"|[给給]你了?|打?[开開]了|[关關][上好]?了|放好了"
)
_POLITE = r"thanks|thank you|please|now|and|so|great|good|robot|谢谢你?|謝謝你?|请|請|现在|現在|[吧啊呀]"


def has_hold(reply: str) -> bool:
    """Whether the person says that they have hold of what the robot holds out."""
    return _says_only(f"{_YES}|{_HAS_HOLD}", reply)


def has_helped(reply: str) -> bool:
    """Whether the person says that they have handed a thing to the robot, or opened or closed something."""
    return _says_only(f"{_YES}|{_HAS_HELPED}", reply)


def _says_only(yes: str, reply: str) -> bool:
    """There is no end to the ways of saying "not yet", so any other word, or a question mark, makes it no yes."""
    text = " ".join(re.sub(r"[,.;!。、~-]", " ", name_key(reply).replace("’", "'")).split())
    if len(text) > _LONGEST:
        return False
    affirmed_by = {0: False}  # for each start of the text that is all such phrases, by length: is one a yes
    for end in range(1, len(text) + 1):
        if text[end - 1 : end + 1].isascii() and text[end - 1 : end + 1].isalpha() and end < len(text):
            continue  # within a word
        for start, affirmed in list(affirmed_by.items()):
            is_yes = re.fullmatch(yes, phrase := text[start:end].strip()) is not None
            if is_yes or re.fullmatch(_POLITE, phrase):
                affirmed_by[end] = affirmed_by.get(end, False) or affirmed or is_yes
    return affirmed_by.get(len(text), False)
