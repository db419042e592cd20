import time


def wait_until(condition, what="the condition", timeout_s=90.0, processes=None):
    """Returns the first truthy `condition()`. Fails at once if one of `processes` has died."""
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        if processes is not None:
            processes.check()
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def listen(node, message_type, topic, qos=100):
    """A list that fills with a topic's messages."""
    messages = []
    node.create_subscription(message_type, topic, lambda message: messages.append(message), qos)
    return messages
