import json

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emem_ros.agent.calls import Call, menu_schema, read_call
from emem_ros.agent.prompts import TOOLS
from emem_ros.common.errors import InputError

MENU = [TOOLS["pick"].offered(label=["cup"], place=["Left Drawer", '桌"子']), TOOLS["done"]]
PICK = Call("pick", {"label": "cup", "place": "Left Drawer"})


@pytest.mark.parametrize(
    "text",
    [
        str(PICK),
        'Sure {thing}!\n```json\n{"place": "left_drawer", "tool": "pick", "label": " CUP"}\n```',
        '<think>{"tool":"done"}?</think>{"name": "pick", "arguments": {"label": "cup", "place": "left drawer"}}',
        json.dumps({"name": "pick", "arguments": json.dumps(PICK.arguments)}),
    ],
)
def test_a_call_is_read_however_a_model_wraps_it(text):
    assert read_call(text, MENU) == PICK


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("I will pick up the cup.", "no JSON"),
        ('{"a":' * 5000, "no JSON"),
        ('{"tool":"forget","label":"cup"}', "unknown tool 'forget'"),
        ('{"tool":"pick","label":"cup"}', "needs the argument 'place'"),
        ('{"tool":"pick","label":"cup","place":"street"}', "unknown place 'street'"),
        ('{"tool":"pick","label":7,"place":"left drawer"}', "must be text"),
        ('{"tool":"done","speed":"9"}', "unknown argument"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_call_names_its_fault(text, cause):
    with pytest.raises(InputError, match=cause):
        read_call(text, MENU)


_WORDS = st.sampled_from(["pick", "done", "cup", "Left Drawer", '桌"子', "street", 1, [], {}])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.fixed_dictionaries({"tool": _WORDS}, optional={"label": _WORDS, "place": _WORDS, "x": _WORDS}))
def test_the_check_agrees_with_the_schema_that_a_server_is_given(candidate):
    try:
        accepted = json.loads(str(read_call(json.dumps(candidate), MENU))) == candidate
    except InputError:
        accepted = False
    assert accepted == jsonschema.Draft202012Validator(menu_schema(MENU)).is_valid(candidate)
