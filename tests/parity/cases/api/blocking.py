"""Asks whether a blocking query notices a change."""

from concurrent.futures import ThreadPoolExecutor


def after(api, route, change, **query):
    """What a query that blocks on the present index gives once `change` has been called."""
    index = api.request("GET", route, **query).index
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(api.request, "GET", route, index=index, wait="5m", **query)
        change()
        reply = waiting.result()
    if reply.index <= index:
        raise AssertionError(f"{route} answered with the index {reply.index}, after {index}")
    return reply.json()
