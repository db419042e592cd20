from support.waiting import wait_until


def test_a_callback_that_fails_does_not_end_the_spinning(ros_node):
    calls = []

    def fail():
        calls.append(None)
        raise RuntimeError("on purpose")

    ros_node.create_timer(0.01, fail)
    assert wait_until(lambda: len(calls) >= 3)
