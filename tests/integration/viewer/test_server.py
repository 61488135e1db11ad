"""What the server refuses."""

import http.client

from support import refusal


def status(served, path, method="GET", **headers):
    connection = http.client.HTTPConnection(served.host)
    connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
    return connection.getresponse().status


def test_only_the_datasets_videos_are_served_and_only_to_this_machines_pages(served, short, tmp_path):
    address = f"/renders/{short[0]['id']}/ego"
    assert status(served, address, Range="bytes=0-9") == 206
    assert status(served, address, Host="example.org") == 400
    assert status(served, address, "POST", Sec_Fetch_Site="cross-site") == 403
    (tmp_path / "private").write_text("mine")
    (served.data / short[1]["video"]).unlink()
    (served.data / short[1]["video"]).symlink_to(tmp_path / "private")
    outside = [
        "/static/../server.py",
        "/renders/..%2f..%2fREADME.md/ego",
        f"/renders/{short[1]['id']}/ego",
        f"/renders/{short[1]['id']}/runs/{served.runs.contrary}/..%2fREADME.md",
        f"/renders/{short[1]['id']}/runs/9/ego",
        "/points/x",
    ]
    assert [status(served, path) for path in outside] == [404] * len(outside)
    assert "Choose another --port" in refusal("view", "--port", served.host.split(":")[1], "--data", served.data)
