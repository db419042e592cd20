import pytest

from emem_ros.language.consent import has_helped, has_hold

NO_YES = [
    *("hold on", "don't let go", "what?", "my hands are full", "   ", "", "no", "wait", "ok wait", "ok?", "not yet"),
    *("I haven't got it", "yes but one second", "let go when I say", "almost got it", "thanks", "nok", "yesterday"),
    *(
        "等一下",
        "别松手",
        "不要放手",
        "还没拿到",
        "不好",
        "不可以",
        "好像没拿稳",
        "可以吗",
        "好，等等",
        "ok " * 100 + "no",
    ),
]


@pytest.mark.parametrize("reply", NO_YES)
def test_anything_but_a_clear_yes_is_none(reply):
    assert not has_hold(reply) and not has_helped(reply)


@pytest.mark.parametrize(
    "reply",
    ["ok", "Yes!", "I’ve got it", "yes I have it", "got it, thanks", "you can let go now", "好的，我拿到了", "松手吧"],
)
def test_having_hold(reply):
    assert has_hold(reply)


def test_having_helped_is_not_having_hold():
    assert all(has_helped(reply) and not has_hold(reply) for reply in ("here", "here you go", "it's open", "给你"))
    assert not has_helped("I've got it")
