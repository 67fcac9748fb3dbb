import resource
import socket
import subprocess

import pytest
import trustme

from atisline.errors import UserError
from atisline.server.settings import ServeSettings
from atisline.workbench import machine
from atisline.workbench.machine import ShortcomingError
from tests.support.server import atisline


def test_a_misspelt_variable_is_pointed_out(monkeypatch):
    monkeypatch.setattr("os.environ", {"ATISLINE_DATABSE_URL": "postgresql://a:secret@b/c"})
    with pytest.raises(ShortcomingError, match=r"DATABSE_URL .* ATISLINE_DATABASE_URL\?$"):
        machine.check_variables()


def test_a_folder_need_not_exist_but_must_have_room(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "LEAST_FREE_BYTES", 0)
    assert "GB free" in machine.check_folder(tmp_path / "a/b", "--data-dir")
    assert not (tmp_path / "a").exists()
    monkeypatch.setattr(machine, "LEAST_FREE_BYTES", 10**18)
    with pytest.raises(ShortcomingError, match="Make room"):
        machine.check_folder(tmp_path, "--data-dir")


def test_every_busy_port_is_named():
    with socket.socket(type=socket.SOCK_DGRAM) as sip, socket.socket() as bridge:
        for taken in (sip, bridge):
            taken.bind(("127.0.0.1", 0))
        settings = ServeSettings(
            sip_port=sip.getsockname()[1], audiosocket_port=bridge.getsockname()[1], http_port=0
        )
        with pytest.raises(UserError, match=r"in use.*--sip-port; .*in use.*--audiosocket-port$"):
            machine.check_ports(settings)


@pytest.mark.call
def test_ports_that_the_line_itself_holds_are_no_problem(server):
    settings = ServeSettings(sip_port=server.sip_port, http_port=server.http_port)
    assert "a line is running" in machine.check_ports(settings)
    assert (
        subprocess.check_output(atisline("health", "--http-port", server.http_port)) == b"ready\n"
    )


def test_health_fails_where_no_line_answers(closed_port):
    command = atisline("health", "--http-port", closed_port)
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1 and "no line answers" in result.stderr


def test_a_line_that_is_open_to_all_is_pointed_out():
    with pytest.raises(ShortcomingError, match="anyone may call"):
        machine.check_access(ServeSettings(host="0.0.0.0", allow=["0.0.0.0/0"]))


def test_too_few_ports_or_files_for_the_calls(monkeypatch):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (1024, 1024))
    assert "50 calls" in machine.check_capacity(ServeSettings(max_calls=50))
    with pytest.raises(ShortcomingError, match="room for 10 of 50"):
        machine.check_capacity(ServeSettings(max_calls=50, rtp_ports="10000-10019"))
    with pytest.raises(ShortcomingError, match="ulimit"):
        machine.check_capacity(ServeSettings(max_calls=400))


def test_a_certificate_needs_its_key(tmp_path):
    issued, path = trustme.CA().issue_cert("localhost"), tmp_path / "line.pem"
    issued.private_key_and_cert_chain_pem.write_to_path(path)
    assert machine.check_certificates(ServeSettings(https_certificate=path)) == str(path)
    issued.cert_chain_pems[0].write_to_path(path)
    with pytest.raises(UserError, match="--sip-tls-key"):
        machine.check_certificates(ServeSettings(sip_tls_certificate=path))
