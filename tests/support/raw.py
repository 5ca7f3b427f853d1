"""Documents as bytes, since a JSON client would round their numbers itself."""

import json
from decimal import Decimal


def send(owner, method, path, body=None, **params):
    """The reply as text."""
    connection = owner.client.transport.get_connection()
    headers = {"content-type": "application/json"}
    return connection.perform_request(method, path, params, body, headers=headers)[2]


def put_raw(owner, index, texts, **address):
    """JSON texts by id."""
    actions = (
        json.dumps({"index": {"_id": id_, **address}}) + f"\n{texts[id_]}\n" for id_ in texts
    )
    reply = send(owner, "POST", f"/{index}/_bulk", "".join(actions).encode(), refresh="true")
    assert not json.loads(reply)["errors"], reply


def get_raw(owner, index, id_, **params):
    return send(owner, "GET", f"/{index}/_source/{id_}", **params)


def exactly(text):
    """Parse JSON so that each number is a decimal, and 0 differs from -0."""

    def number(spelling):
        return Decimal(spelling), spelling.startswith("-")

    return json.loads(text, parse_float=number, parse_int=number)


def exact_sources(owner, index):
    hits = exactly(send(owner, "GET", f"/{index}/_search", size=1000))["hits"]["hits"]
    return {hit["_id"]: hit["_source"] for hit in hits}
